"""`# eksnglint: ignore[rule] reason` comments, in any file that a job reads."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from eksnglint.model.span import Source, Span

_COMMENT = re.compile(r"(?:#|//|/\*)[ \t]*eksnglint[ \t]*:[ \t]*([\w-]*)[ \t]*(?:\[([^\]\n]*)\])?")
_NOT_CODE = re.compile(r"(?:[ \t]*(?:(?:#|//).*|/\*.*\*/[ \t]*)?\n)*")


class Suppression(NamedTuple):
    comment: Span
    rule: str  # Empty when the comment names none.
    covers: Span | None  # None when the comment cannot be understood.


def find(sources: Iterable[Source]) -> list[Suppression]:
    """One for each rule of each comment."""
    found = []
    for source in sources:
        for match in _COMMENT.finditer(source.text) if "eksnglint" in source.text else ():
            comment = Span(source, *match.span())
            rules = re.findall(r"[^\s,\"']+", match[2] or "")
            if match[1] == "ignore-file":
                covers: Span | None = Span(source, 0, len(source.text))
            else:
                covers = _covered(comment) if match[1] == "ignore" and rules else None
            found += [Suppression(comment, rule, covers) for rule in rules or [""]]
    return found


def _covered(comment: Span) -> Span:
    """The comment's line, or if it stands alone the next with code, and all nested under it."""
    source, text = comment.source, comment.source.text
    start = source.line_start(comment.start)
    if not text[start : comment.start].strip():
        skipped = _NOT_CODE.match(text, start)
        start = skipped.end() if skipped else start
    end = source.line_end(start)
    line = text[start:end]
    indent = re.escape(line[: len(line) - len(line.lstrip())])
    # A YAML list may stand at the indent of its key; a TOML table runs to the next header.
    nested = rf"{indent}[ \t].*" + (rf"|{indent}- .*" if not line.lstrip().startswith("-") else "")
    if re.match(r"\s*\[+settings", line):
        nested = rf"{indent}[ \t]*[^\[\s].*=.*"
    following = re.compile(rf"(?:\n(?:{nested}|[ \t]*(?:#.*)?$))*", re.M).match(text, end)
    return Span(source, start, following.end() if following else end)


def matching(
    suppressions: Iterable[Suppression], rule: str, spans: list[Span]
) -> list[Suppression]:
    return [
        one
        for one in suppressions
        if one.covers
        and one.rule in (rule, "")
        and any(
            s.source is one.covers.source and one.covers.start <= s.start <= one.covers.end
            for s in spans
        )
    ]
