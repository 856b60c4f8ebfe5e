"""GitLab Code Quality."""

import json

from eksnglint.model.finding import CheckResult
from eksnglint.report.identity import fingerprints, repository_path
from eksnglint.report.wording import one_line, printable

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(result: CheckResult) -> str:
    issues = [
        {
            "description": printable(f"{finding.rule}: {one_line(finding)}"),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": repository_path(finding.path), "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in zip(result.findings, fingerprints(result.findings), strict=True)
    ]
    return json.dumps(issues, indent=2) + "\n"
