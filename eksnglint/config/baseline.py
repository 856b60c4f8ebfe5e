"""The file of findings that a team has accepted for now."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from eksnglint.model.finding import Finding, GroupName
from eksnglint.model.mask import Mask
from eksnglint.model.span import InputError, UsageError, display_path
from eksnglint.workspace.files import decode
from eksnglint.workspace.store import DISK, is_within

VERSION = 2
_DEFAULT = "default"


class Subject(NamedTuple):
    """What a baseline entry is about. It has no line or message, so both may change."""

    path: str  # Relative to the baseline file.
    rule: str
    address: str
    key: str | None
    field: str


class Entry(NamedTuple):
    """One accepted subject in one root and environment. None matches any of them."""

    subject: Subject
    root: str | None  # Relative to the baseline file.
    environment: str | None


def _relative(path: str, folder: str) -> str:
    return path if path[0] == "<" else os.path.relpath(path, folder).replace(os.sep, "/")


def _folder_of(file: str) -> str:
    return os.path.dirname(DISK.real_path(file))


def _subjects_of(finding: Finding, folder: str) -> list[Subject]:
    return [
        Subject(_relative(finding.path, folder), finding.rule, *group, finding.field)
        for group in finding.groups or [GroupName("", None)]
    ]


def _root_of(finding: Finding, folder: str) -> str | None:
    return _relative(finding.seen_in.root, folder) if finding.seen_in.root else None


def _entries_in(listed: dict[str, Any], version: int) -> list[Entry]:
    subject = Subject(*(listed[name] for name in Subject._fields))
    if version == 1:
        return [Entry(subject, None, None)]
    names = listed["environments"]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise TypeError
    return [Entry(subject, listed.get("root"), name) for name in names]


def _read(path: str) -> set[Entry]:
    file = display_path(path)
    try:
        content = json.loads(decode(path, DISK.read_bytes(path)).text)
        if (version := content["version"]) not in (1, VERSION):
            raise UsageError(f"{file}: this eksnglint reads baselines of versions 1 and 2 only")
        return {entry for listed in content["findings"] for entry in _entries_in(listed, version)}
    except InputError as error:
        advice = "" if DISK.exists(path) else f"; create it with --write-baseline {file}"
        raise UsageError(f"{file}: {error}{advice}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{file}:{error.lineno}: invalid JSON: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{file}: this is not a file that --write-baseline wrote") from None


class _File:
    def __init__(self, path: str) -> None:
        self.folder = _folder_of(path)
        self.entries = _read(path)
        self._by_subject: dict[Subject, list[Entry]] = {}
        for entry in self.entries:
            self._by_subject.setdefault(entry.subject, []).append(entry)

    def matches(self, finding: Finding) -> Iterator[list[Entry]]:
        """For each of the finding's groups, the entries that accept it."""
        root, names = _root_of(finding, self.folder), finding.seen_in.environments
        for subject in _subjects_of(finding, self.folder):
            # The first release wrote one entry per key for mistakes that are now one finding.
            fields = (finding.field, *finding.other_fields)
            yield [
                entry
                for field in fields
                for entry in self._by_subject.get(subject._replace(field=field), ())
                if root is None or entry.root in (None, root)
                if not names or entry.environment in (None, *names)
            ]


class Baseline:
    def __init__(self, *files: str, mask: Mask | None = None) -> None:
        self._files = [_File(path) for path in files]
        self._mask = mask

    def _spellings(self, finding: Finding) -> set[Finding]:
        """Returns the finding masked and unmasked, since version 1 stored private names as is."""
        return {finding, self._mask.over(finding)} if self._mask and self._files else {finding}

    def __contains__(self, finding: object) -> bool:
        return isinstance(finding, Finding) and any(
            all(file.matches(spelt)) for file in self._files for spelt in self._spellings(finding)
        )

    def stale(self, findings: Sequence[Finding], checked_folders: Sequence[str]) -> int:
        """Counts the entries that match no finding, in baselines whose whole folder was checked."""
        count = 0
        for file in self._files:
            if any(is_within(file.folder, folder) for folder in checked_folders):
                spellings = (spelt for finding in findings for spelt in self._spellings(finding))
                used = (entries for spelt in spellings for entries in file.matches(spelt))
                count += len(file.entries.difference(*used))
        return count


def render(findings: Iterable[Finding], file: str) -> str:
    """Returns the baseline's text, one sorted line per subject and root, for readable diffs."""
    folder = _folder_of(file)
    environments: dict[tuple[Subject, str | None], set[str]] = {}
    for finding in findings:
        name = next(iter(finding.seen_in.environments), _DEFAULT)
        for subject in _subjects_of(finding, folder):
            environments.setdefault((subject, _root_of(finding, folder)), set()).add(name)
    ordered = sorted(environments, key=lambda key: [part or "" for part in (*key[0], key[1])])
    listed = (
        {**subject._asdict(), "root": root, "environments": sorted(environments[subject, root])}
        for subject, root in ordered
    )
    lines = ",".join(f"\n  {json.dumps(entry)}" for entry in listed)
    return f'{{"version": {VERSION}, "findings": [{lines}\n]}}\n'
