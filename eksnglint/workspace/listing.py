"""Lists the files of a tree, less what git ignores and what tools download."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Container
from functools import cached_property

from eksnglint.model.span import InputError, Notice
from eksnglint.workspace.names import CHART
from eksnglint.workspace.store import Store

_SKIPPED = frozenset({".git", ".terraform", ".terragrunt-cache", "node_modules"})


class Listing:
    def __init__(
        self,
        store: Store,
        top: str,
        boundary: str,
        is_excluded: Callable[[str], bool],
        named: Collection[str],
    ) -> None:
        """Files that are `named` are listed even if git ignores them."""
        self.top = top
        self.names: dict[str, list[str]] = {}  # File names, by folder.
        self.links: list[str] = []  # Includes skipped links, as a job may follow them.
        self.unreadable: list[Notice] = []
        self.ignored = store.ignored(boundary) if store.repository_of(boundary) else frozenset()
        ignored = self.ignored - {step for file in named for step in self.ancestors(file)}
        pending = [top]
        while pending:
            folder = pending.pop()
            try:
                entries = sorted(store.entries(folder))
            except InputError as error:
                self.unreadable.append(error.notice)
                continue
            paths = [(entry, os.path.join(folder, entry.name)) for entry in entries]
            self.links += [path for entry, path in paths if entry.is_link]
            kept = [
                (entry, path)
                for entry, path in paths
                if not (entry.name in _SKIPPED or path in ignored or is_excluded(path))
            ]
            self.names[folder] = [entry.name for entry, _ in kept if not entry.is_folder]
            # Links to folders are not followed, so loops cannot arise.
            pending += [path for entry, path in kept[::-1] if entry.is_folder and not entry.is_link]

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [
            os.path.join(folder, name)
            for folder, names in self.names.items()
            for name in names
            if name.endswith(suffixes)
        ]

    @cached_property
    def charts(self) -> set[str]:
        return {folder for folder, held in self.names.items() if CHART in held}

    def ancestors(self, path: str) -> list[str]:
        """The path itself, then each folder above it in this tree."""
        found = [path]
        while found[-1] not in (self.top, parent := os.path.dirname(found[-1])):
            found.append(parent)
        return found

    def nearest(self, path: str, folders: Container[str]) -> str | None:
        return next((folder for folder in self.ancestors(path) if folder in folders), None)
