"""Works out the smallest text edits that make a proposal's changes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from eksnglint.fix.effect import expected_effect
from eksnglint.fix.insert import Splice, add_entries, add_item, writer_for
from eksnglint.fix.moved import after_block, moved_blocks
from eksnglint.fix.render import NoEdit, indent_at
from eksnglint.fix.safety import Safety
from eksnglint.model import change as changes
from eksnglint.model.change import Change, NewValue, Proposal
from eksnglint.model.finding import Edit, Fix
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place, Site
from eksnglint.model.span import Span
from eksnglint.values.usage import Usage
from eksnglint.workspace.names import is_configuration

_PREVIEW_LIMIT = 2000


def as_fix(proposal: Proposal, safety: Safety, group: NodeGroup | None = None) -> Fix:
    fix = Fix(
        proposal.description,
        proposal.replaces_nodes,
        edits=(),
        automatic=False,
        unsafe=proposal.unsafe,
        effect=expected_effect(proposal, group),
        besides=proposal.besides,
    )
    try:
        splices = _joined([s for change in proposal.changes for s in _splices(change)])
    except NoEdit as refusal:
        return fix.restricted(proposal.held_back or refusal.reason)
    edits = tuple(
        Edit(s.path, s.line, s.column, s.end_line, s.end_column, text) for s, text in splices
    )
    objection = safety.objection(proposal, group)
    return fix.restricted(proposal.held_back or objection)._replace(
        edits=edits,
        is_needless=proposal.is_needless and not objection,
        preview=tuple(line for run in _by_lines(splices) for line in _preview(run, safety.usage)),
        shows_secret=any(
            safety.usage.sensitivity.replacement(span, text) != text for span, text in splices
        ),
        delivers_gib=proposal.delivers_gib,
        changed_keys=tuple(_changed_keys(proposal, safety)),
    )


def _changed_keys(proposal: Proposal, safety: Safety) -> Iterator[tuple[str, str]]:
    """Yields the file and name of each changed key that unevaluated code may read."""
    for change in proposal.changes:
        if isinstance(change, changes.ReplaceEntry | changes.RenameKey | changes.SetValue):
            entry = change.place.sites[-1].entry
            if not is_configuration(os.path.basename(entry.source.path)) or (
                not isinstance(change, changes.SetValue)
                and safety.sharing.of_value(entry, change.place)
            ):
                yield entry.path, change.place.name


def _joined(splices: list[Splice]) -> list[Splice]:
    """Sorts the splices, and joins adjacent removals at a map's end that share a comma."""
    later: list[Splice] = []
    for span, text in sorted(splices, key=lambda splice: splice[0].identity, reverse=True):
        if later and not text and not later[-1][1] and span.holds(later[-1][0]):
            kept = span.source.text[: span.start].rstrip()
            start = len(kept) - 1 if kept.endswith(",") else span.start
            span = Span(span.source, start, later.pop()[0].end)
        later.append((span, text))
    return later[::-1]


def _own_site(place: Place) -> Site:
    """Returns the site where the key itself is written, or raises `NoEdit`."""
    site = place.sites[-1] if place.sites else None
    if site is None or site.syntax in ("computed", "value") or not site.entry.source.is_editable:
        raise NoEdit
    if site.key is None or site.key.text.strip("\"'") != place.name:
        raise NoEdit
    return site


def _splices(change: Change) -> list[Splice]:
    match change:
        case changes.ReplaceText(span, text, _):
            if not span.source.is_editable:
                raise NoEdit
            return [(span, text)]
        case changes.RenameKey(place, name):
            key = _own_site(place).key
            assert key
            return [(key, key.text.replace(place.name, name))]
        case changes.SetValue(place, content):
            site = place.handed_on or _own_site(place)
            text = writer_for(site.entry, site.syntax).inline(content)
            return [(site.value, text if site.value.text else f" {text}")]
        case changes.ReplaceEntry(place, entries):
            site = _own_site(place)
            return [_replacement(site, entries) if entries else removal(site)]
        case changes.AddEntries(container, entries):
            return add_entries(container, entries)
        case changes.AddMoves(place, moves, why):
            call = place.sites[-1].entry
            indent = re.search(r"\n([ \t]+)\S", call.text)
            blocks = moved_blocks(moves, indent[1] if indent else "  ")
            return [after_block(call, f"# {why}\n{blocks}")]
    assert isinstance(change, changes.AddItem)
    return add_item(change.container, change.content)


def _surroundings(span: Span) -> tuple[str, str]:
    source = span.source
    before = source.text[source.line_start(span.start) : span.start]
    return before, source.text[span.end : source.line_end(span.end)]


def _replacement(site: Site, entries: dict[str, NewValue]) -> Splice:
    before, after = _surroundings(site.entry)
    writer = writer_for(site.entry, site.syntax)
    if before.strip() or not re.fullmatch(r"\s*,?\s*(#.*|//.*|/\*.*)?", after):
        return site.entry, writer.inline_entries(entries)
    span, lines = site.entry, writer.lines(entries)
    if site.syntax == "yaml" and len(lines) > 1 and after.lstrip().startswith("#"):
        # No bracket closes a YAML block, so the comment would seem to be about its last key.
        holders = (n for n, line in enumerate(lines) if line.endswith(f": {site.value.text}"))
        lines[next(holders, 0)] += after
        span = span._replace(end=span.end + len(after))
    return span, f"\n{indent_at(span)}".join(lines)


def removal(site: Site) -> Splice:
    span, text = site.entry, site.entry.source.text
    before, after = _surroundings(span)
    comma = re.match(r"[ \t]*,?[ \t]*", after)
    assert comma
    end = span.end + comma.end()
    if "," not in comma[0] and (site.syntax == "json" or before.strip()):
        # Removing the last entry also removes the comma before it.
        kept = text[: span.start].rstrip()
        if kept.endswith(","):
            return Span(span.source, len(kept) - 1, span.end), ""
        if kept.endswith("{") and text[end : end + 1] == "}":
            return Span(span.source, len(kept), end), ""
    if not before.strip() and comma.end() == len(after):
        return Span(span.source, span.start - len(before), min(end + 1, len(text))), ""
    return Span(span.source, span.start, end), ""


def _by_lines(splices: list[Splice]) -> list[list[Splice]]:
    """Groups the splices that share a line, so that they are shown as one change."""
    runs: list[list[Splice]] = []
    for splice in splices:
        span, last = splice[0], runs[-1][-1][0] if runs else None
        if last and last.source is span.source and last.end_line == span.line:
            runs[-1].append(splice)
        else:
            runs.append([splice])
    return runs


def _preview(splices: list[Splice], usage: Usage) -> list[str]:
    first, last = splices[0][0], splices[-1][0]
    source = first.source
    start, end = source.line_start(first.start), source.line_end(last.end)
    if end - start > _PREVIEW_LIMIT:
        texts = (usage.sensitivity.replacement(*splice) for splice in splices)
        return [f"+{line}" for text in texts for line in text.split("\n")]
    shown = edited = usage.sensitivity.excerpt(source, start, end)
    for span, text in reversed(splices):
        new = usage.sensitivity.replacement(span, text)
        edited = edited[: span.start - start] + new + edited[span.end - start :]
    old, lines = shown.split("\n"), edited.split("\n")
    while old and lines and old[0] == lines[0]:
        del old[0], lines[0]
    while old and lines and old[-1] == lines[-1]:
        del old[-1], lines[-1]
    return [f"-{line}" for line in old] + [f"+{line}" for line in lines]
