"""Asks git about a repository, in ways that run none of its hooks and reach no remote."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

# The file-system monitor is the one setting by which listing files could run a program, and a
# partial clone would fetch the objects that it lacks.
_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}


def start(repository: str, *arguments: str) -> Popen[bytes]:
    from subprocess import DEVNULL, PIPE, Popen

    return Popen(
        [*_COMMAND, *arguments],
        cwd=repository,
        env=os.environ | _OFFLINE,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
    )


def ask(repository: str, *arguments: str) -> str | None:
    """What git prints, or None if it fails or is not installed."""
    from subprocess import TimeoutExpired

    try:
        process = start(repository, *arguments)
    except (OSError, ValueError):
        return None
    with process:
        try:
            output, _ = process.communicate(timeout=30)
        except TimeoutExpired:
            process.kill()
            return None
    return None if process.returncode else os.fsdecode(output)


def commit_of(repository: str, revision: str) -> str | None:
    found = ask(
        repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
    )
    return found.strip() if found else None


def ignored(repository: str) -> frozenset[str]:
    """Returns the ignored paths. Only git knows which matching files are tracked anyway."""
    listed = ask(repository, "ls-files", "-zoi", "--exclude-standard", "--directory") or ""
    return frozenset(
        os.path.normpath(os.path.join(repository, name)) for name in listed.split("\0") if name
    )


def lacking(repository: str, *commits: str) -> frozenset[str]:
    """The objects of these commits that a partial clone has not fetched."""
    listed = ask(repository, "rev-list", "--objects", "--no-walk", "--missing=print", *commits)
    return frozenset(line[1:] for line in (listed or "").splitlines() if line.startswith("?"))
