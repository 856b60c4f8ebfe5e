"""The report of `diff`, in each of its formats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from eksnglint.model.effect import DiffResult, Effect, FieldChange, GroupChange, weight
from eksnglint.model.finding import CheckResult
from eksnglint.report.wording import Line, count, plain, wrapped

FORMATS = ("text", "json", "markdown", "github")

_STYLES = ("dim", "green", "cyan", "bold yellow", "bold red")
_MOST_FIELDS, _MOST_LINES = 15, 4
_WIDEST_NAME, _LEAST_ROOM = 28, 30
_WIDTH = 120  # Where no terminal gives one.
# What happens to one group, and to several.
_VERBS: dict[Effect, tuple[str, str]] = {
    "replace": ("is replaced", "are replaced"),
    "delete": ("is deleted", "are deleted"),
    "roll": ("rolls", "roll"),
    "unknown": ("may roll or be replaced", "may roll or be replaced"),
    "new-nodes": ("changes for new nodes only", "change for new nodes only"),
    "in-place": ("changes in place", "change in place"),
    "create": ("is created", "are created"),
}


def summary(result: DiffResult) -> str:
    totals = Counter(change.effect for change in result.changes)
    phrases: list[str] = []
    for effect, verbs in _VERBS.items():
        if total := totals[effect]:
            subject = str(total) if phrases else count(total, "group")
            phrases.append(f"{subject} {verbs[total > 1]}")
    sentence = " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
    sizes = [one.nodes for one in result.changes if one.effect in ("roll", "replace", "delete")]
    if sizes and all(sizes):
        least, most = (sum(size[end] for size in sizes if size) for end in (0, 1))
        nodes = count(most, "node") if least == most else f"{least} to {most} nodes"
        is_of_all = len(sizes) + totals["none"] == len(result.changes)
        sentence += (
            f" ({nodes})" if is_of_all else f" ({nodes} are drained)".replace("node are", "node is")
        )
    is_whole = not result.errors and not result.unchecked
    sentences = [
        f"{sentence}."
        if sentence
        else f"No node group changes{'' if is_whole else ' in what could be read'}."
    ]
    fields = (field for change in result.changes for field in change.fields)
    if idle := len({(one.path, one.line, one.name) for one in fields if one.effect == "none"}):
        sentences.append(f"{count(idle, 'edit')} {'reaches' if idle == 1 else 'reach'} no node.")
    if result.findings:
        sentences.append(f"The change introduces {count(len(result.findings), 'finding')}.")
    if result.unchecked:
        sentences.append(f"{count(len(result.unchecked), 'place')} could not be checked.")
    if result.errors:
        sentences.append(
            f"The run is incomplete: {count(len(result.errors), 'input')} could not be read."
        )
    return " ".join(sentences)


class _Row(NamedTuple):
    name: str
    values: str
    why: str
    place: str
    diff: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return ": ".join(filter(None, [self.values, self.why]))


def _values(field: FieldChange) -> str:
    if field.before is None and field.after is None:
        return ""
    old, new = ("unset" if text is None else text or '""' for text in (field.before, field.after))
    values = f"{old} -> {new}" if old != new or field.diff else f"{new} changes"
    return f"{values} reaches no node" if field.effect == "none" else values


def _heading(change: GroupChange) -> str:
    where = ", ".join(filter(None, ["" if change.root == "." else change.root, change.environment]))
    owner = change.address if change.key is not None else ""
    return f"{owner} ({where})" if owner and where else owner or where


def _rows(change: GroupChange) -> Iterator[_Row]:
    """A reason that repeats is given once."""
    last = ""
    for field in change.fields[:_MOST_FIELDS]:
        values, is_repeated = _values(field), field.why == last and field.effect != "none"
        why, place = "" if is_repeated else field.why, f"{field.path}:{field.line}"
        if field.lines and not field.diff:
            values += f", edited at {', '.join(field.lines[:_MOST_LINES])}"
            values += " and more" * (len(field.lines) > _MOST_LINES)
        yield _Row(field.name if values else "", values, why, place, field.diff or ())
        last = field.why
    if (more := len(change.fields) - _MOST_FIELDS) > 0:
        yield _Row("", f"and {more} more, which --format json lists", "", "")
    if not change.fields:
        yield _Row("", "", "", f"{change.path}:{change.line}")


def _table(changes: list[GroupChange], width: int) -> Iterator[Line]:
    """Reasons go under their rows unless all fit beside them, and so do values that are long."""
    rows = [row for change in changes for row in _rows(change)]
    effects = max(len(change.effect) for change in changes)
    groups = max(len(change.key or change.address) for change in changes)
    names = max((len(row.name) for row in rows if len(row.name) <= _WIDEST_NAME), default=0)
    fixed = effects + names + max(len(row.place) for row in rows) + 8
    # With too little room left for values, each group's name takes a line of its own.
    is_headed = width - fixed - groups - 2 < min(max(len(row.values) for row in rows), _LEAST_ROOM)
    margin = " " * (effects + 4 + (0 if is_headed else groups + 2))
    room = width - fixed - (0 if is_headed else groups + 2)
    is_inline = all(len(row.text) <= room for row in rows)
    texts = [row.text if is_inline else row.values for row in rows]
    column = max((len(text) for text in texts if len(text) <= room), default=0)

    def beneath(text: str, style: str) -> list[Line]:
        return wrapped([[(f"{margin}  {text}", style)]], width, f"{margin}  ") if text else []

    for change in changes:
        label, group = change.effect, change.key or change.address
        lead: Line = [(f"  {label:{effects}}  ", _STYLES[weight(label)])]
        if is_headed:
            yield [*lead, (group, "bold")]
        lead = [(margin, "")] if is_headed else [*lead, (f"{group:{groups}}  ", "bold")]
        for row in _rows(change):
            text = row.text if is_inline else row.values
            cells = f"{row.name:{names}}  {text}"
            fits = len(cells) <= names + 2 + column
            yield [
                *lead,
                (f"{cells if fits else row.name:{names + 2 + column}}  ", ""),
                (row.place, "blue"),
            ]
            lead = [(margin, "")]
            yield from beneath("" if fits else text, "")
            yield from beneath("" if is_inline else row.why, "dim")
            for line in row.diff:
                style = {"+": "green", "-": "red"}.get(line[0], "dim")
                yield [*lead, (f"  {line[0]} {line[1:].expandtabs(4)}".rstrip(), style)]
        indent = " " * (effects + 4)
        warnings: list[Line] = [
            [(f"{indent}! ", "bold yellow"), (one, "")] for one in change.warnings
        ]
        yield from wrapped(warnings, width, f"{indent}  ")


def lines(result: DiffResult, width: int | None = None) -> list[Line]:
    from eksnglint.report.text import by_rule

    found: list[Line] = []
    for heading, changes in groupby(result.changes, _heading):
        found += [[(heading, "bold")]] if heading else []
        found += [*_table(list(changes), width or _WIDTH), []]
    for path, line, message in result.warnings:
        warning: Line = [("! ", "bold yellow"), (f"{message}  ", ""), (f"{path}:{line}", "blue")]
        found += wrapped([warning], width or _WIDTH, "  ")
    found += [[]] if result.warnings else []
    found += by_rule(result.findings, width)
    return [*found, *wrapped([[(summary(result), "bold")]], width)]


def as_checked(result: DiffResult) -> CheckResult:
    return CheckResult(result.findings, result.unchecked, result.errors)


def _json(result: DiffResult) -> str:
    from eksnglint.report.json import document, plain_finding

    changes = [
        change._asdict() | {"fields": [field._asdict() for field in change.fields]}
        for change in result.changes
    ]
    return document(
        as_checked(result),
        changes=changes,
        findings=[plain_finding(finding) for finding in result.findings],
        warnings=[one._asdict() for one in result.warnings],
    )


def _title(change: GroupChange) -> str:
    heading = _heading(change)
    return (change.key or change.address) + (f" in {heading}" if heading else "")


def _worst_first(result: DiffResult) -> list[GroupChange]:
    return sorted(result.changes, key=lambda change: -weight(change.effect))


def _markdown(result: DiffResult) -> str:
    from eksnglint.report.markdown import details, escape, within_limit

    rows = ["## eksnglint diff", "", summary(result)]
    notes, diffs = [], []
    if result.changes:
        rows += ["", "| Effect | Group | Setting | Change | Place |", "|---|---|---|---|---|"]
    for change in _worst_first(result):
        lead = [f"**{change.effect}**", escape(_title(change))]
        for row in _rows(change):
            rows.append(f"| {' | '.join([*lead, *map(escape, (row.name, row.text, row.place))])} |")
            lead = ["", ""]
        notes += [f"- {escape(f'{_title(change)}: {one}')}" for one in change.warnings]
        for field in (one for one in change.fields if one.diff):
            # Each row starts with a sign, or a space and words of ours, so none can end the fence.
            shown = plain([[(row, "")] for row in field.diff or ()])
            diffs += [
                "",
                f"{escape(f'{_title(change)}, {field.name}')}:",
                "",
                f"```diff\n{shown}```",
            ]
    notes += [f"- {escape(one.message)}" for one in result.warnings]
    rows += ["", "### Take care", "", *notes] if notes else []
    return within_limit([*rows, *diffs, *details(as_checked(result))])


def _github(result: DiffResult) -> str:
    from eksnglint.report import github
    from eksnglint.report.identity import repository_path

    commands = []
    for change in _worst_first(result):
        place = change.fields[0] if change.fields else change
        rows = [f"{row.name} {row.text}".strip() for row in _rows(change)]
        commands.append(
            github.command(
                "warning" if weight(change.effect) >= weight("roll") else "notice",
                [f"{change.effect}: {_title(change)}", *rows, *change.warnings],
                file=repository_path(place.path),
                line=place.line,
                title=f"eksnglint diff: {change.effect}",
            )
        )
    commands += [
        github.command(
            "notice", [message], file=repository_path(path), line=line, title="eksnglint diff"
        )
        for path, line, message in result.warnings
    ]
    return "".join(commands) + github.render(as_checked(result))


def render(format: str, result: DiffResult) -> str:
    formats = {"json": _json, "markdown": _markdown, "github": _github}
    return plain(lines(result)) if format == "text" else formats[format](result)
