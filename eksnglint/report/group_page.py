"""One group in full, each value beside its source."""

from __future__ import annotations

import json
from typing import Any

from eksnglint.model.view import GroupView, Origin
from eksnglint.report.wording import Line, some_of

_WIDEST_VALUE = 28  # A longer one pushes its own source aside, and no other.
_MOST_ITEMS = 8


def _or_mark(value: Any) -> Any:
    return "?" if value is None else value


def _value(origin: Origin) -> str:
    value = origin.value
    if origin.field == "user_data" and value:
        return f"{len(value.splitlines())} lines"
    if value is None:
        is_collection = origin.field in ("labels", "taints", "volumes")
        if origin.unknown:
            return "? (maybe more)" if is_collection else "?"
        return "none" if is_collection else "not set"
    if origin.field == "taints":
        assigned = f"={value['value']}" if value["value"] else ""
        return f"{_or_mark(value['key'])}{assigned}:{_or_mark(value['effect'])}"
    if isinstance(value, dict):
        return f"{value['percent']:g}%, {_or_mark(value['gib'])} GiB"
    if isinstance(value, list):
        return some_of(value, _MOST_ITEMS)
    return value if isinstance(value, str) else json.dumps(value)


def _source(origin: Origin) -> str:
    line = f"{origin.path}:{origin.line}" if origin.path else None
    return ", ".join(filter(None, [line, origin.note]))


def page(group: GroupView) -> list[Line]:
    """Aligned text, which `wording.plain` turns into a string."""
    rows = [(one.field, _value(one), _source(one)) for one in group.origins]
    field_width = max(len(field) for field, _, _ in rows)
    value_width = max(len(value) for _, value, _ in rows if len(value) <= _WIDEST_VALUE)
    environment = f" in {group.environment}" if group.environment else ""
    lines: list[Line] = [
        [(f"{group.name}{environment}", "bold")],
        [(f"{group.kind}, {group.source}, at {group.path}:{group.line}", "dim")],
        [],
    ]
    for field, value, source in rows:
        padded = f"{value:<{value_width}}  " if source else value
        lines.append([(f"  {field:<{field_width}}  {padded}", ""), (source, "dim")])
    return lines
