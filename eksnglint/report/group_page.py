"""One group in full, each value beside its source."""

from __future__ import annotations

from eksnglint.fields.table import FIELDS
from eksnglint.fields.types import TEXT
from eksnglint.model.view import GroupView, ValueSource
from eksnglint.report.cells import UNKNOWN, cell
from eksnglint.report.wording import Line

_WIDEST_VALUE = 28  # A longer value shifts only its own row's source.
_MOST_ITEMS = 8


def _value(origin: ValueSource) -> str:
    fact = origin.fact
    type = FIELDS[origin.field].type if origin.field in FIELDS else TEXT
    if origin.field == "user_data" and fact.value:
        return f"{len(fact.value.splitlines())} lines"
    if fact.value is None and type.is_itemised:
        return f"{UNKNOWN} (maybe more)" if fact.unknown else "none"
    if fact.value is None:
        return UNKNOWN if fact.unknown else "not set"
    return cell(fact, type.member if type.member and type.is_itemised else type, _MOST_ITEMS)


def _source(origin: ValueSource) -> str:
    line = f"{origin.path}:{origin.line}" if origin.path else None
    return ", ".join(filter(None, [line, origin.fact.note]))


def page(group: GroupView) -> list[Line]:
    """Aligned text, which `wording.plain` turns into a string."""
    rows = [(origin.field, _value(origin), _source(origin)) for origin in group.origins]
    field_width = max(len(field) for field, _, _ in rows)
    value_width = max(len(value) for _, value, _ in rows if len(value) <= _WIDEST_VALUE)
    environment = f" in {group.environment}" if group.environment else ""
    lines: list[Line] = [
        [(f"{group.name}{environment}", "bold")],
        [("{kind}, {source}, at {path}:{line}".format_map(group.fields), "dim")],
        [],
    ]
    for field, value, source in rows:
        padded = f"{value:<{value_width}}  " if source else value
        lines.append([(f"  {field:<{field_width}}  {padded}", ""), (source, "dim")])
    return lines
