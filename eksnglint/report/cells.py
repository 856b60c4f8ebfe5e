"""A field's value as one line of text."""

from __future__ import annotations

from eksnglint.fields.types import TEXT, Type
from eksnglint.model.fact import Fact
from eksnglint.report.wording import some_of

UNKNOWN = "?"


def cell(fact: Fact, type: Type, most_members: int | None = None) -> str:
    """Formats a value, or "" if unset. A list or map that may have more members ends in `?`."""
    value = fact.value
    if value is None:
        return UNKNOWN if fact.unknown else ""
    if isinstance(value, list):
        members = [cell(member, type.member or TEXT) for member in value]
    elif isinstance(value, dict):
        parts = {name: cell(part, type.part(name) or TEXT) for name, part in value.items()}
        if type.summary:
            return type.summary(parts)
        members = [f"{name}={text}" for name, text in parts.items() if text or type.is_map]
    else:
        return _scalar(value)
    members += [UNKNOWN] if fact.unknown else []
    return some_of(members, most_members or len(members))


def _scalar(value: str | float | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
