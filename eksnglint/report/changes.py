"""The report of `diff`, in each of its formats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from eksnglint.model.effect import DiffResult, weight
from eksnglint.model.finding import CheckResult
from eksnglint.report.change_wording import (
    Note,
    Row,
    cluster_headlines,
    cluster_rows,
    notes,
    pace_of,
    rows,
    summary,
)
from eksnglint.report.shared_edits import (
    SharedEdit,
    by_root,
    folder_of,
    heading,
    name_of,
    shared_edits,
    who,
)
from eksnglint.report.wording import Line, count, plain, wrapped

__all__ = ["FORMATS", "as_checked", "lines", "render", "summary"]

FORMATS = ("text", "json", "markdown", "github")

_STYLES = ("dim", "green", "cyan", "bold yellow", "bold red")
_WIDEST_NAME = 28
_WIDTH = 120  # Used when the output is not a terminal.
_INDENT = " " * 4
# Markdown folds the rows after the first number, and the details if they exceed the second.
_OPEN_ROWS, _OPEN_DETAILS = 20, 5


def _table(table: Sequence[Row], width: int) -> Iterator[Line]:
    """Lays out rows with their places aligned. Reasons go on their own lines unless all fit."""
    names = max((len(row.name) for row in table if len(row.name) <= _WIDEST_NAME), default=0)
    room = width - len(_INDENT) - max(len(row.place) for row in table) - 2

    def cells(row: Row, text: str) -> str:
        return f"{row.name:{names}}  {text}" if row.name else text

    is_inline = all(len(cells(row, row.text)) <= room for row in table)
    texts = [cells(row, row.text if is_inline or not row.values else row.values) for row in table]
    column = max((len(text) for text in texts if len(text) <= room), default=0)
    deeper = f"{_INDENT}  "
    for row, text in zip(table, texts, strict=True):
        lead = f"{text:{column}}  " if text else ""
        yield from wrapped([[(_INDENT + lead, ""), (row.place, "blue")]], width, deeper)
        if row.values and row.why and not is_inline:
            yield from wrapped([[(deeper + row.why, "dim")]], width, deeper)
        for line in row.diff:
            style = {"+": "green", "-": "red"}.get(line[0], "dim")
            yield [(f"{deeper}{line[0]} {line[1:].expandtabs(4)}".rstrip(), style)]


def _note(note: Note, indent: str, width: int) -> list[Line]:
    mark = (f"{indent}! ", "bold yellow") if note.is_warning else (indent, "")
    return wrapped([[mark, (f"{note.text}  ", ""), (note.place, "blue")]], width, f"{indent}  ")


def lines(result: DiffResult, width: int | None = None) -> list[Line]:
    from eksnglint.report.text import by_rule

    found: list[Line] = []
    room, reasons = width or _WIDTH, set[str]()
    for headline, cluster in cluster_headlines(result):
        found += wrapped([[(headline, "bold red")]], width)
        found += [*_table(cluster_rows(cluster), room), []]
    sections = by_root(shared_edits(result))
    for roots, edits in sections.items():
        folder = folder_of(roots)
        if title := heading(roots) or "this folder" * (len(sections) > 1):
            found += wrapped([[(title, "bold")]], room, _INDENT)
        for edit in edits:
            label = f"  {edit.effect}  ", _STYLES[weight(edit.effect)]
            found += wrapped([[label, (who(edit.groups), "bold")]], room, " " * len(label[0]))
            found += _table(list(rows(edit.fields, folder, reasons)), room)
            found += (line for note in notes(edit, folder) for line in _note(note, _INDENT, room))
        found.append([])
    for path, line, message in result.warnings:
        found += _note(Note(message, True, f"{path}:{line}"), "", room)
    found += [[]] if result.warnings else []
    found += by_rule(result.findings, width)
    return [*found, *wrapped([[(summary(result), "bold")]], width)]


def as_checked(result: DiffResult) -> CheckResult:
    return CheckResult(result.findings, result.unchecked, result.errors)


def _as_json(data: Any) -> Any:
    if hasattr(data, "_asdict"):
        return {name: _as_json(part) for name, part in data._asdict().items()}
    return list(map(_as_json, data)) if isinstance(data, tuple) else data


def _json(result: DiffResult) -> str:
    from eksnglint.report.json import document, plain_finding

    return document(
        as_checked(result),
        clusters=_as_json(result.clusters),
        changes=_as_json(result.changes),
        findings=[plain_finding(finding) for finding in result.findings],
        warnings=_as_json(result.warnings),
    )


def _folded(title: str, body: Sequence[str]) -> list[str]:
    return ["", f"<details><summary>{title}</summary>", *body, "", "</details>"]


def _markdown_rows(table: Sequence[Row]) -> list[str]:
    from eksnglint.report.markdown import escape

    found = []
    for row in table:
        place = f"({row.place})" if row.place and (row.name or row.text) else row.place
        name = f"**{escape(row.name)}**" if row.name else ""
        found.append(" ".join(filter(None, ["-", name, escape(row.text), escape(place)])))
        if row.diff:
            # Each row starts with a sign, or a space and our own text, so none can close the code
            # fence.
            shown = plain([[(line, "")] for line in row.diff]).splitlines()
            found += [f"  {line}" for line in ("```diff", *shown, "```")]
    return found


def _markdown_edit(edit: SharedEdit, reasons: set[str]) -> list[str]:
    from eksnglint.report.markdown import escape

    folder = folder_of(edit.roots)
    found = ["", f"**{edit.effect}**: {escape(who(edit.groups))}", ""]
    found += _markdown_rows(list(rows(edit.fields, folder, reasons)))
    for note in notes(edit, folder):
        text = escape(f"{note.text} ({note.place})" if note.place else note.text)
        found.append(f"- **Warning:** {text}" if note.is_warning else f"- **Pace:** {text}")
    return found


def _every_group(result: DiffResult) -> list[str]:
    """Returns a folded table of every group, with its root and environments."""
    from eksnglint.report.markdown import escape

    environments: dict[tuple[str, ...], list[str]] = {}
    for group in sorted(result.changes, key=lambda group: -weight(group.effect)):
        cells = group.effect, group.root, name_of(group), pace_of(group)
        environments.setdefault(cells, []).extend(filter(None, [group.environment]))
    table = ["", "| Effect | Root | Group | Pace | Environments |", "|---|---|---|---|---|"]
    for row, names in environments.items():
        table.append(f"| {' | '.join(map(escape, [*row, ', '.join(names)]))} |")
    return _folded(f"All {len(result.changes)} groups", table)


def _markdown(result: DiffResult) -> str:
    from eksnglint.report.markdown import details, escape, within_limit

    found = []
    for headline, cluster in cluster_headlines(result):
        found += [f"**{escape(headline)}**", "", *_markdown_rows(cluster_rows(cluster)), ""]
    found += ["## eksnglint diff", "", summary(result)]
    edits, reasons = shared_edits(result), set[str]()
    # Split the edits by severity before grouping by root, so that only the mildest are folded.
    rest: list[SharedEdit] = []
    shown: list[SharedEdit] = []
    for edit in edits:
        is_full = sum(len(earlier.fields) + 1 for earlier in shown) >= _OPEN_ROWS
        (rest if is_full else shown).append(edit)

    def sections(part: list[SharedEdit]) -> Iterator[str]:
        has_others = len(by_root(edits)) > 1
        for roots, alike in by_root(part).items():
            if title := heading(roots) or "This folder" * has_others:
                yield from ("", f"### {escape(title)}")
            yield from (row for edit in alike for row in _markdown_edit(edit, reasons))

    found += sections(shown)
    found += _folded(count(len(rest), "more change"), list(sections(rest))) if rest else []
    further = [f"- {escape(warning.message)}" for warning in result.warnings]
    further = ["", "### Take care", "", *further] if further else []
    further += details(as_checked(result))
    if len((*result.warnings, *result.findings, *result.unchecked)) > _OPEN_DETAILS:
        further = further if result.errors else _folded("Findings and notices", further)
    found += further
    found += _every_group(result) if len(result.changes) > _OPEN_DETAILS else []
    return within_limit(found)


def _github(result: DiffResult) -> str:
    from eksnglint.report import github
    from eksnglint.report.identity import repository_path

    def command(level: str, texts: list[str], path: str, line: int, title: str = "") -> str:
        title = ": ".join(filter(None, ["eksnglint diff", title]))
        return github.command(level, texts, file=repository_path(path), line=line, title=title)

    def worded(table: Sequence[Row]) -> list[str]:
        return [text for row in table if (text := f"{row.name} {row.text}".strip())]

    commands = []
    for headline, cluster in cluster_headlines(result):
        place = cluster.fields[0] if cluster.fields else cluster
        texts = [headline, *worded(cluster_rows(cluster))]
        commands.append(command("warning", texts, place.path, place.line, "cluster"))
    for edit in shared_edits(result):
        root = heading(edit.roots)
        texts = [f"{edit.effect}: {who(edit.groups)}" + (f" in {root}" if root else "")]
        texts += worded(list(rows(edit.fields, ".", set())))
        texts += [f"{note.text} {note.place}".strip() for note in notes(edit, ".")]
        level = "warning" if weight(edit.effect) >= weight("roll") else "notice"
        commands.append(command(level, texts, *edit.fields[0].places[0], edit.effect))
    commands += [command("notice", [text], path, line) for path, line, text in result.warnings]
    return "".join(commands) + github.render(as_checked(result))


def render(format: str, result: DiffResult) -> str:
    formats = {"json": _json, "markdown": _markdown, "github": _github}
    return plain(lines(result)) if format == "text" else formats[format](result)
