"""One place and one rule make one finding, however many groups, roots and environments reach it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from eksnglint.model.finding import Edit, Finding, Fix, rank
from eksnglint.model.span import Notice

# The address that a notice about a declaration starts with, and the rest.
_SUBJECT = r'(?s)(\w+[./\[](?:"[^"]*"|[^\s":,])*(?:, group "[^"]*")?)(?: and \d+ more)?(: .*)'


def identity(finding: Finding) -> tuple[str, int, int, str]:
    return finding.path, finding.line, finding.column, finding.rule


def merge(findings: Iterable[Finding]) -> list[Finding]:
    alike: dict[tuple[str, int, int, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault(identity(finding), []).append(finding)
    return list(_with_shared_refusals([_one(alike[key]) for key in sorted(alike)]))


def merge_notices(notices: Iterable[Notice]) -> list[Notice]:
    """Merges the notices that have the same cause at the same place."""
    alike: dict[tuple[str, int, str], list[tuple[str, Notice]]] = {}
    for notice in sorted(set(notices)):
        parts = re.fullmatch(_SUBJECT, notice.message)
        subject, cause = parts.groups() if parts else ("", notice.message)
        alike.setdefault((notice.path, notice.line, cause), []).append((subject, notice))
    return [
        Notice(path, line, f"{members[0][0]} and others{cause}") if members[1:] else members[0][1]
        for (path, line, cause), members in alike.items()
    ]


def _with_shared_refusals(findings: list[Finding]) -> Iterator[Finding]:
    """Holds back a fix that another environment refuses for the same line.

    Each environment may set the value in a different place, while the line to edit is shared.
    """
    refused = {
        (
            finding.rule,
            finding.groups,
            step.path,
            step.line,
        ): f"in {finding.environments[0]}, {fix.held_back}"
        for finding in findings
        if (fix := finding.fix) and fix.held_back and not fix.is_needless and finding.environments
        for step in finding.related
    }
    for finding in findings:
        edits = finding.fix.edits if finding.fix and not finding.fix.held_back else ()
        reasons = (
            refused.get((finding.rule, finding.groups, edit.path, edit.line)) for edit in edits
        )
        reason = next(filter(None, reasons), "")
        yield (
            finding._replace(fix=finding.fix.restricted(reason))
            if finding.fix and reason
            else finding
        )


def _one(findings: list[Finding]) -> Finding:
    worst = max(findings, key=lambda finding: rank(finding.severity))
    return worst._replace(
        groups=tuple(dict.fromkeys(group for finding in findings for group in finding.groups)),
        related=tuple(
            dict.fromkeys(step for finding in (worst, *findings) for step in finding.related)
        ),
        environments=tuple(
            dict.fromkeys(name for finding in findings for name in finding.environments)
        ),
        context=worst.context
        if all(finding.context == worst.context for finding in findings)
        else "",
        fix=_joint_fix(worst.fix, findings),
    )


def overlap(edits: Iterable[Edit]) -> bool:
    """Whether any edits overlap. Two insertions at one point do, as both would add the same key."""
    return any(
        first.path == second.path
        and (
            (first.end_line, first.end_column) > (second.line, second.column)
            or first[:3] == second[:3]
        )
        for first, second in pairwise(sorted(edits))
    )


def _joint_fix(preferred: Fix | None, findings: list[Finding]) -> Fix | None:
    present = [finding.fix for finding in findings if finding.fix]
    if not present:
        return None
    first = preferred or present[0]
    edits = tuple(sorted({edit for fix in present for edit in fix.edits}))
    held_back = next((fix.held_back for fix in (first, *present) if fix.held_back), "")
    if held_back and not first.held_back:
        holder = next(finding for finding in findings if finding.fix and finding.fix.held_back)
        held_back = (
            f"in {holder.environments[0]}, {held_back}" if holder.environments else held_back
        )
    if overlap(edits):
        reason = "the groups or environments that share this code need different edits"
        return first.restricted(held_back or reason)
    if len(present) < len(findings):
        held_back = held_back or "the fix is not right for every group that uses this code"
    unsafe = next((fix.unsafe for fix in present if fix.unsafe), "")
    return first.restricted(held_back, unsafe)._replace(
        edits=edits,
        besides=tuple(dict.fromkeys(what for fix in present for what in fix.besides)),
        effect=first.effect if all(fix.effect == first.effect for fix in present) else "unknown",
        changed_keys=tuple(sorted({key for fix in present for key in fix.changed_keys})),
        replaces_nodes=any(fix.replaces_nodes for fix in present),
        shows_secret=any(fix.shows_secret for fix in present),
    )
