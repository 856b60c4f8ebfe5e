"""The versioned JSON of `check` and `show`."""

from __future__ import annotations

import json
from typing import Any

from eksnglint.model.finding import CheckResult, Finding, Fix, ShowResult
from eksnglint.report.readiness import plain_readiness

_AS_THEY_ARE = ("rule", "severity", "message", "path", "line", "column", "end_line", "end_column",
    "why", "help", "field", "environments")  # fmt: skip


def _fix(fix: Fix) -> dict[str, Any]:
    return {
        "description": fix.description,
        "replaces_nodes": fix.replaces_nodes,
        "effect": fix.effect,
        "automatic": fix.automatic,
        "held_back": fix.why_not or None,
        "unsafe": bool(fix.unsafe),
        "edits": [] if fix.shows_secret else [edit._asdict() for edit in fix.edits],
    }


def plain_finding(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in _AS_THEY_ARE} | {
        "groups": [group._asdict() for group in finding.groups],
        "related": [step._asdict() for step in finding.related],
        "fix": _fix(finding.fix) if finding.fix else None,
    }


def document(result: CheckResult | ShowResult, **content: Any) -> str:
    notices = {
        name: [n._asdict() for n in getattr(result, name)] for name in ("unchecked", "errors")
    }
    return json.dumps({"version": 1, **content, **notices}, indent=2) + "\n"


def render(result: CheckResult) -> str:
    totals = {
        "groups": result.group_count,
        "suppressed": result.suppressed,
        "baselined": result.baselined,
        "stale_baseline_entries": result.stale_baseline_entries,
        "roots": result.coverage.roots,
    }
    return document(
        result,
        findings=[plain_finding(finding) for finding in result.findings],
        fixed=[plain_finding(finding) for finding in result.fixed],
        affected=[
            {"root": affected.root, **affected.group._asdict(), "effect": affected.effect}
            for affected in result.affected
        ],
        clusters=[plain_readiness(cluster) for cluster in result.clusters],
        summary=totals,
    )
