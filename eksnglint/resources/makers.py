"""Finds the resource or remote module call that a value comes from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, cast

from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.values.convert import to_str
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Basis, InvalidValue, Value, first_unknown


class Output(NamedTuple):
    call: Resource
    name: str
    is_whole: bool


def output_behind(node: Cursor) -> Output | None:
    """Returns the output of an unread module that the value is, or is a part of."""
    basis = node.value.basis if node.value and node.wholly_unknown else None
    is_whole = True
    while basis and basis.operation in ("slice", "element", "tolist", "toset"):
        is_whole &= basis.operation in ("tolist", "toset")
        basis = whole.basis if isinstance(whole := basis.inputs[0], Value) else None
    if basis is None or basis.operation != "index":
        return None
    if (found := module_output(basis)) is None:
        return None
    calls, path = found[0](), found[1]
    if calls and calls[0].key is not None:
        calls, path = [call for call in calls if str(call.key) == path[0]], path[1:]
    if len(calls) != 1 or not calls[0].sure or not path:
        return None
    return Output(calls[0], path[0], is_whole and len(path) == 1)


def module_output(basis: Basis) -> tuple[Callable[[], list[Resource]], list[str]] | None:
    """Splits `module.name.output[0]` into a lookup of the call's instances, and the later keys."""
    start, path = keys_behind(basis)
    if start.operation != "module":
        return None
    return cast(Callable[[], list[Resource]], start.inputs[0]), path


def keys_behind(basis: Basis) -> tuple[Basis, list[str]]:
    """Splits a chain of index operations into the value that it starts from, and its known keys."""
    path: list[str] = []
    while basis.operation == "index" and isinstance(target := basis.inputs[0], Value):
        key = basis.inputs[1]
        if not target.basis or (isinstance(key, Value) and first_unknown(key)):
            break
        try:
            path.insert(0, to_str(key) if isinstance(key, Value) else str(key))
        except InvalidValue:
            break
        basis = target.basis
    return basis, path


def key_maker(key: Cursor) -> str:
    """Returns the address that creates this KMS key, or "" if it is not in this configuration."""
    if alias := resource_behind(key, "aws_kms_alias"):
        key = Cursor(alias.argument("target_key_id"), key.name, None)
    if resource := resource_behind(key, "aws_kms_key"):
        return resource.address if resource.mode == "resource" else ""
    output = output_behind(key)
    return output.call.address if output else ""
