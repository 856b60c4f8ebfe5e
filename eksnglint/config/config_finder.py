"""Finds each folder's configuration: the nearest, up to the root of its repository."""

from __future__ import annotations

import os

from eksnglint.config.settings import FILE_NAME, Config
from eksnglint.model.finding import Policy
from eksnglint.workspace.store import Store


class ConfigFinder:
    def __init__(
        self, store: Store, chosen_file: str | None, shared: tuple[Policy, ...] = ()
    ) -> None:
        """The `shared` policies are added to every configuration."""
        self._store, self._shared = store, shared
        self._chosen = self._load(chosen_file) if chosen_file else None
        self._by_folder: dict[str, Config] = {}

    def of(self, folder: str) -> Config:
        if self._chosen:
            return self._chosen
        if folder not in self._by_folder:
            parent = os.path.dirname(folder)
            if self._store.exists(path := os.path.join(folder, FILE_NAME)):
                self._by_folder[folder] = self._load(path)
            elif parent == folder or self._store.exists(os.path.join(folder, ".git")):
                self._by_folder[folder] = Config(policies=self._shared)
            else:
                self._by_folder[folder] = self.of(parent)
        return self._by_folder[folder]

    def _load(self, path: str) -> Config:
        from eksnglint.config.config_file import read_config  # It needs YAML; most runs do not.

        return read_config(self._store, os.path.abspath(path), self._shared)
