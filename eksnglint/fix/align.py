"""Lines up `=` and trailing comments around an edit, as `terraform fmt` would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.hcl.scanner import mask_file
from eksnglint.model.span import Source

_EQUALS = re.compile(r"(?<![=!<>])=(?![=>])")


class _Cell(NamedTuple):
    """The blanks before something that `fmt` aligns."""

    line_start: int
    gap_start: int
    gap_end: int


def _runs(text: str, comments: bool) -> Iterator[list[_Cell]]:
    """Yields each run of cells, on neighbouring lines, that line up with each other."""
    masked = mask_file(Source("", text))[0]
    # A string is masked as underscores, so a line break inside a heredoc does not end its line.
    breaks = [match.start() for match in re.finditer("\n", text) if masked[match.start()] != "_"]
    run: list[_Cell] = []
    for start, end in zip([0, *(at + 1 for at in breaks)], [*breaks, len(text)], strict=True):
        code, at, stands_alone = masked[start:end].rstrip(), None, False
        if comments:
            rest = text[start + len(code) : end].lstrip()
            at = end - len(rest) if code and rest.startswith(("#", "//")) else None
        elif equals := _EQUALS.search(code):
            at, value = start + equals.start(), code[equals.end() :]
            stands_alone = sum(map(value.count, "([{")) != sum(map(value.count, ")]}"))
        cells = [] if at is None else [_Cell(start, start + len(text[start:at].rstrip()), at)]
        if cells and not stands_alone:
            run += cells
        else:
            yield from filter(None, (run, cells))
            run = []
    yield from filter(None, [run])


def _respacings(run: list[_Cell]) -> list[tuple[int, int, str]]:
    width = max(cell.gap_start - cell.line_start for cell in run) + 1
    wanted = [(cell, width - (cell.gap_start - cell.line_start)) for cell in run]
    return [
        (c.gap_start, c.gap_end, " " * gap) for c, gap in wanted if c.gap_end - c.gap_start != gap
    ]


def realign(old: str, new: str, comments: bool) -> list[tuple[int, int, str]]:
    """Returns edits that align `=`, or comments, in `new`, but only if `old` was aligned."""
    if any(map(_respacings, _runs(old, comments))):
        return []
    return [edit for run in _runs(new, comments) for edit in _respacings(run)]
