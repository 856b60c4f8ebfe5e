"""Writes docs/fields.md from the table of fields. A test fails when the two differ."""

from collections.abc import Iterable
from pathlib import Path

from eksnglint.fields.table import FIELDS, SECTIONS
from eksnglint.fields.types import Field, Type

FILE = Path(__file__).resolve().parent.parent / "docs" / "fields.md"
HEAD = """<!-- Generated from eksnglint/fields/ by `python scripts/field_docs.py`. -->
# Fields of a group

[`show`](show.md) prints these fields, and [policies](policies.md) judge them. A dot picks a part of
a record or a key of a map, as in `data_volume.size_gib` or `labels.example.com/team`.

Values include the defaults of the EKS module, Karpenter and eksctl. In JSON, a field is null if it
is not set, and also if it cannot be resolved; the group's `unknown` then names it.
"""
AS_SENT = " JSON gives only what the group itself sends."


def type_name(type: Type) -> str:
    if type.choices:
        return ", ".join(f"`{choice}`" for choice in type.choices)
    if type.member:
        return f"{'map' if type.is_map else 'list'} of {type_name(type.member)}s"
    return "record" if type.parts else type.json


def table(title: str, fields: Iterable[Field]) -> list[str]:
    rows = [
        f"| `{field.name}` | {type_name(field.type)} | "
        f"{field.description.removesuffix('.')}.{AS_SENT if field.sent else ''} |"
        for field in fields
    ]
    return ["", title, "", "| Field | Type | Meaning |", "|---|---|---|", *rows]


def render() -> str:
    lines = [line for title, fields in SECTIONS.items() for line in table(f"## {title}", fields)]
    users: dict[Type, list[str]] = {}
    for field in FIELDS.values():
        if (record := field.type.member or field.type).parts:
            users.setdefault(record, []).append(f"`{field.name}`")
    lines += ["", "## Parts of records"]
    for record, names in users.items():
        lines += table(f"### {', '.join(names)}", record.parts)
        if record.lists_unknown:
            lines += ["", "In JSON, each also names its own unresolved parts in `unknown`."]
    return HEAD + "\n".join(lines) + "\n"


if __name__ == "__main__":
    FILE.write_text(render(), encoding="utf-8")
