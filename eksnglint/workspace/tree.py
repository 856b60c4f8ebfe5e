"""Lists the files of a tree, less what git ignores and what tools download."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Container
from contextlib import suppress

from eksnglint.model.span import Notice, display_path

_SKIPPED = frozenset({".git", ".terraform", ".terragrunt-cache", "node_modules"})


def repository_of(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _ignored_by_git(repository: str) -> frozenset[str]:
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


class Listing:
    def __init__(
        self, top: str, boundary: str, is_excluded: Callable[[str], bool], named: Collection[str]
    ) -> None:
        """Files that are `named` are listed even if git ignores them."""
        self.top = top
        self.names: dict[str, list[str]] = {}  # Of files, by folder.
        self.unreadable: list[Notice] = []
        ignored = _ignored_by_git(boundary) if repository_of(boundary) else frozenset()
        ignored -= {step for file in named for step in self.ancestors(file)}

        def kept(folder: str, names: list[str]) -> list[str]:
            paths = {name: os.path.join(folder, name) for name in sorted(set(names) - _SKIPPED)}
            return [
                name for name, path in paths.items() if not (path in ignored or is_excluded(path))
            ]

        # Links to folders are not followed, so loops cannot arise.
        for folder, subfolders, files in os.walk(top, onerror=self._report):
            subfolders[:] = kept(folder, subfolders)
            self.names[folder] = kept(folder, files)

    def _report(self, error: OSError) -> None:
        message = f"cannot be read: {error.strerror}"
        self.unreadable.append(Notice(display_path(error.filename), 1, message))

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [
            os.path.join(folder, name)
            for folder, names in self.names.items()
            for name in names
            if name.endswith(suffixes)
        ]

    def ancestors(self, path: str) -> list[str]:
        """The path itself, then each folder above it in this tree."""
        found = [path]
        while found[-1] not in (self.top, parent := os.path.dirname(found[-1])):
            found.append(parent)
        return found

    def nearest(self, path: str, folders: Container[str]) -> str | None:
        return next((folder for folder in self.ancestors(path) if folder in folders), None)
