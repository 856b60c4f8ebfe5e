"""All access to the user's files: the disk, or unsaved text laid over it."""

from __future__ import annotations

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from eksnglint.model import limits
from eksnglint.model.span import InputError
from eksnglint.workspace import git


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Entry(NamedTuple):
    name: str
    is_folder: bool  # Or a link to one.
    is_link: bool = False


class Store(ABC):
    """Files and folders by path. `workspace.revision` has the form that reads a git revision."""

    @abstractmethod
    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Returns at most `limit` + 1 bytes of a file. Raises `InputError`."""

    @abstractmethod
    def entries(self, folder: str) -> list[Entry]:
        """Returns a folder's entries, in no particular order. Raises `InputError`."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def exists(self, path: str) -> bool:
        """True for anything of that name, even a broken link."""

    @abstractmethod
    def real_path(self, path: str) -> str:
        """Absolute, with links resolved."""

    def ignored(self, repository: str) -> frozenset[str]:
        """The files and folders that git ignores."""
        return git.ignored(repository)

    def peek(self, path: str) -> str | None:
        """Enough of a file to search it for words; None if it cannot be read."""
        try:
            content = self.read_bytes(path)
        except InputError:
            return None
        text = content.decode("utf-8-sig", "replace").replace("\0", "")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def readable_entries(self, folder: str) -> list[Entry]:
        with suppress(InputError):
            return self.entries(folder)
        return []

    def folders_under(self, top: str) -> Iterator[str]:
        """`top` and all below it. Links are not followed, so loops cannot arise."""
        pending = [top]
        while pending:
            yield (folder := pending.pop())
            entries = self.readable_entries(folder)
            pending += [
                os.path.join(folder, e.name) for e in entries if e.is_folder and not e.is_link
            ]

    def repository_of(self, folder: str) -> str | None:
        while not self.exists(os.path.join(folder, ".git")):
            if folder == os.path.dirname(folder):
                return None
            folder = os.path.dirname(folder)
        return folder

    def boundary_of(self, folder: str) -> str:
        """Returns the folder that bounds reads: the repository, or else the working directory."""
        here = os.getcwd()
        return self.repository_of(folder) or (here if is_within(folder, here) else folder)


class Disk(Store):
    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        try:
            status = os.stat(path)
            # Opening a named pipe would wait for a writer.
            if not stat.S_ISREG(status.st_mode):
                raise InputError(path, "cannot be read: it is not a regular file")
            with open(path, "rb") as file:
                return file.read(min(status.st_size, limit) + 1)
        except OSError as error:
            raise InputError(path, f"cannot be read: {error.strerror}") from None

    def entries(self, folder: str) -> list[Entry]:
        try:
            return [
                Entry(entry.name, os.path.isdir(entry.path), True)
                if entry.is_symlink()
                else Entry(entry.name, entry.is_dir())
                for entry in os.scandir(folder)
            ]
        except OSError as error:
            raise InputError(folder, f"cannot be read: {error.strerror}") from None

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def stamp(self, path: str) -> tuple[int, ...] | None:
        """Returns a value that changes when a file is written or a folder's entries change."""
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


DISK = Disk()


class Overlay(Store):
    """Overrides files of another store, by real path. Their folders need not exist there."""

    def __init__(self, beneath: Store, contents: Mapping[str, bytes]) -> None:
        self._beneath, self._contents = beneath, dict(contents)
        self._added: dict[str, dict[str, Entry]] = {}
        for path in filter(os.path.isabs, contents):
            is_folder = False
            while (folder := os.path.dirname(path)) != path:
                name = os.path.basename(path)
                self._added.setdefault(folder, {})[name] = Entry(name, is_folder)
                path, is_folder = folder, True

    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        content = self._contents.get(self.real_path(path))
        return self._beneath.read_bytes(path, limit) if content is None else content[: limit + 1]

    def entries(self, folder: str) -> list[Entry]:
        if (added := self._added.get(self.real_path(folder))) is None:
            return self._beneath.entries(folder)
        return list((added | {e.name: e for e in self._beneath.readable_entries(folder)}).values())

    def is_file(self, path: str) -> bool:
        return self._beneath.is_file(path) or self.real_path(path) in self._contents

    def is_folder(self, path: str) -> bool:
        return self._beneath.is_folder(path) or self.real_path(path) in self._added

    def exists(self, path: str) -> bool:
        return self._beneath.exists(path) or self.is_file(path) or self.is_folder(path)

    def real_path(self, path: str) -> str:
        # A name such as `<stdin>` is no path at all.
        return path if path in self._contents or "\0" in path else self._beneath.real_path(path)

    def ignored(self, repository: str) -> frozenset[str]:
        return self._beneath.ignored(repository)
