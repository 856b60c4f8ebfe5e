"""Files that may declare nodes in a format that is not evaluated, or that generates Terraform."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from eksnglint.model.span import Notice, display_path
from eksnglint.workspace import lookalikes, markers, names
from eksnglint.workspace.index import Index
from eksnglint.workspace.listing import Listing

_NOT_READ = "may declare nodes, but is not read"
_TERRAMATE = ".tm.hcl"
_REMEDIES = {
    "terragrunt.hcl.json": "write it as terragrunt.hcl, or run eksnglint on the JSON of its plan",
    "terragrunt.stack.hcl": "run `terragrunt stack generate`, and check .terragrunt-stack",
    ".tfcomponent.hcl": "call its modules from a root too, as Terraform Stacks are not evaluated",
    ".tfstack.hcl": "call its modules from a root too, as Terraform Stacks are not evaluated",
    **{f".tf{suffix}": "render it, and check the result" for suffix in markers.TEMPLATE_SUFFIXES},
    _TERRAMATE: "run `terramate generate`, and check the result",
}
_ATMOS_REMEDY = "write its variables with `atmos terraform generate varfile`, and pass --var-file"
SUFFIXES = tuple(_REMEDIES)


def notices(listing: Listing, index: Index) -> Iterator[Notice]:
    for path in listing.files(SUFFIXES):
        suffix = next(filter(path.endswith, SUFFIXES))
        if _may_declare_nodes(path, index) and not _is_rendered(path, suffix, listing, index):
            message = f"{_NOT_READ}: {_REMEDIES[suffix]}"
            yield Notice(display_path(path), 1, message)
    for path in filter(is_unread_format, listing.files(names.YAML_SUFFIXES)):
        yield from _atmos_notices(path, index.store.peek(path) or "")


def is_unread_format(path: str) -> bool:
    """Whether a path names an unread format. Atmos keeps its stacks in a `stacks` folder."""
    is_stack = path.endswith(names.YAML_SUFFIXES) and "stacks" in path.split(os.sep)
    return is_stack or path.endswith(SUFFIXES)


def _may_declare_nodes(path: str, index: Index) -> bool:
    text = index.store.peek(path) or ""
    sources = re.findall(r'source"?\s*[=:]\s*"([^"]*)"', text)
    return index.is_relevant_text(text) or any(map(lookalikes.is_named_for_nodes, sources))


def _atmos_notices(path: str, text: str) -> Iterator[Notice]:
    """Yields a notice for each Terraform component of an Atmos stack that may declare nodes."""
    if not all(key in text for key in ("components:", "terraform:", "vars:")):
        return
    import yaml

    def entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}

    try:
        # The loader that is written in C has no limit on nesting.
        stack = entries(yaml.compose(text, yaml.SafeLoader))
        components = entries(entries(stack.get("components")).get("terraform"))
    except (yaml.YAMLError, RecursionError):  # Stacks may be Go templates.
        if lookalikes.takes_node_arguments(text):
            yield Notice(display_path(path), 1, f"{_NOT_READ}: {_ATMOS_REMEDY}")
        return
    for name, component in components.items():
        variables = entries(component).get("vars")
        switch = entries(variables).get("enabled")
        if variables and not (switch and switch.value == "false"):
            start, end = variables.start_mark, variables.end_mark
            if lookalikes.may_declare_nodes(f"./{name}", text[start.index : end.index]):
                message = f"the Atmos component {name} {_NOT_READ}: {_ATMOS_REMEDY}"
                yield Notice(display_path(path), start.line + 1, message)


def _is_rendered(path: str, suffix: str, listing: Listing, index: Index) -> bool:
    """Whether the Terraform code that this file generates exists in the tree."""
    if suffix == _TERRAMATE:
        return any("TERRAMATE: GENERATED" in index.folder(name).text for name in listing.names)
    return suffix.startswith(".tf.") and index.store.is_file(os.path.splitext(path)[0])
