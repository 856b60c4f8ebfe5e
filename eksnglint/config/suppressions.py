"""`# eksnglint: ignore[rule] reason` comments, in any file that a job reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eksnglint.checks.registry import Fault
from eksnglint.model.setting import Place, Site
from eksnglint.model.span import Source, Span
from eksnglint.model.spelling import did_you_mean

_COMMENT = (
    r"(?:#|//|/\*)[ \t]*eksnglint[ \t]*:[ \t]*((?:ignore|disable|skip)[\w-]*)"
    r"[ \t]*(?:\[([^\]\n]*)\])?"
)
_NOT_CODE = re.compile(r"(?:[ \t]*(?:(?:#|//).*|/\*(?s:.*?)\*/[ \t]*)?\n)*")


class Suppression(NamedTuple):
    comment: Span
    rule: str  # Empty when the comment names none.
    covers: Span | None  # None when the comment cannot be understood.

    @property
    def key(self) -> tuple[str, int, str]:
        """Identifies the suppression across all jobs that read its file."""
        return self.comment.source.path, self.comment.start, self.rule


def find(sources: Iterable[Source]) -> list[Suppression]:
    """Returns one suppression for each rule that each comment names."""
    found = []
    for source in sources:
        for match in re.finditer(_COMMENT, source.text) if "eksnglint" in source.text else ():
            comment = Span(source, *match.span())
            rules = re.findall(r"[^\s,\"']+", match[2] or "")
            if match[1] == "ignore-file":
                covers: Span | None = Span(source, 0, len(source.text))
            else:
                covers = _covered(comment) if match[1] == "ignore" and rules else None
            found += [Suppression(comment, rule, covers) for rule in rules or [""]]
    return found


def _covered(comment: Span) -> Span:
    """Returns the span that a comment suppresses, including all lines nested under it.

    It starts at the comment's line, or at the next line of code if the comment is on its own line.
    """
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
        suppression
        for suppression in suppressions
        if suppression.covers
        and suppression.rule in (rule, "")
        and any(
            s.source is suppression.covers.source
            and suppression.covers.start <= s.start <= suppression.covers.end
            for s in spans
        )
    ]


def fault_if_idle(comment: Suppression, names: Sequence[str]) -> tuple[str, Fault]:
    """Returns the rule name and fault to report if a comment suppresses nothing."""
    span = comment.comment
    at = max(span.text.rfind(comment.rule), 0) if comment.rule else 0
    span = span._replace(
        start=span.start + at, end=span.start + at + len(comment.rule or span.text)
    )
    place = Place(comment.rule, (Site(span, None, span, "computed"),), None)
    if comment.covers is None:
        remedy = "write `# eksnglint: ignore[rule] reason`, or ignore-file[rule]"
        return "unknown-suppression", Fault(place, "this comment suppresses nothing", help=remedy)
    if comment.rule and comment.rule not in names:
        message = f"there is no rule {comment.rule!r}{did_you_mean(comment.rule, names)}"
        return "unknown-suppression", Fault(
            place, message, help="`eksnglint rules` lists the names"
        )
    message = f"this suppression is unused: there is no {comment.rule or 'such'} finding here"
    return "unused-suppression", Fault(place, message, help="remove it")
