"""Builds the upgraded text of the roots' files in memory."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from eksnglint.fix.insert import Splice
from eksnglint.fix.rewrite import edited
from eksnglint.model.finding import Edit
from eksnglint.model.span import InputError, Notice, Span
from eksnglint.upgrade import version
from eksnglint.upgrade.edits import Edits
from eksnglint.upgrade.root import Root


class UpgradeEdits:
    def __init__(self, roots: Sequence[Root]) -> None:
        """Raises `InputError` for a call that cannot be edited."""
        self.originals: dict[str, bytes] = {}
        edits: dict[str, list[Edit]] = {}
        for span, text in _in_order(_splices(roots)):
            edit = Edit(span.path, span.line, span.column, span.end_line, span.end_column, text)
            edits.setdefault(span.source.path, []).append(edit)
        for call in (call for root in roots for call in root.calls):
            path = call.span.source.path
            self.originals[path] = call.sightings[0].scope.evaluation.files.contents[path]
        self.contents = {
            path: edited(path, self.originals[path], own) for path, own in edits.items()
        }

    def in_old_code(self, notice: Notice) -> Notice:
        return _carried(notice, self.contents, self.originals)

    def in_new_code(self, notice: Notice) -> Notice:
        return _carried(notice, self.originals, self.contents)


def _splices(roots: Sequence[Root]) -> Iterator[Splice]:
    added: set[tuple[str, str]] = set()
    calls = {id(call): (root, call) for root in roots for call in root.calls}
    for root, call in calls.values():
        folder = os.path.dirname(call.span.source.path)
        module = root.configuration(folder)
        edits = Edits(call, lambda name: (folder, name) in added or bool(module.local(name)))  # noqa: B023
        added.update((folder, name) for name in edits.locals)
        yield from edits.splices
        yield from version.moved(call, call.source) if call.source else ()


def _in_order(splices: Iterator[Splice]) -> list[tuple[Span, str]]:
    """Sorts the splices, and joins insertions at one point and removals that overlap."""
    joined: list[Splice] = []
    for span, text in sorted(splices, key=lambda splice: splice[0].identity):
        last = joined[-1][0] if joined else None
        if last and last.source.path == span.source.path and span.start <= last.end:
            if span.start < last.end and (text or joined[-1][1]):
                raise InputError(span, "two edits would overlap here")
            span, text = last._replace(end=max(last.end, span.end)), joined.pop()[1] + text
        joined.append((span, text))
    return joined


def _carried(notice: Notice, source: dict[str, bytes], target: dict[str, bytes]) -> Notice:
    """Moves a notice from its line in `source` to the matching line in `target`."""
    path = os.path.abspath(notice.path)
    if path not in source or path not in target:
        return notice
    old, new = (
        [b"".join(line.split()) for line in files[path].splitlines()] for files in (source, target)
    )
    for _, start, end, other_start, other_end in SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        if start < notice.line <= end:
            line = min(other_start + notice.line - start, other_end)
            return notice._replace(line=max(line, 1))
    return notice
