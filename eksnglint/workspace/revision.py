"""A git revision as a `Store`, read from git's objects with no checkout, hook or filter."""

from __future__ import annotations

import os
import weakref
from contextlib import suppress
from functools import cached_property, lru_cache
from subprocess import Popen
from typing import Any, NamedTuple

from eksnglint.model import limits
from eksnglint.model.span import InputError
from eksnglint.workspace import git
from eksnglint.workspace.store import Entry, Store, is_within

_LINK, _FOLDER, _SUBMODULE = "120000", "040000", "160000"
_MOST_LINKS = 40


class GitObject(NamedTuple):
    mode: str
    name: str  # Its hash.

    @classmethod
    def folder(cls) -> GitObject:
        return cls(_FOLDER, "")


@lru_cache(maxsize=8)  # Many roots of a repository call its modules at one ref.
def _folders_of(repository: str, commit: str, mount: str) -> dict[str, dict[str, GitObject]]:
    listed = git.ask(repository, "ls-tree", "-rtz", "--full-tree", commit)
    if listed is None:
        raise InputError(repository, f"git cannot list the files of {commit}")
    folders: dict[str, dict[str, GitObject]] = {mount: {}}
    for line in listed.split("\0")[:-1]:
        details, _, relative = line.partition("\t")
        mode, _, name = details.split()
        path = os.path.join(mount, relative.replace("/", os.sep))
        folder, base = os.path.split(path)
        folders.setdefault(folder, {})[base] = GitObject(mode, name)
        if mode == _FOLDER:
            folders.setdefault(path, {})
    return folders


class Revision(Store):
    """A commit's tree, mounted at the folder `mount`. Other paths are read from `beneath`.

    So is everything under the paths in `kept`: files that git does not track, such as ignored
    variable files, are the same on both sides of a comparison.
    """

    def __init__(
        self,
        repository: str,
        commit: str,
        mount: str,
        beneath: Store,
        kept: frozenset[str] = frozenset(),
    ) -> None:
        self._repository, self._commit, self._mount = repository, commit, mount
        self._beneath, self._kept = beneath, kept | {os.path.join(mount, ".git")}
        self._readers: dict[int, Popen[bytes]] = {}  # By process, as a fork must not share one.

    def __reduce__(self) -> tuple[Any, ...]:
        return Revision, (self._repository, self._commit, self._mount, self._beneath, self._kept)

    @cached_property
    def _folders(self) -> dict[str, dict[str, GitObject]]:
        return _folders_of(self._repository, self._commit, self._mount)

    def _object(self, path: str) -> GitObject | None:
        folder, name = os.path.split(path)
        return self._folders.get(folder, {}).get(name)

    def _is_ours(self, path: str) -> bool:
        if not is_within(path, self._mount):
            return False
        if path in self._folders or ((found := self._object(path)) and found.mode != _SUBMODULE):
            return True
        while path != self._mount:
            # This commit does not contain a submodule's files, so its checkout is read instead.
            if path in self._kept or ((found := self._object(path)) and found.mode == _SUBMODULE):
                return False
            path = os.path.dirname(path)
        return True

    def _content(self, path: str, found: GitObject) -> bytes:
        if (reader := self._readers.get(os.getpid())) is None:
            reader = self._readers[os.getpid()] = git.start(self._repository, "cat-file", "--batch")
            weakref.finalize(self, _stop, reader)
        assert reader.stdin and reader.stdout
        with suppress(OSError):
            reader.stdin.write(f"{found.name}\n".encode())
            reader.stdin.flush()
            if len(header := reader.stdout.readline().split()) == 3:
                return reader.stdout.read(int(header[2]) + 1)[:-1]
        del self._readers[os.getpid()]
        raise InputError(
            path, f"cannot be read: this clone lacks its content at {self._commit[:12]}"
        )

    def real_path(self, path: str) -> str:
        absolute = os.path.join(os.getcwd(), path)
        if not is_within(absolute, self._mount):
            return self._beneath.real_path(path)
        done, links = self._mount, 0
        pending = absolute[len(self._mount) :].split(os.sep)[::-1]
        while pending:
            done = os.path.normpath(os.path.join(done, pending.pop()))
            found = self._object(done)
            if found and found.mode == _LINK and (links := links + 1) <= _MOST_LINKS:
                target = os.fsdecode(self._content(done, found))
                done = os.sep if os.path.isabs(target) else os.path.dirname(done)
                pending += target.split("/")[::-1]
        return done if self._is_ours(done) else self._beneath.real_path(done)

    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if not self._is_ours(real := self.real_path(path)):
            return self._beneath.read_bytes(real, limit)
        if (found := self._object(real)) is None or found.mode in (_FOLDER, _LINK):
            raise InputError(path, f"cannot be read: there is no such file at {self._commit[:12]}")
        return self._content(path, found)[: limit + 1]

    def entries(self, folder: str) -> list[Entry]:
        if not self._is_ours(real := self.real_path(folder)):
            return self._beneath.entries(real)
        if real not in self._folders:
            raise InputError(
                folder, f"cannot be read: there is no such folder at {self._commit[:12]}"
            )
        return self._own_entries(real) + [
            entry
            for entry in self._beneath.readable_entries(real)
            if entry.name not in self._folders[real]
            and os.path.join(real, entry.name) in self._kept
        ]

    def _own_entries(self, folder: str) -> list[Entry]:
        return [
            Entry(name, self.is_folder(os.path.join(folder, name)), True)
            if found.mode == _LINK
            else Entry(name, found.mode in (_FOLDER, _SUBMODULE))
            for name, found in self._folders[folder].items()
        ]

    def is_file(self, path: str) -> bool:
        if not self._is_ours(real := self.real_path(path)):
            return self._beneath.is_file(real)
        return (found := self._object(real)) is not None and found.mode not in (_FOLDER, _LINK)

    def is_folder(self, path: str) -> bool:
        real = self.real_path(path)
        return real in self._folders if self._is_ours(real) else self._beneath.is_folder(real)

    def exists(self, path: str) -> bool:
        if not self._is_ours(real := self.real_path(path)):
            return self._beneath.exists(real)
        return real in self._folders or bool(self._object(real) or self._object(path))

    def ignored(self, repository: str) -> frozenset[str]:
        if repository != self._mount:
            return self._beneath.ignored(repository)
        return frozenset(path for path in self._kept if not self._is_ours(path))


def _stop(reader: Popen[bytes]) -> None:
    # Closing its input would not end it while a forked worker holds the same pipe.
    reader.kill()
    with suppress(OSError), reader:
        pass
