"""Reads files, each once, and only inside the tree that is being checked."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from eksnglint.model import limits
from eksnglint.model.span import InputError, Source
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.names import HCL_SUFFIXES
from eksnglint.workspace.store import DISK, Store, is_within

NOT_UTF_8 = "is not UTF-8 text: save it as UTF-8, or decrypt it"


class NotText(InputError):
    """The file is binary, encrypted or in another encoding."""


def errors_of(path: str) -> str:
    """Returns the decoding error mode. HCL allows any bytes in comments, so its scanner checks."""
    return "surrogateescape" if path.endswith(HCL_SUFFIXES) else "strict"


def decode(path: str, content: bytes, is_fetched: bool = False, is_private: bool = False) -> Source:
    if len(content) > limits.FILE_BYTES:
        raise InputError(path, f"file size is over the limit of {limits.FILE_BYTES} bytes")
    try:
        text = content.decode("utf-8-sig", errors_of(path))
    except UnicodeDecodeError as error:
        refusal = NotText(path, NOT_UTF_8)
        refusal.notice = refusal.notice._replace(line=content.count(b"\n", 0, error.start) + 1)
        raise refusal from None
    if "\0" in text:
        raise NotText(path, "is not UTF-8 text: it holds NUL bytes")
    return Source(path, text.replace("\r\n", "\n").replace("\r", "\n"), is_fetched, is_private)


class Files:
    def __init__(
        self,
        boundary: str,
        store: Store = DISK,
        memo: Memo | None = None,
        ignored: frozenset[str] = frozenset(),
    ) -> None:
        """`ignored` has the files and folders that git ignores."""
        self.boundary, self.store, self._ignored = boundary, store, ignored
        self.memo = memo or Memo()
        self.is_repository = store.exists(os.path.join(boundary, ".git"))
        self._sources: dict[str, Source] = {}
        self.contents: dict[str, bytes] = {}
        self.has_private_text = False
        self.may_render = True
        self.charts: set[str] = set()  # The charts that Terraform installs.
        self._fetched: list[str] = []
        self._real_path = cache(store.real_path)  # Each environment asks for the same paths.

    def admit_fetched(self, folder: str) -> None:
        """Let a folder of someone else's module code be read, wherever it lies."""
        self._fetched.append(folder)

    def mount(self, commit: str, name: str) -> str:
        """Mounts a commit of this repository as external code, and returns its folder."""
        from eksnglint.workspace.revision import Revision

        folder = os.path.join(self.boundary, name)
        self.store = Revision(self.boundary, commit, folder, self.store)
        self._real_path = cache(self.store.real_path)
        self.admit_fetched(folder)
        return folder

    def is_fetched(self, real_path: str) -> bool:
        return any(is_within(real_path, folder) for folder in self._fetched)

    def is_private(self, real_path: str) -> bool:
        if not (self.is_repository and os.path.isabs(real_path)) or self.is_fetched(real_path):
            return False
        while is_within(real_path, self.boundary) and real_path not in self._ignored:
            if real_path == self.boundary:
                return False
            real_path = os.path.dirname(real_path)
        return True

    def may_read(self, real_path: str) -> bool:
        return is_within(real_path, self.boundary) or self.is_fetched(real_path)

    def contains(self, path: str) -> bool:
        return "\0" not in path and self.may_read(self._real_path(path))

    def read(self, path: str) -> Source:
        real = self._real_path(path)
        is_link_out = self.may_read(path) and not self.may_read(real)
        if is_link_out and self.is_repository:
            raise InputError(path, "is a link to a file outside the repository, so it is not read")
        if real not in self._sources:
            content = self.store.read_bytes(real)
            identity = real, content, self.is_fetched(real), self.is_private(real)
            self._sources[real] = self.memo.once(identity, lambda: decode(*identity))
            self.contents[real] = content
            self.has_private_text |= self._sources[real].is_private
        return self._sources[real]

    def peek(self, path: str) -> str:
        """Text to search for words. Empty if it is out of reach or cannot be read."""
        return (self.store.peek(path) or "") if self.contains(path) else ""

    def paths_under(self, top: str) -> Iterator[str]:
        """Yields the files and folders under `top`, in a stable order."""
        for folder in sorted(self.store.folders_under(top)) if self.contains(top) else ():
            for entry in sorted(self.store.readable_entries(folder)):
                yield os.path.join(folder, entry.name)

    def sources(self) -> list[Source]:
        return list(self._sources.values())

    def names_in(self, folder: str) -> list[str]:
        return sorted(entry.name for entry in self.store.entries(folder) if not entry.is_folder)
