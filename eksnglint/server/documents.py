"""Converts paths, columns and bytes to the protocol's URIs, positions and edits."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache

from lsprotocol import types
from pygls import uris
from pygls.workspace import Workspace

from eksnglint.model.span import InputError
from eksnglint.workspace.store import Store

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # `splitlines` also breaks at a form feed.
_BYTE_ORDER_MARK = "\ufeff"


class Documents:
    """The files as they are at one moment. Paths may be relative."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._store, self._codec = store, workspace.position_codec
        # An editor may have opened a file through a symlink, and knows it only by that URI.
        self._open = {
            path_of(text_document.uri, store): text_document.uri
            for text_document in workspace.text_documents.values()
        }
        self.lines = cache(self._read)

    def uri(self, path: str) -> str:
        real = os.path.abspath(path)
        return self._open.get(real) or uris.from_fs_path(real) or real

    def range(self, path: str, start: tuple[int, int], end: tuple[int, int]) -> types.Range:
        """Converts two (line, column) pairs, counted from 1, to a protocol range."""
        return types.Range(self._position(path, *start), self._position(path, *end))

    def whole_line(self, path: str, line: int) -> types.Range:
        text = self._line(path, line).rstrip().removeprefix(_BYTE_ORDER_MARK)
        return self.range(path, (line, len(text) - len(text.lstrip()) + 1), (line, len(text) + 1))

    def edits(self, path: str, content: bytes) -> list[types.TextEdit]:
        """Returns edits for only the changed lines, so the cursor and marks stay in place."""
        old, new = self.lines(path), self._split(path, content)

        def start_of(index: int) -> types.Position:
            if index == len(old) and old and not old[-1].endswith(("\r", "\n")):
                return types.Position(index - 1, self._codec.client_num_units(old[-1]))
            return types.Position(index, 0)

        return [
            types.TextEdit(types.Range(start_of(first), start_of(last)), "".join(new[start:end]))
            for kind, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]

    def _read(self, path: str) -> list[str]:
        with suppress(InputError):
            return self._split(path, self._store.read_bytes(path))
        return []

    def _split(self, path: str, content: bytes) -> list[str]:
        # Editors drop a file's byte order mark on loading. In an open file, keep what the editor
        # sent.
        encoding = "utf-8" if os.path.abspath(path) in self._open else "utf-8-sig"
        return _LINE.findall(content.decode(encoding, "replace"))

    def _line(self, path: str, line: int) -> str:
        return "".join(self.lines(path)[line - 1 : line])

    def _position(self, path: str, line: int, column: int) -> types.Position:
        text = self._line(path, line)
        before = text[: column - 1 + text.startswith(_BYTE_ORDER_MARK)]
        return types.Position(line - 1, self._codec.client_num_units(before))


def path_of(uri: str, store: Store) -> str | None:
    """Returns a URI's real path, or None if it is no file, such as an unnamed buffer."""
    path = uris.to_fs_path(uri)
    return store.real_path(path) if path else None
