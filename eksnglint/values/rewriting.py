"""A copy of a document in which some values are replaced."""

from __future__ import annotations

from collections.abc import Callable

from eksnglint.values.value import Map, Seq, Value


def rewritten(value: Value, change: Callable[[Value], Value]) -> Value:
    """Applies `change` to each nested value, and then to the collection that contains it."""
    data = value.data
    if isinstance(data, Map):
        data = data._replace(items={k: rewritten(item, change) for k, item in data.items.items()})
    elif isinstance(data, Seq):
        data = data._replace(items=tuple(rewritten(item, change) for item in data.items))
    return change(value._replace(data=data))
