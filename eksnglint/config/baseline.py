"""The file of findings that a team has accepted for now."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eksnglint.model.finding import Finding, GroupName
from eksnglint.model.span import InputError, UsageError, display_path
from eksnglint.workspace.files import decode
from eksnglint.workspace.store import DISK, is_within

VERSION = 1


class Entry(NamedTuple):
    """It has no line and no message, so it outlives both."""

    path: str  # Relative to the baseline file.
    rule: str
    address: str
    key: str | None
    field: str


def _entries_of(finding: Finding, file: str) -> list[Entry]:
    folder = os.path.dirname(DISK.real_path(file))
    path = (
        os.path.relpath(finding.path, folder).replace(os.sep, "/")
        if finding.path[0] != "<"
        else finding.path
    )
    return [
        Entry(path, finding.rule, *group, finding.field)
        for group in finding.groups or [GroupName("", None)]
    ]


def _spellings(entry: Entry, finding: Finding) -> list[Entry]:
    """The first release had an entry for each key of a mistake that is now one finding."""
    return [entry, *(entry._replace(field=field) for field in finding.other_fields)]


def _read(path: str) -> set[Entry]:
    file = display_path(path)
    try:
        content = json.loads(decode(path, DISK.read_bytes(path)).text)
        if content["version"] != VERSION:
            raise UsageError(f"{file}: this eksnglint reads baselines of version {VERSION} only")
        return {Entry(*(entry[name] for name in Entry._fields)) for entry in content["findings"]}
    except InputError as error:
        advice = "" if DISK.exists(path) else f"; make it with --write-baseline {file}"
        raise UsageError(f"{file}: {error}{advice}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{file}:{error.lineno}: invalid JSON: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{file}: this is not a file that --write-baseline wrote") from None


class Baseline:
    def __init__(self, *files: str) -> None:
        self._entries = {file: _read(file) for file in files}

    def __contains__(self, finding: object) -> bool:
        return isinstance(finding, Finding) and any(
            not any(held.isdisjoint(_spellings(one, finding)) for one in _entries_of(finding, file))
            for file, held in self._entries.items()
        )

    def stale(self, findings: Sequence[Finding], checked_folders: Sequence[str]) -> int:
        """How many entries match no finding, in the files whose whole folder was checked."""
        return sum(
            len(
                held.difference(
                    *(
                        _spellings(one, finding)
                        for finding in findings
                        for one in _entries_of(finding, file)
                    )
                )
            )
            for file, held in self._entries.items()
            if any(is_within(DISK.real_path(file), folder) for folder in checked_folders)
        )


def render(findings: Iterable[Finding], file: str) -> str:
    """One entry a line, sorted, so that version control shows each change plainly."""
    entries = {entry for finding in findings for entry in _entries_of(finding, file)}
    ordered = sorted(entries, key=lambda entry: entry._replace(key=entry.key or ""))
    lines = ",".join(f"\n  {json.dumps(entry._asdict())}" for entry in ordered)
    return f'{{"version": {VERSION}, "findings": [{lines}\n]}}\n'
