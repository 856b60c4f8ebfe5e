"""Which arguments of a resource or remote module decide the value that a group takes from it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import cast

from eksnglint.data import changes
from eksnglint.hcl import syntax as ast
from eksnglint.model.span import InputError
from eksnglint.model.text import Text
from eksnglint.resources.makers import keys_behind
from eksnglint.resources.resource import Resource
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.evaluator import evaluate
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Basis, Input, InvalidValue, Map, Seq, Value

_NEVER_DECIDE = ("lifecycle", "timeouts", "provisioner", "connection")
# A data source searches by tags, but on a resource they decide no other attribute.
_DECORATIONS = ("tags", "tags_all")
# A new tag makes a new version of a launch template.
_SHOWS_TAGS = r"tags|(latest|default|template)_version"
# A module may pass its tags on in any output, except those whose names match this.
_HOLDS_NO_TAGS = (
    r"(?:^|[_.])(?:(?:id|arn|name|subnet|cidr|block|zone|az)s?|endpoint|version|url|region|data)\b"
)
# A resource's other attributes stay as they are until it is replaced.
_FOLLOW_EDITS = ("tags_all", "target_key_arn")
_NAMES_A_FILE = re.compile(r"filename|\w*file|program")
TEMPLATE_VERSIONS = ("latest_version", "default_version")


def arguments(
    declared: Resource, names: Iterable[str] | None, attribute: str | None = None
) -> dict[str, Value]:
    """Returns the arguments that are set: those in `names`, or all that may affect `attribute`."""
    body = Cursor(declared.arguments, declared.address, None)
    if names is None:
        kind, wanted = declared.mode, attribute or ""
        may_pass_tags = kind == "module" and not re.search(_HOLDS_NO_TAGS, wanted)
        takes_tags = kind == "data" or may_pass_tags or re.search(_SHOWS_TAGS, wanted)
        skipped = _NEVER_DECIDE + (() if takes_tags else _DECORATIONS)
        names = [name for name in body.names() if name not in skipped]
    found = {}
    for name in names:
        nodes = (_at(body, path.split(".")) for path in name.split("|"))
        if value := next((node.value for node in nodes if node.data is not None), None):
            found[name] = value
    return found


def _at(node: Cursor, path: list[str]) -> Cursor:
    for step in path[:-1]:
        node = node.block(step)
    return node.get(path[-1])


def deciding_arguments(declared: Resource, attribute: str | None) -> list[str] | None:
    if attribute in (None, *_FOLLOW_EDITS, *TEMPLATE_VERSIONS) or declared.mode == "data":
        return None
    # A modelled resource is given only the arguments that matter, so all of them count.
    return changes.replacing_arguments(declared.type) or (
        declared.node.names() if declared.title else None
    )


def deciding_inputs(call: Resource, output: str) -> list[str] | str | None:
    source = Cursor(call.arguments, call.address, None).get("source").string().value
    # An element of an output depends on no more than the whole does.
    found = (changes.inputs_behind(source or "", name) for name in (output, output.split(".")[0]))
    inputs = next(filter(None, found), None)
    return [inputs] if isinstance(inputs, str) and "." in output else inputs


def name_as_id(declared: Resource) -> Value | None:
    """Returns a cluster's name, which is also its id, or None for any other resource."""
    return declared.argument("name") if declared.type == "aws_eks_cluster" else None


def unguarded(value: Value | None) -> Basis | None:
    """Returns what a value is computed from, ignoring conditions on whether it is present."""
    basis = value.basis if value else None
    while basis and basis.operation == "guard":
        basis = inner if isinstance(inner := basis.inputs[0], Basis) else None
    return basis


def upstream_output(basis: Basis) -> tuple[Input, str] | None:
    """Returns the unit or data source, and the name, of a `dependency` or remote state output.

    The name is empty where all outputs are taken together.
    """
    start, path = keys_behind(basis)
    if start.operation == "dependencies" and path[1:2] == ["outputs"] and len(path) <= 3:
        return cast(Callable[[str], Input], start.inputs[0])(path[0]), "".join(path[2:])
    if start.operation == "attribute" and start.inputs[1] == "outputs" and len(path) <= 1:
        state = start.inputs[0]
        if isinstance(state, Resource) and state.type == "terraform_remote_state":
            return state, "".join(path)
    return None


def instances_meant(calls: list[Resource], path: list[str]) -> tuple[list[Resource], str]:
    """Returns the module instances that the first key selects, or all, and the output's path."""
    if picked := [call for call in calls if call.key is not None and [str(call.key)] == path[:1]]:
        return picked, ".".join(path[1:])
    return calls, ".".join(path)


def nested_attribute(node: ast.Access, scope: Scope) -> tuple[Resource, str] | None:
    """Returns the resource and path of a computed nested attribute, like `vpc_config[0].vpc_id`."""
    target: ast.Expr = node
    while isinstance(target, ast.Access) and isinstance(target.key, str | ast.Literal):
        target = target.target
        with suppress(InvalidValue, InputError):
            value = evaluate(target, scope)
            if isinstance(value.owner, Resource) and isinstance(value.data, Map):
                return value.owner, node.span.text[len(target.span.text) :].lstrip(".")
    return None


def values_within(value: Value | None) -> Iterator[Value]:
    """Yields the values at any depth that are not maps or lists."""
    node = Cursor(value, "", None)
    if value and (value.owner or not isinstance(value.data, Map | Seq)):
        yield value
    else:
        yield from (value for child in node.children() for value in values_within(child.value))


def outputs_found_by(data: Resource) -> list[str]:
    """Returns the module outputs that stand for what a data source finds, such as subnets."""
    if data.type in ("aws_subnet", "aws_subnets", "aws_subnet_ids"):
        return [f"{kind}_subnets" for kind in ("private", "public", "intra", "database")]
    return []


def files_read_by(data: Declared) -> Iterator[str]:
    """Yields the strings that may be paths, from the root module, of files a data source reads."""
    arguments, evaluation = Cursor(data.arguments, data.address, None), data.scope.evaluation
    for name in filter(_NAMES_A_FILE.fullmatch, arguments.names()):
        texts = (value.data for value in values_within(arguments.get(name).value))
        yield from (text.chars for text in texts if isinstance(text, Text))
    if folder := arguments.get("source_dir").string().value:
        yield from evaluation.files.paths_under(os.path.join(evaluation.folder, folder))
