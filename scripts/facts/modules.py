"""Rebuilds modules.json: the inputs of each release of terraform-aws-modules/eks.

usage: python scripts/facts/modules.py PATH/terraform-aws-eks
"""

import re
import subprocess
import sys
from functools import cache
from typing import Any

from module_shapes import Reads
from table import write_table

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import read_body
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import Source
from eksnglint.sources.eks_module.installed import declared_shape
from eksnglint.terraform.evaluator import evaluate_or_unknown
from eksnglint.terraform.scope import Evaluation, Scope
from eksnglint.values.convert import to_plain
from eksnglint.values.value import is_unknown
from eksnglint.workspace.files import Files

KINDS = {"managed": "eks_managed_node_group", "self-managed": "self_managed_node_group"}
TREES = TreeCache()
NOT_LITERAL = object()
# Keys that were merged upstream after the newest tag that was read, each with its evidence.
LATER_KEYS = {
    "cpu_options.nested_virtualization": "terraform-aws-eks pull request 3686, merged in May 2026",
}


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", sys.argv[1], *arguments], text=True)


@cache
def blocks_of(text: str) -> list[ast.Block]:
    return read_body(Source("module.tf", text), TREES).blocks


def blocks(tag: str, path: str) -> list[ast.Block]:
    return blocks_of(git("show", f"{tag}:{path}"))


def primitive(expression: ast.Expr) -> Any:
    value = evaluate_or_unknown(expression, Scope(Evaluation("/", Files("/nowhere"), TREES)))
    data = to_plain(value)
    return NOT_LITERAL if is_unknown(value) or isinstance(data, list | dict) else data


def with_default(entry: dict[str, Any], expression: ast.Expr | None) -> dict[str, Any]:
    default = primitive(expression) if expression else NOT_LITERAL
    rest = {key: value for key, value in entry.items() if key != "default"}
    return (
        entry
        if default is NOT_LITERAL
        else rest | ({} if default is None else {"default": default})
    )


def variables(tag: str, folder: str) -> dict[str, dict[str, ast.Expr]]:
    return {
        block.labels[0]: {key: one.value for key, one in block.body.attributes.items()}
        for block in blocks(tag, f"{folder}variables.tf")
    }


def submodule_inputs(tag: str, kind: str) -> dict[str, dict[str, Any]]:
    folder = f"modules/{KINDS[kind].replace('_', '-')}/"
    reads = Reads()
    for block in blocks(tag, f"{folder}main.tf"):
        reads.body(block.body, {})
    inputs = {}
    for name, declaration in variables(tag, folder).items():
        shape = declared_shape(declaration["type"]) if "type" in declaration else "any"
        read = reads.shape(name)
        loose = shape == "any" or (isinstance(shape, list) and isinstance(shape[1], str))
        if loose and read != "any":
            keeps_container = isinstance(shape, list) and isinstance(read, list)
            shape = [shape[0], read[1]] if keeps_container and shape[1] == "any" else read
        inputs[name] = with_default({"shape": shape}, declaration.get("default"))
    return inputs


def group_inputs(tag: str, kind: str, inner: dict[str, dict[str, Any]]) -> dict[str, Any]:
    call = next(b for b in blocks(tag, "node_groups.tf") if b.labels == (KINDS[kind],))
    declared = variables(tag, "")[f"{KINDS[kind]}s"]["type"]
    inputs: dict[str, Any] = {}
    if isinstance(declared, ast.Call):  # From v21 the group map has a type.
        for item in declared.arguments[0].arguments[0].items:
            default = item.value.arguments[1] if len(item.value.arguments) > 1 else None
            entry = inner.get(item.key, {}) | {"shape": declared_shape(item.value)}
            inputs[item.key] = with_default(entry, default)
        return inputs
    shared = set(re.findall(r'_defaults(?:\.|, ")(\w+)', call.site.entry.text))
    for name, attribute in call.body.attributes.items():
        for key in re.findall(r'each\.value(?:\.|, ")(\w+)', attribute.value.span.text):
            if key == name or key not in inputs:
                is_try = key == name and getattr(attribute.value, "name", "") == "try"
                entry = {"shape": inner.get(key, {}).get("shape", "any")}
                inputs[key] = with_default(entry, attribute.value.arguments[-1] if is_try else None)
                inputs[key] |= {} if key in shared else {"group_only": True}
    # A few releases read a key from the defaults under a name that they never read from a group.
    return {key: {"shape": "any"} for key in shared} | inputs


def v17_keys(tag: str) -> dict[str, dict[str, Any]]:
    def text_of(folder: str) -> str:
        names = git("ls-tree", "--name-only", tag, folder or ".").split()
        return "".join(git("show", f"{tag}:{name}") for name in names if name.endswith(".tf"))

    managed, workers = text_of("modules/node_groups/"), text_of("")
    read = r'(?:each\.value|\bv|node_groups\[each\.key\]|_defaults)(?:\["|,\s*"|\.)(\w+)'
    own = re.sub(r'workers_group_defaults\["\w+', "", managed)
    worker = r'(?:count\.index\]|\[index\]|workers_group_defaults|each\.value)(?:\["|,\s*"|\.)(\w+)'
    return {
        "managed": {key: {"shape": "any"} for key in re.findall(read, own)},
        "self-managed": {key: {"shape": "any"} for key in re.findall(worker, workers)},
    }


def release(tag: str) -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {"arguments": {name: {} for name in variables(tag, "")}}
    if tag.startswith("v17."):
        return tables | v17_keys(tag)
    for kind in KINDS:
        tables[f"{kind}-submodule"] = inner = submodule_inputs(tag, kind)
        tables[kind] = group_inputs(tag, kind, inner)
    return tables


def main() -> None:
    tags = [tag for tag in git("tag").split() if re.fullmatch(r"v\d+\.\d+\.\d+", tag)]
    versions = sorted(v for tag in tags if (v := tuple(map(int, tag[1:].split("."))))[0] >= 17)
    changes: dict[str, Any] = {}
    previous: dict[str, dict[str, Any]] = {}
    for version in versions:
        name = ".".join(map(str, version))
        current = release(f"v{name}")
        changes[name] = {}
        for table, entries in current.items():
            before = previous.get(table, {})
            changed = {
                k: entries.get(k)
                for k in sorted({*before, *entries})
                if before.get(k) != entries.get(k)
            }
            changes[name] |= {table: changed} if changed else {}
        previous = current
    date = git("log", "-1", "--format=%as", f"v{name}").strip()
    source = f"terraform-aws-modules/terraform-aws-eks, every tag from v17.0.0 to v{name}"
    # Each release holds what changed since the one before; null marks a removed input.
    commits = {git("rev-parse", f"v{name}^{{commit}}")[:12]: name for name in changes}
    content = {"releases": changes, "commits": commits, "later_keys": LATER_KEYS}
    write_table("modules", source, date, content)


if __name__ == "__main__":
    main()
