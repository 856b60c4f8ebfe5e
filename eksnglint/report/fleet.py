"""One row for each group and environment: as aligned text, CSV, Markdown or JSON."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from eksnglint.fields.table import NoSuchField, field_path, type_at
from eksnglint.model.fact import Fact
from eksnglint.model.platform import OS
from eksnglint.model.span import UsageError
from eksnglint.model.view import GroupView
from eksnglint.report.cells import UNKNOWN, cell
from eksnglint.report.markdown import escape
from eksnglint.report.wording import Line, printable

DEFAULT_FIELDS = ("root", "cluster", "address", "key", "environment", "kubernetes_version", "os",
    "instance_types", "min_size", "max_size", "data_volume.size_gib",
    "data_volume.type")  # fmt: skip
_GAP = "  "
_NOT_SET = "-"
_FORMULA_STARTS = ("=", "+", "-", "@")


def parse_fields(lists: Sequence[str]) -> list[str]:
    """The names in the values of `--fields`."""
    names = [name.strip() for listed in lists for name in listed.split(",") if name.strip()]
    if lists and not names:
        raise UsageError("--fields takes names such as cluster,key,data_volume.size_gib")
    for name in names:
        try:
            type_at(name)
        except NoSuchField as error:
            raise UsageError(f"--fields: {error}") from None
    return names


def _fact(group: GroupView, name: str) -> Fact:
    field, *part = field_path(name)
    fact: Fact = group.facts[field]
    return fact.member(*part) if part else fact


def _cell(group: GroupView, name: str) -> str:
    return cell(_fact(group, name), type_at(name))


def _rows(groups: Sequence[GroupView], fields: Sequence[str]) -> list[list[str]]:
    return [list(fields), *([_cell(group, name) for name in fields] for group in groups)]


def as_csv(groups: Sequence[GroupView], fields: Sequence[str]) -> str:
    text = io.StringIO()
    rows = _rows(groups, fields)
    csv.writer(text, lineterminator="\n").writerows(map(_never_a_formula, row) for row in rows)
    return text.getvalue()


def _never_a_formula(text: str) -> str:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
    start = unicodedata.normalize("NFKC", text).lstrip()  # Some also accept a full-width sign.
    return "'" * start.startswith(_FORMULA_STARTS) + printable(text)


def as_markdown(groups: Sequence[GroupView], fields: Sequence[str]) -> str:
    header, *rows = (f"| {' | '.join(map(escape, row))} |\n" for row in _rows(groups, fields))
    return "".join([header, "|---" * len(fields) + "|\n", *rows])


def as_objects(groups: Sequence[GroupView], fields: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {name: _fact(group, name).plain() for name in fields}
        | {"unknown": [name for name in fields if _fact(group, name).unknown_parts]}
        for group in groups
    ]


def as_text(groups: Sequence[GroupView], fields: Sequence[str]) -> list[Line]:
    """Returns a table of the given fields, or of the summary columns if there are none."""
    if fields:
        return _aligned(_rows(groups, fields))
    columns = dict(_SUMMARY)
    if _have_namesakes(groups):
        columns["Group"] = _full_name
    if len({group.fields["root"] for group in groups}) > 1:
        columns["Root"] = lambda group: _cell(group, "root")
    rows = ([column(group) for column in columns.values()] for group in groups)
    return _aligned([list(columns), *rows])


def _aligned(rows: list[list[str]]) -> list[Line]:
    """Nothing is wrapped or cut, so that a search finds a whole name or path in a group's row."""
    rows = [[printable(text) or _NOT_SET for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = (_GAP.join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [[(header, "bold")], *([(row, "")] for row in body)]


def _have_namesakes(groups: Sequence[GroupView]) -> bool:
    """Whether short names would not tell the rows apart, as with several calls of one module."""
    names = {
        (group.fields["root"], group.environment, group.fields["cluster"], group.short_name)
        for group in groups
    }
    return len(names) < len(groups)


def _short_name(group: GroupView) -> str:
    return _full_name(group) if "key" in group.unknown else group.short_name


def _full_name(group: GroupView) -> str:
    return f"{group.name.address}.{UNKNOWN}" if "key" in group.unknown else group.full_name


def _system(group: GroupView) -> str:
    os = OS.named(group.fields["os"])
    return os.label if os else UNKNOWN


def _types(group: GroupView) -> str:
    types = _fact(group, "instance_types")
    if len(types.members) < 2:
        return _cell(group, "instance_types")
    return f"{types.members[0].value} +{len(types.members) - 1}"


def _size_range(group: GroupView) -> str:
    ends = [_cell(group, "min_size"), _cell(group, "max_size")]
    return "..".join(ends) if any(ends) else ""


def _data_volume(group: GroupView) -> str:
    size, asked = _cell(group, "data_volume.size_gib"), _cell(group, "asked_disk_size")
    if _fact(group, "data_volume").unknown:
        return UNKNOWN
    differs = f" (asked {asked})" if asked not in ("", UNKNOWN, size) else ""
    type = _fact(group, "data_volume.type").value or ""
    return f"{size or UNKNOWN} GiB {type}".rstrip() + differs


_SUMMARY: dict[str, Callable[[GroupView], str]] = {
    "Cluster": lambda group: _cell(group, "cluster"),
    "Group": _short_name,
    "Environment": lambda group: group.environment or "default",
    "Version": lambda group: _cell(group, "kubernetes_version"),
    "System": _system,
    "Types": _types,
    "Nodes": _size_range,
    "Data volume": _data_volume,
}
