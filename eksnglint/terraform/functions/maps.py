"""Functions over maps and objects."""

from __future__ import annotations

from eksnglint.model.setting import Presence
from eksnglint.terraform.functions.registry import function, map_of, seq_of, strings_of
from eksnglint.terraform.operators import either, iterate
from eksnglint.terraform.scope import Invocation
from eksnglint.terraform.unify import element_type, fit, type_of
from eksnglint.values.convert import from_plain, to_str
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Unknown,
    Value,
    derived_unknown,
    first_unknown,
    is_unknown,
    mapping,
    presence_of,
    reason_of,
    sequence,
    unknown,
)


@function("merge", takes_unknown=True)
def _merge(call: Invocation) -> Value:
    items: dict[str, Value] = {}
    maybe: list[tuple[str | None, Value]] = []
    last = Map({})
    for argument in call.arguments:
        if argument.data is None:
            continue
        is_opaque = isinstance(argument.data, Unknown)
        last = Map({}, ((None, argument),)) if is_opaque else map_of(argument)
        for key, member in last.maybe:
            if key in items:
                items[key] = either(items[key], member, Value(last._replace(items={})))
                continue
            maybe.append((key, member))
            # A wholly unknown map may replace any earlier entry.
            if key is None and isinstance(member.data, Unknown):
                items = {name: _overridable(value, member) for name, value in items.items()}
        items.update(last.items)
    # Fixes may not add a key to the last map if it would override what a caller passes.
    body = (
        None
        if any(_is_from_a_variable(argument, call) for argument in call.arguments[:-1])
        else last.body
    )
    maybe = [entry for entry in maybe if entry[0] not in items]
    return mapping(items, maybe, body, last.allowed_keys, _are_maps_of_one_type(call.arguments))


def _are_maps_of_one_type(values: list[Value]) -> bool:
    are_maps = all(isinstance(value.data, Map) and value.data.is_typed_map for value in values)
    return are_maps and len(set(map(type_of, values))) == 1


def _is_from_a_variable(value: Value, call: Invocation) -> bool:
    usage = call.scope.evaluation.usage
    return any(
        definition.is_variable
        for site in value.sites
        for definition in usage.definitions(site.entry)
    )


def _overridable(value: Value, culprit: Value) -> Value:
    presence = min(presence_of(value), Presence.LIKELY)
    return Value(Unknown(reason_of(culprit), presence), value.sites).made_by(
        "merge", value, culprit
    )


@function("lookup", takes_unknown=True)
def _lookup(call: Invocation) -> Value:
    source, key, *default = call.arguments
    if isinstance(source.data, Unknown) or is_unknown(key):
        result = derived_unknown(source, key)
        return unknown(reason_of(result), min(map(presence_of, [result, *default])))
    found = map_of(source).find(to_str(key))
    if found is None and not default:
        raise InvalidValue(f"there is no key {to_str(key)!r}")
    if found and default and to_str(key) not in map_of(source).items:
        return found.made_by("try", found, *default)
    if found is None and map_of(source).is_typed_map:
        default = fit(default, [element_type(source)], call.scope)
    return found or default[0]


def _members(call: Invocation, side: int) -> Value:
    (value,) = call.arguments
    entries = list(iterate(Value(map_of(value))))
    members = [(entry[:2][side], entry[2]) for entry in entries]
    return sequence(
        [member for member, sure in members if sure],
        "list" if map_of(value).is_typed_map else "tuple",
        [member for member, sure in members if not sure],
    )


function("keys")(lambda call: _members(call, 0))
function("values")(lambda call: _members(call, 1))


@function("zipmap")
def _zipmap(call: Invocation) -> Value:
    keys, values = call.arguments
    if first_unknown(keys) or seq_of(values).maybe:
        return derived_unknown(keys, values)
    items = dict(zip(strings_of(keys), seq_of(values).items, strict=True))
    return mapping(items, is_typed_map=seq_of(values).kind == "list")


@function("transpose")
def _transpose(call: Invocation) -> Value:
    (value,) = call.arguments
    if first_unknown(value):
        return derived_unknown(value)
    result: dict[str, list[str]] = {}
    for key, members in sorted(map_of(value).items.items()):
        for member in strings_of(members):
            result.setdefault(member, []).append(key)
    lists = {key: from_plain(members, call.span) for key, members in result.items()}
    return mapping(lists, is_typed_map=True)
