"""Records what a job reads, which decides whether a named or edited file concerns it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from eksnglint.model import limits
from eksnglint.model.outcome import ReadSet
from eksnglint.workspace.store import Entry, Store


class Recording(Store):
    """Passes each request on to another store, and notes the path."""

    def __init__(self, beneath: Store, reads: ReadSet) -> None:
        self._beneath, self._reads = beneath, reads
        self._real_paths: dict[str, str] = {}  # Each environment asks for the same paths.

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops recording, for reading other jobs' files, which are not part of this job."""
        reads, self._reads = self._reads, ReadSet.empty()
        try:
            yield
        finally:
            self._reads = reads

    def real_path(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = self._beneath.real_path(path)
        real = self._real_paths[path]
        if real != path and "\0" not in path:
            self._reads.probed.add(os.path.abspath(path))  # A link on the way may be edited.
        return real

    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        self._reads.opened.add(self.real_path(path))
        return self._beneath.read_bytes(path, limit)

    def entries(self, folder: str) -> list[Entry]:
        self._reads.listed.add(real := self.real_path(folder))
        entries = self._beneath.entries(folder)
        if real == folder:  # Entries that are not links then need no slow resolving.
            paths = [os.path.join(folder, entry.name) for entry in entries if not entry.is_link]
            self._real_paths.update(zip(paths, paths, strict=True))
        return entries

    def is_file(self, path: str) -> bool:
        self._reads.probed.add(self.real_path(path))
        return self._beneath.is_file(path)

    def is_folder(self, path: str) -> bool:
        self._reads.probed.add(self.real_path(path))
        return self._beneath.is_folder(path)

    def exists(self, path: str) -> bool:
        self._reads.probed.add(self.real_path(path))
        return self._beneath.exists(path)

    def ignored(self, repository: str) -> frozenset[str]:
        return self._beneath.ignored(repository)
