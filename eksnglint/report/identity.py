"""Paths and fingerprints for services that track findings from one commit to the next."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Sequence

from eksnglint.model.finding import Finding
from eksnglint.workspace.store import DISK


def repository_path(path: str) -> str:
    """Returns the path relative to the repository's top, wherever the linter was started."""
    top = DISK.repository_of(os.getcwd())
    return os.path.relpath(path, top).replace(os.sep, "/") if top and path[0] != "<" else path


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    seen: Counter[str] = Counter()
    found = []
    for finding in findings:
        key = ascii(
            (
                finding.rule,
                repository_path(finding.path),
                finding.field,
                sorted(map(str, finding.groups)),
            )
        )
        seen[key] += 1
        found.append(hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32])
    return found
