"""The terminal report: what was asked, what the node gets, why, and the edit."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from eksnglint.model.finding import CheckResult, Finding, Fix, rank
from eksnglint.report import readiness
from eksnglint.report.wording import (
    STYLES,
    Line,
    count,
    effect_words,
    environments_of,
    fix_summary,
    groups_of,
    one_line,
    plain,
    printable,
    summary,
    wrapped,
)

_EXCERPT_WIDTH = 160
_PREVIEW_LINES = 24


def _width(text: str) -> int:
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text
    )


def _excerpt(finding: Finding, margin: str) -> list[Line]:
    start = finding.column - 1
    if start >= len(finding.excerpt):
        return []
    # A very long line, such as minified JSON, is cut down to the part that matters.
    left = max(start - 40, 0) if len(finding.excerpt) > _EXCERPT_WIDTH else 0
    line = finding.excerpt[left : left + _EXCERPT_WIDTH]
    parts = (line[: start - left], line[start - left : finding.end_column - 1 - left], line)
    before, marked, whole = (printable(part.replace("\t", "    ")) for part in parts)
    carets = " " * _width(before) + "^" * max(_width(marked), 1)
    return [
        [(f"{margin} |", "blue")],
        [(f"{finding.line:>{len(margin)}} | ", "blue"), (whole, "")],
        [(f"{margin} | ", "blue"), (carets, STYLES[finding.severity])],
    ]


def _subject(finding: Finding) -> str:
    """Describes the affected groups, the context, and the first step that the value takes."""
    subject = groups_of(finding) + (f" ({finding.context})" if finding.context else "")
    hops = [step for step in finding.related if step.message.startswith("through")]
    way = [f"{step.message} at {step.path}:{step.line}" for step in hops[:1]]
    further = f" and {count(len(hops) - 1, 'more step')}" if len(hops) > 1 else ""
    return ", ".join(filter(None, [subject, *way])) + further


def _remedy(finding: Finding, margin: str) -> list[Line]:
    fix, lines = finding.fix, list[Line]()
    is_shown = fix is not None and bool(fix.edits)
    if finding.help and not (fix and is_shown and fix.description == finding.help):
        lines.append([(f"{margin}help: ", "bold green"), (finding.help, "")])
    if fix and is_shown:
        elsewhere = {edit.path for edit in fix.edits} - {finding.path}
        where = f", in {', '.join(sorted(elsewhere))}" if elsewhere else ""
        caution = f" ({effect_words(fix)})" if fix.replaces_nodes else ""
        lines.append([(f"{margin}fix: ", "bold green"), (fix.description + where + caution, "")])
    if fix and fix.why_not:
        lines.append([(f"{margin}not fixed automatically: ", "bold yellow"), (fix.why_not, "")])
    return lines


def _preview(fix: Fix, margin: str) -> Iterator[Line]:
    for row in fix.preview[:_PREVIEW_LINES]:
        text = row[1 : _EXCERPT_WIDTH + 1].replace("\t", "    ")
        yield [(f"{margin} {row[0]} {text}", "green" if row[0] == "+" else "red")]


def finding_lines(finding: Finding, width: int | None = None) -> list[Line]:
    margin = " " * max(len(str(finding.line)), 2)
    label = f"{finding.severity}[{finding.rule}]"
    heading = [(f"{label}: ", STYLES[finding.severity]), (finding.message, "bold")]
    notes = [_subject(finding), finding.why]
    notes += [f"Environments: {environments_of(finding)}"] if finding.environments else []
    prose: list[Line] = [[(f"{margin} = ", "blue"), (note, "")] for note in notes if note]
    return [
        *wrapped([heading], width, margin),
        [(f"{margin}--> ", "blue"), (f"{finding.path}:{finding.line}:{finding.column}", "")],
        *_excerpt(finding, margin),
        *wrapped([*prose, *_remedy(finding, margin)], width, f"{margin}   "),
        *(_preview(finding.fix, margin) if finding.fix else ()),
        [],
    ]


def _in_short(before: Finding, finding: Finding, width: int | None) -> list[Line]:
    """Formats a later finding of the same rule, leaving out help that repeats the previous one."""
    place = f"{finding.path}:{finding.line}:{finding.column}"
    lines: list[Line] = [[("  --> ", "blue"), (f"{place}: {one_line(finding)}", "")]]
    if finding.help and finding.help != before.help:
        lines.append([("      help: ", "bold green"), (finding.help, "")])
    if finding.fix and finding.fix.why_not:
        lines.append(
            [("      not fixed automatically: ", "bold yellow"), (finding.fix.why_not, "")]
        )
    return wrapped(lines, width, " " * 8)


def by_rule(findings: Sequence[Finding], width: int | None = None) -> list[Line]:
    """Formats findings by rule, worst first. Only each rule's first finding is shown in full."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -rank(finding.severity)):
        alike.setdefault((finding.severity, finding.rule), []).append(finding)
    lines: list[Line] = []
    for (severity, rule), places in alike.items():
        lines += finding_lines(places[0], width)
        if len(places) > 1:
            again = f" at {count(len(places) - 1, 'more place')}:"
            lines.append([(f"{severity}[{rule}]", STYLES[severity]), (again, "bold")])
            lines += [row for pair in pairwise(places) for row in _in_short(*pair, width)]
            lines.append([])
    return lines


def _fix_hint(result: CheckResult) -> list[Line]:
    """Suggests `--fix`. It says "try", because a plain check does not verify the fixes."""
    fixes = [finding.fix for finding in result.findings if finding.fix]
    safe = sum(fix.automatic for fix in fixes)
    unsafe = sum(bool(fix.unsafe and not fix.held_back) for fix in fixes)
    if safe:
        more = f", and {unsafe} more with --unsafe-fixes" if unsafe else ""
        offer = f"--fix will try to fix {count(safe, 'finding')}{more}"
    elif unsafe:
        offer = f"--fix --unsafe-fixes will try to fix {count(unsafe, 'finding')}"
    else:
        return []
    return [[(f"{offer}. Use --diff instead to preview the patch.", "")]]


def closing_lines(result: CheckResult, width: int | None = None) -> list[Line]:
    done: list[Line] = [[(text, "")] for text in fix_summary(result, is_written=True)]
    closing: list[Line] = [[(summary(result), "bold")], *_fix_hint(result)]
    lines = [*wrapped(done, width, " " * 6), *wrapped(closing, width)]
    if result.clusters:
        lines += [[], *wrapped(readiness.lines(result.clusters), width, " " * 4)]
    return lines


def render(result: CheckResult) -> str:
    return plain([*by_rule(result.findings), *closing_lines(result)])
