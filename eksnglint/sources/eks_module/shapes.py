"""Reduces an input to the nested keys that the module reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from eksnglint.resources.made import supplied
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq, Value, sequence


def shaped(
    node: Cursor, shape: Any, takes_ebs_list: bool, on_unread: Callable[[Cursor], None]
) -> Value:
    """See scripts/facts/module_shapes.py for the notation of `shape`."""
    value, data = supplied(node), node.data
    if not isinstance(data, Map | Seq) or isinstance(shape, str):
        return value

    def inner(member: Cursor, member_shape: Any) -> Value:
        return shaped(member, member_shape, takes_ebs_list, on_unread)

    if isinstance(shape, list):
        if isinstance(shape[1], str):
            return value
        # Each member becomes a block, in the order of the keys, which are not sent themselves.
        members = [inner(member, shape[1]) for _, member in node.possible_children()]
        count = len(data.items)
        return value._replace(data=sequence(members[:count], "list", members[count:]).data)
    if isinstance(data, Seq):
        if node.name == "ebs" and not takes_ebs_list:
            return value._replace(data=Map({}))
        blocks = tuple(inner(member, shape) for member in node.children())
        return value._replace(data=data._replace(items=blocks))
    read = {key.rstrip("!"): member_shape for key, member_shape in shape.items()}
    kept = {}
    for name in node.names():
        if name in read:
            kept[name] = inner(node.get(name), read[name])
        else:
            on_unread(node.get(name))
    return value._replace(data=data._replace(items=kept))
