"""Operators, indexing and iteration over values that may be partly unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from eksnglint.model.setting import Presence
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform.choices import choices_of
from eksnglint.values.convert import identity, kind_of, to_bool, to_int, to_number, to_str
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    derived_unknown,
    explained,
    first_unknown,
    is_empty,
    is_unknown,
    mapping,
    number,
    presence_of,
    reason_of,
    sequence,
    string,
    unknown,
)

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def apply(symbol: str, operands: list[Value]) -> Value:
    if symbol in ("==", "!="):
        same = equal(*operands)
        return derived_unknown(*operands) if same is None else Value(same == (symbol == "=="))
    if any(map(is_unknown, operands)):
        return derived_unknown(*operands)
    if symbol == "!":
        return Value(not to_bool(operands[0]))
    numbers = [to_number(operand) for operand in operands]
    if len(numbers) == 1:
        return number(-numbers[0])
    if symbol in _ORDER:
        return Value(_ORDER[symbol](*numbers))
    if symbol in "/%" and numbers[1] == 0:
        return unknown("it divides by zero")
    return number(rounded(_ARITHMETIC[symbol](*numbers)))


def rounded(result: int | float) -> int | float:
    """Rounds off float error, since Terraform is far more precise: 0.1 + 0.2 is 0.3 there."""
    return float(f"{result:.15g}") if isinstance(result, float) else result


def equal(left: Value, right: Value) -> bool | None:
    """Whether two values are equal, or None if that cannot be determined."""
    for value, other in ((left, right), (right, left)):
        if value.data is None and not isinstance(other.data, Unknown):
            return other.data is None
        # A resource's attribute is never null or empty, which guards often test for.
        if value.owner and isinstance(value.data, Unknown) and is_empty(other):
            return False if value.data.presence is Presence.CERTAIN else None
    if is_empty(left) != is_empty(right) and all(map(_has_known_length, (left, right))):
        return False
    if (_has_characters(left) and is_empty(right)) or (_has_characters(right) and is_empty(left)):
        return False
    if first_unknown(left) or first_unknown(right):
        return None
    if identity(left) != identity(right):
        return False
    # A list never equals a tuple, and we do not follow those types through every function.
    return True if _collection_type(left) == _collection_type(right) else None


def _has_characters(value: Value) -> bool:
    """Whether a string is certainly not empty, even if parts of it are unknown."""
    is_text = isinstance(value.data, Text) and bool(value.data.chars.replace(HOLE, ""))
    return is_text or (value.encodes is not None and isinstance(value.encodes.data, Map | Seq))


def _has_known_length(value: Value) -> bool:
    return isinstance(value.data, Seq | Map) and not value.data.maybe


def _collection_type(value: Value) -> object:
    data = value.data
    return data.kind if isinstance(data, Seq) else isinstance(data, Map) and data.is_typed_map


def either(first: Value, second: Value, cause: Value) -> Value:
    """Returns what is known of a value that is `first` or `second`, depending on `cause`."""
    left, right = first.data, second.data
    if first.owner is None and second.owner is None:
        if isinstance(left, Map) and isinstance(right, Map):
            both = {
                key: either(value, right.items[key], cause)
                for key, value in left.items.items()
                if key in right.items
            }
            sides = (("then", left), ("else", right))
            rest: list[tuple[str, tuple[str | None, Value]]]
            rest = [(n, e) for n, side in sides for e in side.items.items() if e[0] not in both]
            rest += [(name, entry) for name, side in sides for entry in side.maybe]
            return mapping(both, [(key, v.depending_on(name, cause)) for name, (key, v) in rest])
        if equal(first, second):
            # The value is written in two places, so neither can be reported or edited.
            return Value(left)
        if isinstance(left, Seq) and isinstance(right, Seq):
            members = [*left.items, *left.maybe, *right.items, *right.maybe]
            return sequence([], maybe=members).made_by("either", cause, first, second)
    # `enabled ? resource.id : ""` refers to that resource whenever it is not empty.
    owner = first.owner if is_empty(second) else second.owner if is_empty(first) else None
    # `terraform.workspace == "default" ? "dev" : terraform.workspace` still shows the workspaces.
    owner = choices_of(first) or choices_of(second) or owner
    is_attribute = not any(isinstance(side, Map) for side in (left, right))
    result = unknown(reason_of(cause), min(presence_of(first), presence_of(second)))
    result = result.made_by("either", cause, first, second)
    return result._replace(owner=owner) if is_attribute else result


def index(target: Value, key: Value) -> Value:
    member = explained(_member_at(target, key), "index", target, key)
    # One stand-in represents every instance, so its attributes must record which one was meant.
    is_of_instance = target.basis and isinstance(target.data, Map) and target.owner
    return member.depending_on(target.basis) if is_of_instance and is_unknown(member) else member


def _member_at(target: Value, key: Value) -> Value:
    data = target.data
    if isinstance(data, Unknown):
        presence = data.presence if target.owner else min(data.presence, Presence.LIKELY)
        return Value(Unknown(data.reason, presence), owner=target.owner)
    if not isinstance(data, Seq | Map):
        raise InvalidValue(f"{kind_of(target)} has no attributes or elements")
    if data.maybe and not data.items:
        last = data.maybe[-1]
        stand_in = last if isinstance(last, Value) else last[1]
        # Every instance of a resource that is repeated an unknown number of times is alike.
        if len(data.maybe) == 1 and stand_in.owner and isinstance(stand_in.data, Map):
            return stand_in.depending_on(key)
    if is_unknown(key):
        members = data.items if isinstance(data, Seq) else list(data.items.values())
        return unknown(reason_of(key), min([Presence.LIKELY, *map(presence_of, members)]))
    if isinstance(data, Map):
        if (found := data.find(to_str(key))) is None:
            raise InvalidValue(f"there is no attribute {to_str(key)!r}")
        return found
    if data.kind == "set":
        raise InvalidValue("a set has no order to index by")
    if data.maybe:
        return unknown(reason_of(target))
    if not 0 <= to_int(key) < len(data.items):
        raise InvalidValue(f"there is no element {to_int(key)}")
    return data.items[to_int(key)]


def iterate(collection: Value) -> Iterator[tuple[Value, Value, bool]]:
    """Yields each key and member, and whether the member certainly exists.

    An unknown collection yields one stand-in.
    """
    data = collection.data
    any_key = unknown(reason_of(collection), Presence.LIKELY).made_by("key", collection)
    if isinstance(data, Unknown):
        yield any_key, any_key.made_by("member", collection), False
    elif isinstance(data, Map):
        for key in sorted(data.items):
            member = data.items[key]
            yield string(key, member.sites[-1].key if member.sites else None), member, True
        for name, member in data.maybe:
            yield any_key.made_by("key", member) if name is None else string(name), member, False
    elif isinstance(data, Seq):
        for position, member in enumerate(data.items):
            ordinal = any_key if data.maybe else Value(position)
            yield member if data.kind == "set" else ordinal, member, True
        for member in data.maybe:
            member = member.depending_on(collection.basis)
            yield member if data.kind == "set" else any_key, member, False
    else:
        raise InvalidValue(f"a list or map is needed, not {kind_of(collection)}")
