"""Markdown, for a job summary or a pull-request comment."""

import re

from eksnglint.model.finding import CheckResult, Finding, Readiness, rank
from eksnglint.report import readiness
from eksnglint.report.wording import one_line, printable, summary

# GitHub takes comments of up to 65,536 characters.
_LIMIT = 60_000
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "&#64;&#8203;"}


def escape(text: str) -> str:
    """Escapes text so that it cannot become markup, HTML, a link or a mention."""
    special = r"[\\`*\[\]|~#$!<>&@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)"
    return re.sub(special, lambda found: _ENTITIES.get(found[0], "\\" + found[0]), printable(text))


def _row(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}"
    cells = [finding.severity, finding.rule, place, one_line(finding), finding.help]
    return f"| {' | '.join(map(escape, cells))} |"


def _cluster_row(cluster: Readiness) -> str:
    reasons = "; ".join(readiness.reasons(cluster))
    cells = [readiness.name_of(cluster), readiness.verdict(cluster), reasons]
    return f"| {' | '.join(map(escape, cells))} |"


def render(result: CheckResult) -> str:
    return within_limit(["## eksnglint", "", summary(result), *details(result)])


def details(result: CheckResult) -> list[str]:
    lines = []
    if result.clusters:
        lines += ["", "| Cluster | Kubernetes upgrade | Why |", "|---|---|---|"]
        lines += map(_cluster_row, result.clusters)
    if result.findings:
        lines += ["", "| Severity | Rule | Place | Finding | What to do |", "|---|---|---|---|---|"]
        lines += map(_row, sorted(result.findings, key=lambda finding: -rank(finding.severity)))
    for title, notices in (("Could not be read", result.errors), ("Not checked", result.unchecked)):
        if notices:
            lines += ["", f"### {title}", ""]
            lines += [f"- {escape(f'{path}:{line}: {message}')}" for path, line, message in notices]
    return lines


def within_limit(lines: list[str]) -> str:
    text = "\n".join(lines) + "\n"
    if len(text) > _LIMIT:
        return (
            text[: text.rfind("\n", 0, _LIMIT)]
            + "\n\nThe rest is left out; run eksnglint for all.\n"
        )
    return text
