"""What each folder holds and which folders it calls, from its text alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from eksnglint import limits
from eksnglint.model.span import InputError
from eksnglint.workspace import markers, names
from eksnglint.workspace.files import is_within, read_bytes

_SOURCE = re.compile(r'source"?\s*(?:/\*.*?\*/\s*)?[=:]\s*(?:/\*.*?\*/\s*)?"(\.\.?(?:/[^"]*)?)"')
_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(#.*|//.*|/\*(?s:.*?)\*/)')


def peek(path: str) -> str | None:
    """Enough of a file to search it for words; None if it cannot be read."""
    try:
        return read_bytes(path).decode(errors="replace").replace("\0", "").replace("\r", "\n")
    except InputError:
        return None


class Folder(NamedTuple):
    is_relevant: bool
    declares_nodes: bool
    has_backend: bool
    calls: frozenset[str]
    files: frozenset[str]  # Real paths.
    text: str


class Index:
    def __init__(self, boundary: str, fork_sources: Iterable[str]) -> None:
        self.boundary, self._forks = boundary, tuple(fork_sources)
        self._folders: dict[str, Folder] = {}

    def folder(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = self._scan(path)
        return self._folders[path]

    def _scan(self, folder: str) -> Folder:
        try:
            entries = [e for e in os.scandir(folder) if names.is_configuration(e.name)]
        except OSError:
            entries = []
        paths = sorted(os.path.realpath(e.path) if e.is_symlink() else e.path for e in entries)
        texts = [peek(path) for path in paths if not os.path.isdir(path)]
        text = "\n".join(filter(None, texts))
        live = _COMMENT.sub(lambda m: "" if m[1] else m[0], text) if _SOURCE.search(text) else ""
        calls = {
            os.path.realpath(os.path.join(folder, s))
            for s in _SOURCE.findall(live)
            if "\0" not in s
        }
        declares = any(word in text for word in (*markers.DECLARES_NODES, *self._forks))
        # What cannot be read or followed must be reported, so its folder counts as relevant.
        is_opaque = None in texts or any(len(one or "") > limits.FILE_BYTES for one in texts)
        is_opaque = is_opaque or not all(is_within(call, self.boundary) for call in calls)
        is_relevant = is_opaque or self.is_relevant_text(text)
        has_backend = (
            bool(re.search(r'\bbackend\s+"\w+"\s*\{', text)) if "backend" in text else False
        )
        return Folder(is_relevant, declares, has_backend, frozenset(calls), frozenset(paths), text)

    def is_relevant_text(self, text: str) -> bool:
        return any(fork in text for fork in self._forks) or markers.terraform_is_relevant(text)

    def closure(self, root: str) -> list[str]:
        """A folder and every local module that it reaches."""
        found = [root]
        for folder in found:
            calls = self.folder(folder).calls
            found += sorted(c for c in calls if c not in found and is_within(c, self.boundary))
        return found

    def reaches_relevant(self, root: str) -> bool:
        if not is_within(root, self.boundary) or not os.path.isdir(root):
            return True  # So that the call is followed far enough to be reported.
        return any(self.folder(folder).is_relevant for folder in self.closure(root))
