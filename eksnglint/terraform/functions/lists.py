"""Functions over lists and sets."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from eksnglint.model.text import Text
from eksnglint.terraform.functions.registry import (
    FUNCTIONS,
    function,
    plain,
    seq_of,
    strings_of,
)
from eksnglint.terraform.operators import equal, iterate
from eksnglint.terraform.scope import Invocation
from eksnglint.terraform.unify import PRIMITIVES, common_type, fit, to_type, type_of, unify
from eksnglint.values.convert import as_set, identity, kind_of, to_bool, to_int, to_number, unique
from eksnglint.values.value import (
    NULL,
    InvalidValue,
    Map,
    Seq,
    SeqKind,
    Unknown,
    Value,
    check_count,
    derived_unknown,
    first_unknown,
    is_empty,
    is_unknown,
    presence_of,
    reason_of,
    sequence,
    unknown,
)

ListFunction = Callable[..., Value]


def _positional(name: str, takes_list: bool = False) -> Callable[[ListFunction], ListFunction]:
    """Registers a function that needs the position of each element of its first argument."""

    def register(implementation: ListFunction) -> ListFunction:
        def call(invocation: Invocation) -> Value:
            first, *rest = invocation.arguments
            if seq_of(first).maybe or any(map(first_unknown, rest)):
                return unknown(reason_of(first if seq_of(first).maybe else derived_unknown(*rest)))
            data = seq_of(first)
            if takes_list:
                data = data._replace(items=tuple(unify(data.items, invocation.scope)))
            return implementation(data, *rest)

        function(name)(call)
        return implementation

    return register


@function("length")
def _length(call: Invocation) -> Value:
    (value,) = call.arguments
    if isinstance(value.data, Seq | Map):
        return derived_unknown(value) if value.data.maybe else Value(len(value.data.items))
    if not isinstance(value.data, Text):
        raise InvalidValue(f"{kind_of(value)} has no length")
    return derived_unknown(value) if is_unknown(value) else Value(len(value.data.chars))


@function("concat", takes_unknown=True)
def _concat(call: Invocation) -> Value:
    items: list[Value] = []
    maybe: list[Value] = []
    arguments = call.arguments
    kind: SeqKind = "tuple"
    # Lists give a list if they can share a type. Anything else gives a tuple.
    if all(isinstance(value.data, Seq) and value.data.kind == "list" for value in arguments):
        with suppress(InvalidValue):
            shared = common_type(map(type_of, arguments))
            arguments, kind = [to_type(value, shared) for value in arguments], "list"
    for argument in arguments:
        if isinstance(argument.data, Unknown):
            maybe.append(argument)
        else:
            items += seq_of(argument).items
            maybe += seq_of(argument).maybe
    return sequence(items, kind, maybe)


@function("flatten")
def _flatten(call: Invocation) -> Value:
    def leaves(value: Value, sure: bool) -> Iterator[tuple[Value, bool]]:
        if isinstance(value.data, Seq):
            for _, member, there in iterate(value):
                yield from leaves(member, sure and there)
        else:  # An unknown may be a list of any length.
            is_single = not isinstance(value.data, Unknown) or (value.owner and presence_of(value))
            yield value, sure and bool(is_single)

    (value,) = call.arguments
    found = list(leaves(Value(seq_of(value)), True))
    return sequence([v for v, sure in found if sure], maybe=[v for v, sure in found if not sure])


@function("compact")
def _compact(call: Invocation) -> Value:
    (data,) = map(seq_of, call.arguments)
    kept = [item for item in data.items if not is_empty(item)]
    doubtful = [item for item in kept if is_unknown(item) and not presence_of(item)]
    certain = [item for item in kept if presence_of(item) or not is_unknown(item)]
    strings = fit(certain, [PRIMITIVES["string"]], call.scope)
    return sequence(strings, "list", [*doubtful, *data.maybe])


@function("distinct")
def _distinct(call: Invocation) -> Value:
    (data,) = map(seq_of, call.arguments)
    known = [item for item in unify(data.items, call.scope) if not first_unknown(item)]
    return sequence(unique(known), "list", [*filter(first_unknown, data.items), *data.maybe])


@function("contains")
def _contains(call: Invocation) -> Value:
    collection, wanted = call.arguments
    verdicts = {equal(item, wanted) for item in seq_of(collection).items}
    if True in verdicts:
        return Value(True)
    undecided = None in verdicts or seq_of(collection).maybe
    return derived_unknown(collection, wanted) if undecided else Value(False)


def _quantifier(decisive: bool, call: Invocation) -> Value:
    (value,) = call.arguments
    if isinstance(value.data, Unknown):
        return value._replace(basis=None, type=None)
    known = [item for item in seq_of(value).items if not is_unknown(item)]
    if any((item.data is not None and to_bool(item)) == decisive for item in known):
        return Value(decisive)
    return derived_unknown(value) if first_unknown(value) else Value(not decisive)


FUNCTIONS["anytrue"] = partial(_quantifier, True)
FUNCTIONS["alltrue"] = partial(_quantifier, False)


def _first_not_empty(call: Invocation, is_missing: Callable[[Value], bool]) -> Value:
    candidates = [value for value in call.arguments if not is_missing(value)]
    if not candidates:
        raise InvalidValue("every argument is null or empty")
    first = candidates[0]
    surely_there = presence_of(first) and (first.owner or not isinstance(first.data, Unknown))
    if len(candidates) == 1 or surely_there or not first_unknown(first):
        return first
    return unknown(reason_of(first), max(map(presence_of, candidates)))


@function("coalesce", takes_unknown=True)
def _coalesce(call: Invocation) -> Value:
    return _first_not_empty(
        call._replace(arguments=unify(call.arguments, call.scope)),
        lambda value: value.data is None or (isinstance(value.data, Text) and is_empty(value)),
    )


@function("coalescelist", takes_unknown=True)
def _coalescelist(call: Invocation) -> Value:
    return _first_not_empty(call, is_empty)


@_positional("element")
def _element(data: Seq, position: Value) -> Value:
    return data.items[to_int(position) % len(data.items)]


@_positional("one")
def _one(data: Seq) -> Value:
    (only,) = data.items or (NULL,)
    return only


@_positional("reverse")
def _reverse(data: Seq) -> Value:
    return sequence(reversed(data.items), "tuple" if data.kind == "tuple" else "list")


@_positional("slice")
def _slice(data: Seq, start: Value, end: Value) -> Value:
    if not 0 <= to_int(start) <= to_int(end) <= len(data.items):
        raise InvalidValue("the slice is out of range")
    return sequence(data.items[to_int(start) : to_int(end)], data.kind)


@_positional("chunklist", takes_list=True)
def _chunklist(data: Seq, size: Value) -> Value:
    if to_int(size) < 0:
        raise InvalidValue("the size is negative")
    items = data.items
    step = to_int(size) or len(items) or 1
    chunks = [sequence(items[at : at + step], "list") for at in range(0, len(items), step)]
    return sequence(chunks, "list")


@_positional("index")
def _index(data: Seq, wanted: Value) -> Value:
    for position, item in enumerate(data.items):
        if (same := equal(item, wanted)) is not False:
            return Value(position) if same else derived_unknown(item)
    raise InvalidValue("the item is not in the list")


@_positional("matchkeys", takes_list=True)
def _matchkeys(data: Seq, keys: Value, wanted: Value) -> Value:
    chosen = set(strings_of(wanted))
    pairs = zip(data.items, strings_of(keys), strict=True)
    return sequence([item for item, key in pairs if key in chosen], "list")


@function("setproduct")
def _setproduct(call: Invocation) -> Value:
    factors = [seq_of(argument) for argument in call.arguments]
    if any(factor.maybe for factor in factors):
        return derived_unknown(*call.arguments)
    check_count(math.prod(len(factor.items) for factor in factors))
    columns = [unify(factor.items, call.scope) for factor in factors]
    rows = [sequence(row) for row in product(*columns)]
    return as_set(rows) if any(f.kind == "set" for f in factors) else sequence(rows, "list")


def _set_operation(combine: Callable[..., set[str]], call: Invocation) -> Value:
    if any(map(first_unknown, call.arguments)):
        return derived_unknown(*call.arguments)
    # Each argument becomes a set by itself, and then the sets take one type.
    separate = [as_set(unify(seq_of(value).items, call.scope)) for value in call.arguments]
    alike = unify(separate, call.scope)
    sets = [{identity(item): item for item in seq_of(value).items} for value in alike]
    members = {key: item for by_identity in reversed(sets) for key, item in by_identity.items()}
    return as_set([members[key] for key in combine(*map(set, sets))])


FUNCTIONS["setunion"] = partial(_set_operation, set.union)
FUNCTIONS["setintersection"] = partial(_set_operation, set.intersection)
FUNCTIONS["setsubtract"] = partial(_set_operation, set.difference)


def _range(*bounds: int | float) -> list[int | float]:
    start, end = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else (1 if end >= start else -1)
    count = check_count(math.ceil((end - start) / step))
    if count < 0 or len(bounds) > 3:
        raise InvalidValue("the step leads away from the end")
    return [start + step * position for position in range(count)]


plain("range", _range, to_number)
plain("sort", sorted, strings_of)
