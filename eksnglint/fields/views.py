"""Makes the view of a group: its facts as plain data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from eksnglint.fields.subject import Subject
from eksnglint.fields.types import Field, Type
from eksnglint.model.fact import Fact, Record
from eksnglint.model.view import GroupView, ValueSource


def view_of(
    subject: Subject, fields: Iterable[Field], answers: Iterable[tuple[str, Fact]] = ()
) -> GroupView:
    """`answers` are further lines for `show --group`, which are no fields."""
    facts, values, unknown, origins = Record(), Record(), list[str](), list[ValueSource]()
    for field in fields:
        fact = field.get(subject)
        facts[field.name] = fact.without_places()
        origins += _origins(field, fact) if field.has_origin else ()
        if field.sent:
            sent = field.sent(subject)
            fact = Fact(sent.value, unknown=sent.unknown)
        values[field.name] = _as_json(field.type, fact)
        unknown += [field.name] if field.is_unresolved(fact) else []
        if field.type.lists_unknown:
            unknown += [f"{field.name}.{part}" for part in _unknown_parts(fact)]
    origins += (_origin(name, fact) for name, fact in answers)
    return GroupView(facts, values, tuple(unknown), tuple(origins))


def _as_json(type: Type, fact: Fact) -> Any:
    if type.member and isinstance(fact.value, list):
        return [_as_json(type.member, member) for member in fact.value]
    if type.lists_unknown and fact.value:
        return Record(fact.plain(), unknown=_unknown_parts(fact))
    return fact.plain()


def _unknown_parts(record: Fact) -> list[str]:
    return [name for name, part in (record.value or {}).items() if part.unknown]


def _origins(field: Field, fact: Fact) -> Iterator[ValueSource]:
    """One for a value, and one for each member of a map or of a list of records."""
    name = field.name
    if not field.type.is_itemised:
        yield _origin(name, fact)
        return
    if name == "volumes":
        yield from (origin for volume in fact.members for origin in _volume_origins(volume))
    elif field.type.is_map:
        yield from (_origin(f"{name}.{key}", member) for key, member in fact.value.items())
    else:
        yield from (_origin(name, member) for member in fact.members)
    if fact.unknown or not fact.value:
        yield _origin(name, fact._replace(value=None))


def _volume_origins(volume: Fact) -> Iterator[ValueSource]:
    role, device = volume.member("role").value, volume.member("device").value
    prefix = "data_volume" if role == "data" else f"volumes[{device}]"
    for part, member in volume.value.items():
        if part != "role" and (part != "device" or role == "data"):
            yield _origin(f"{prefix}.{part}", member)


def _origin(name: str, fact: Fact) -> ValueSource:
    is_written = fact.place is not None and (fact.is_typed or (fact.unknown and fact.place.sites))
    span = fact.place.span if fact.place and is_written else None
    path, line = (span.path, span.line) if span else (None, None)
    return ValueSource(name, fact.without_places(), path, line)
