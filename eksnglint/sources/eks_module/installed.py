"""The keys that an installed copy of the module declares, for a release newer than the data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from eksnglint.hcl import syntax as ast
from eksnglint.model.platform import Kind
from eksnglint.model.span import InputError
from eksnglint.terraform.configuration import Configuration

# For each table of `data.modules.inputs`, the shape of each key.
DeclaredKeys = Mapping[str, Mapping[str, Any]]

_GROUP_VARIABLES = {
    "managed": "eks_managed_node_groups",
    "self-managed": "self_managed_node_groups",
}


def declared_keys(module: Configuration, submodule: Kind | None) -> DeclaredKeys | None:
    """Returns the keys that the copy declares, or None if it has errors or untyped groups."""
    try:
        variables = {name: _variable_shape(module, name) for name in module.names("variable")}
    except InputError:
        return None
    if module.errors or not variables:
        return None
    if submodule:
        return {f"{submodule}-submodule": variables}
    tables = {"arguments": variables}
    for kind, name in _GROUP_VARIABLES.items():
        match variables.get(name):
            case ["map", dict(keys)]:
                tables[kind] = {key.rstrip("!"): shape for key, shape in keys.items()}
            case _:
                return None
    return tables


def _variable_shape(module: Configuration, name: str) -> Any:
    block = module.block("variable", name)
    declared = block.body.attributes.get("type") if block else None
    return declared_shape(declared.value) if declared else "any"


def declared_shape(declared: ast.Expr) -> Any:
    """A Terraform type, in the notation of `data.modules.Input.shape`."""
    if isinstance(declared, ast.Name) and declared.name in ("string", "number", "bool"):
        return declared.name
    if not isinstance(declared, ast.Call) or not declared.arguments:
        return "any"
    inner = declared.arguments[0]
    if declared.name == "optional":
        return declared_shape(inner)
    if isinstance(inner, ast.ObjectOf):
        return {
            f"{item.key}{'' if _is_optional(item.value) else '!'}": declared_shape(item.value)
            for item in inner.items
        }
    return ["map" if declared.name == "map" else "list", declared_shape(inner)]


def _is_optional(declared: ast.Expr) -> bool:
    return isinstance(declared, ast.Call) and declared.name == "optional"
