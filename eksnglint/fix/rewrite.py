"""Applies edits to a file's bytes, keeping its line ends and byte order mark."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable

from eksnglint.fix.align import realign
from eksnglint.model.finding import Edit
from eksnglint.workspace.files import decode, errors_of
from eksnglint.workspace.names import HCL_SUFFIXES


def edited(path: str, content: bytes, edits: Iterable[Edit]) -> bytes:
    source = decode(path, content)
    starts = source.line_starts
    splices = [
        (starts[e.line - 1] + e.column - 1, starts[e.end_line - 1] + e.end_column - 1, e.text)
        for e in edits
    ]
    raw = _splice(content.decode("utf-8-sig", errors_of(path)), splices)
    for comments in (False, True) if path.endswith(HCL_SUFFIXES) else ():
        raw = _splice(raw, realign(source.text, raw.replace("\r\n", "\n"), comments))
    return raw.encode(
        "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8", errors_of(path)
    )


def _splice(raw: str, splices: list[tuple[int, int, str]]) -> str:
    """Applies splices whose offsets count CRLF as one character.

    New lines get the same ending as the line that they join.
    """
    returns = [match.start() - count for count, match in enumerate(re.finditer("\r\n", raw))]
    parts, done = [], 0
    for start, end, text in sorted(splices):
        start, end = (offset + bisect_left(returns, offset) for offset in (start, end))
        line_end = raw.find("\n", start)
        is_crlf = raw[line_end - 1] == "\r" if line_end > 0 else bool(returns)
        parts += [raw[done:start], text.replace("\n", "\r\n") if is_crlf else text]
        done = end
    return "".join([*parts, raw[done:]])
