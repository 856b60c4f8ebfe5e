"""Type conversion and sensitivity."""

from __future__ import annotations

from functools import partial

from eksnglint.terraform.functions.registry import FUNCTIONS, function, map_of, seq_of
from eksnglint.terraform.scope import Invocation
from eksnglint.terraform.unify import PRIMITIVES, to_type, unify
from eksnglint.values.convert import as_set
from eksnglint.values.value import (
    Value,
    mapping,
    presence_of,
    sequence,
    unknown,
)


def _convert(kind: str, call: Invocation) -> Value:
    (value,) = call.arguments
    return to_type(value, PRIMITIVES[kind])


for _kind in PRIMITIVES:
    FUNCTIONS[f"to{_kind}"] = partial(_convert, _kind)


@function("tolist")
def _tolist(call: Invocation) -> Value:
    (value,) = call.arguments
    if value.data is None:
        return value
    data = seq_of(value)
    items = unify(data.items, call.scope)
    return value._replace(data=sequence(items, "list", data.maybe, data.body).data)


@function("toset")
def _toset(call: Invocation) -> Value:
    (value,) = call.arguments
    if value.data is None:
        return value
    data = seq_of(value)
    return as_set(unify(data.items, call.scope), data.maybe)._replace(type=value.type)


@function("tomap")
def _tomap(call: Invocation) -> Value:
    (value,) = call.arguments
    if value.data is None:
        return value
    data = map_of(value)
    items = dict(zip(data.items, unify(data.items.values(), call.scope), strict=True))
    return value._replace(data=mapping(items, data.maybe, data.body, is_typed_map=True).data)


@function("sensitive", takes_unknown=True)
def _sensitive(call: Invocation) -> Value:
    (value,) = call.arguments
    for span in (call.span, *(site.value for site in value.sites[:1])):
        call.scope.evaluation.usage.sensitivity.declare(span)
    return unknown("it is marked sensitive", presence_of(value)).made_by("sensitive", value)


@function("nonsensitive", takes_unknown=True)
def _nonsensitive(call: Invocation) -> Value:
    (value,) = call.arguments
    return value
