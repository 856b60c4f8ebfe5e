"""Notices when a file that was read changes on disk. Not every editor reports that."""

from __future__ import annotations

import os

from eksnglint.model import limits
from eksnglint.workspace.store import Disk, Entry


class WatchedDisk(Disk):
    """Records each path's stamp before reading it, so a change during a lint is not missed."""

    def __init__(self) -> None:
        self._stamps: dict[str, object] = {}
        self._probes: dict[str, bool] = {}  # Paths that were only tested for existence.

    def watch(self, path: str) -> None:
        if (path := os.path.abspath(path)) not in self._stamps:
            self._stamps[path] = self.stamp(path)

    def has_changed(self) -> bool:
        """Whether a watched path has changed. If so, the stamps are cleared for the next lint."""
        has_changed = any(self.stamp(path) != was for path, was in self._stamps.items()) or any(
            Disk.exists(self, path) != was for path, was in self._probes.items()
        )
        if has_changed:
            self._stamps, self._probes = {}, {}
        return has_changed

    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        self.watch(path)
        return super().read_bytes(path, limit)

    def entries(self, folder: str) -> list[Entry]:
        self.watch(folder)
        return super().entries(folder)

    def exists(self, path: str) -> bool:
        exists = super().exists(path)
        self._probes.setdefault(os.path.abspath(path), exists)
        return exists

    def is_file(self, path: str) -> bool:
        return self.exists(path) and super().is_file(path)

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and super().is_folder(path)
