"""A copy of a document in which some values are replaced."""

from __future__ import annotations

from collections.abc import Callable

from eksnglint.values.value import Map, Seq, Value


def rewritten(value: Value, change: Callable[[Value], Value]) -> Value:
    """`change` is given each value, members before the collection that holds them."""
    data = value.data
    if isinstance(data, Map):
        data = data._replace(items={k: rewritten(value, change) for k, value in data.items.items()})
    elif isinstance(data, Seq):
        data = data._replace(items=tuple(rewritten(value, change) for value in data.items))
    return change(value._replace(data=data))
