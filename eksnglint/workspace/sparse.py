"""The files that git does not watch in the working tree, and those that it leaves out of it."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any, NamedTuple

from eksnglint.model.span import UsageError
from eksnglint.workspace import git
from eksnglint.workspace.revision import GitObject, Revision
from eksnglint.workspace.store import Entry, Store


class Unwatched(NamedTuple):
    """The files marked skip-worktree or assume-unchanged, by absolute path."""

    may_be_edited: frozenset[str]  # Git reports no edit to them, not even a deletion.
    left_out: dict[str, GitObject]  # Omitted by a sparse checkout, but in git's objects.
    lacking: frozenset[str]  # Left out too, and a partial clone has not fetched them.


def unwatched(store: Store, repository: str) -> Unwatched:
    if (listed := git.ask(repository, "ls-files", "-zsv")) is None:
        raise UsageError("git cannot list the files of the working tree; `git status` says why")
    marked: set[str] = set()
    absent: dict[str, GitObject] = {}
    for line in listed.split("\0")[:-1]:
        # S is skip-worktree, and a tag in lower case is assume-unchanged.
        if line[0] != "S" and not line[0].islower():
            continue
        details, _, relative = line.partition("\t")
        tag, mode, name, _ = details.split()
        marked.add(path := os.path.normpath(os.path.join(repository, relative)))
        if tag in "Ss" and not store.exists(path):
            absent[path] = GitObject(mode, name)
    if not absent or git.ask(repository, "config", "--bool", "core.sparseCheckout") != "true\n":
        return Unwatched(frozenset(marked), {}, frozenset())
    unfetched = git.lacking(repository, "HEAD")
    left_out = {path: found for path, found in absent.items() if found.name not in unfetched}
    return Unwatched(
        frozenset(marked - absent.keys()), left_out, frozenset(absent.keys() - left_out.keys())
    )


class WholeCheckout(Revision):
    """A sparse checkout, with the files that it leaves out as git's index has them."""

    def __init__(self, repository: str, beneath: Store, left_out: dict[str, GitObject]) -> None:
        super().__init__(repository, "HEAD", repository, beneath)
        self._left_out = left_out

    def __reduce__(self) -> tuple[Any, ...]:
        return WholeCheckout, (self._repository, self._beneath, self._left_out)

    @cached_property
    def _folders(self) -> dict[str, dict[str, GitObject]]:
        folders: dict[str, dict[str, GitObject]] = {}
        for path, found in self._left_out.items():
            while path != self._mount:
                path, name = os.path.split(path)
                folders.setdefault(path, {})[name] = found
                found = GitObject.folder()
        return folders

    def _is_ours(self, path: str) -> bool:
        return self._object(path) is not None and not self._beneath.exists(path)

    def entries(self, folder: str) -> list[Entry]:
        if (real := self.real_path(folder)) not in self._folders:
            return self._beneath.entries(real)
        entries = [*self._own_entries(real), *self._beneath.readable_entries(real)]
        return list({entry.name: entry for entry in entries}.values())

    def ignored(self, repository: str) -> frozenset[str]:
        return self._beneath.ignored(repository)
