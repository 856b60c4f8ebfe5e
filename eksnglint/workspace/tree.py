"""Lists the files of a tree, less what git ignores and what tools download."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from eksnglint.model.span import Notice, display_path

_SKIPPED = frozenset({".git", ".terraform", ".terragrunt-cache", "node_modules"})


def repository_of(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def ignored_by_git(repository: str) -> frozenset[str]:
    """Git itself answers, as only it knows which matching files are tracked all the same."""
    import subprocess

    # The file-system monitor is the one setting by which listing files could run a program.
    command = [
        "git",
        "-c",
        "core.fsmonitor=false",
        "ls-files",
        "-zoi",
        "--exclude-standard",
        "--directory",
    ]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            command, cwd=repository, capture_output=True, stdin=subprocess.DEVNULL, timeout=30
        )
        names = os.fsdecode(done.stdout).split("\0")
        return frozenset(os.path.normpath(os.path.join(repository, name)) for name in names if name)
    return frozenset()


def walk(
    top: str, is_skipped: Callable[[str], bool], unreadable: list[Notice]
) -> dict[str, list[str]]:
    """File names by folder. Links to folders are not followed, so loops cannot arise."""
    found: dict[str, list[str]] = {}

    def report(error: OSError) -> None:
        unreadable.append(
            Notice(display_path(error.filename), 1, f"cannot be read: {error.strerror}")
        )

    for folder, subfolders, names in os.walk(top, onerror=report):
        prefix = os.path.join(folder, "")
        subfolders[:] = [
            n for n in sorted(subfolders) if n not in _SKIPPED and not is_skipped(prefix + n)
        ]
        found[folder] = [name for name in sorted(names) if not is_skipped(prefix + name)]
    return found
