"""Lays values over one another, each keeping its origin."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.values.value import (
    NULL,
    Map,
    Seq,
    Unknown,
    Value,
    mapping,
    reason_of,
    sequence,
    unknown,
)

Step = str | int


def merged(under: Value, over: Value, keeps_shapes: bool = False) -> Value:
    """As Helm merges values, and Kustomize a custom resource: maps by key, and lists not at all.

    With `keeps_shapes`, an unknown is taken to have the shape of the map or list beneath it.
    """
    if keeps_shapes and isinstance(over.data, Unknown) and isinstance(under.data, Map | Seq):
        return _clouded(under, over)._replace(sites=over.sites)
    if not (isinstance(under.data, Map) and isinstance(over.data, Map)):
        return over
    items = dict(under.data.items)
    for key, cause in over.data.maybe:
        hidden = [name for name in items if key in (None, name)]
        items |= {name: _clouded(items[name], cause, False) for name in hidden}
    for key, item in over.data.items.items():
        items[key] = merged(items.get(key, NULL), item, keeps_shapes)
    # A key that is missing is missing from the first of them, which all the others build on.
    base = under if under.data.items and under.sites else over
    assert isinstance(base.data, Map)
    result = mapping(items, (*under.data.maybe, *over.data.maybe), base.data.body)
    return result._replace(sites=base.sites)


def _clouded(value: Value, cause: Value, may_grow: bool = True) -> Value:
    """What something unknown may override. It keeps its shape, which a chart may rely on."""
    data = value.data
    doubt = unknown(reason_of(cause)).made_by("override", value, cause)
    if isinstance(data, Map):
        items = {key: _clouded(item, cause, False) for key, item in data.items.items()}
        return mapping(items, [(None, doubt)] if may_grow or not items else [])
    if isinstance(data, Seq):
        return sequence([], maybe=[_clouded(item, cause, False) for item in data.items] or [doubt])
    return doubt


def at(value: Value | None, path: Sequence[Step]) -> Value | None:
    for step in path:
        data = value.data if value else None
        if isinstance(data, Seq) and str(step).isdecimal() and int(step) < len(data.items):
            value = data.items[int(step)]
        else:
            value = data.items.get(str(step)) if isinstance(data, Map) else None
    return value


def put(value: Value, path: Sequence[Step], new: Value) -> Value:
    """With a member set, as by --set. A number in the path is an index."""
    if not path:
        return new
    step, data = path[0], value.data
    member = put(at(value, [step]) or NULL, path[1:], new)
    if not member.sites:
        member = member._replace(sites=tuple(s._replace(syntax="computed") for s in new.sites))
    if isinstance(step, str):
        data = data if isinstance(data, Map) else Map({}, _hidden_by(value))
        return Value(data._replace(items={**data.items, step: member}), value.sites)
    data = data if isinstance(data, Seq) else Seq(())
    items = [*data.items, *[NULL] * (step + 1 - len(data.items))]
    items[step] = member
    return Value(data._replace(items=tuple(items)), value.sites)


def _hidden_by(value: Value) -> tuple[tuple[None, Value], ...]:
    return ((None, value),) if isinstance(value.data, Unknown) else ()
