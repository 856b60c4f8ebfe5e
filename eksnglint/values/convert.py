"""Conversions between primitive values, and to and from plain Python data."""

from __future__ import annotations

import re
from typing import Any

from eksnglint.model.quantity import parse_number
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    first_unknown,
    hole,
    mapping,
    number,
    sequence,
    string,
)

_NUMBER = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"


def kind_of(value: Value) -> str:
    """A value's kind, as a message names it."""
    data = value.data
    if data is None or isinstance(data, bool):
        return "null" if data is None else "a bool"
    names = {Text: "a string", Seq: "a list", Map: "a map", Unknown: "unknown"}
    return names.get(type(data), "a number")


def number_text(amount: int | float) -> str:
    text = repr(amount)
    if "e" in text:
        from decimal import Decimal

        return format(Decimal(text), "f")
    return text


def to_text(value: Value, span: Span | None = None) -> Text:
    """Converts a value to text, with a hole for an unknown. New text gets `span` as its origin."""
    data = value.data
    if isinstance(data, Text):
        return data
    if isinstance(data, Unknown):
        return hole(value, span)
    if isinstance(data, bool):
        return Text.computed(str(data).lower(), span)
    if isinstance(data, int | float):
        return Text.computed(number_text(data), span)
    raise InvalidValue(f"a string is needed, not {kind_of(value)}")


def to_str(value: Value) -> str:
    return to_text(value).chars


def to_number(value: Value) -> int | float:
    data = value.data
    if isinstance(data, Text) and re.fullmatch(_NUMBER, data.chars):
        data = number(parse_number(data.chars)).data
    if isinstance(data, int | float) and not isinstance(data, bool):
        return data
    raise InvalidValue(f"a number is needed, not {kind_of(value)}")


def to_int(value: Value) -> int:
    amount = to_number(value)
    if amount != int(amount):
        raise InvalidValue("a whole number is needed")
    return int(amount)


def to_bool(value: Value) -> bool:
    data = value.data
    if isinstance(data, Text) and data.chars in ("true", "false", "1", "0"):
        return data.chars in ("true", "1")
    if isinstance(data, bool):
        return data
    raise InvalidValue(f"true or false is needed, not {kind_of(value)}")


def to_plain(value: Value) -> Any:
    """Python data, with a hole for each unknown."""
    data = value.data
    if isinstance(data, Seq):
        return [to_plain(item) for item in data.items]
    if isinstance(data, Map):
        return {key: to_plain(data.items[key]) for key in sorted(data.items)}
    if isinstance(data, Text):
        return data.chars
    return HOLE if isinstance(data, Unknown) else data


def from_plain(data: Any, span: Span | None = None) -> Value:
    if isinstance(data, str):
        return string(data, span)
    if isinstance(data, list | tuple):
        items = [from_plain(item, span) for item in data]
        return sequence(items, "list" if isinstance(data, list) else "tuple")
    if isinstance(data, dict):
        return mapping({str(key): from_plain(item, span) for key, item in data.items()})
    return Value(data) if data is None or isinstance(data, bool) else number(data)


def identity(value: Value) -> str:
    """Returns a key that is equal for two known values exactly when they hold the same data."""
    return repr(to_plain(value))


def unique(items: tuple[Value, ...] | list[Value]) -> list[Value]:
    seen: dict[str | int, Value] = {}
    for index, item in enumerate(items):
        seen.setdefault(index if first_unknown(item) else identity(item), item)
    return list(seen.values())


def as_set(items: tuple[Value, ...] | list[Value], maybe: tuple[Value, ...] = ()) -> Value:
    """Builds a set. Unknown members count only as possible, since they may be duplicates."""
    known = [item for item in unique(items) if not first_unknown(item)]
    doubtful = [item for item in items if first_unknown(item)]
    known.sort(key=lambda v: (v.data, "") if isinstance(v.data, int | float) else (0, _order(v)))
    known.sort(key=lambda member: member.data is None)
    return sequence(known, "set", (*doubtful, *maybe))


def _order(value: Value) -> str:
    return value.data.chars if isinstance(value.data, Text) else identity(value)
