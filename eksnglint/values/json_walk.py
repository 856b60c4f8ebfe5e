"""Steps through a long JSON text, so that only the parts that are asked for are held in memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

Step = str | int

_SPACE = re.compile(r"[ \t\r\n]*+")
_KEEPING = json.JSONDecoder()
_DISCARDING = json.JSONDecoder(object_pairs_hook=len)


class Walk:
    """A position at the start of a JSON value. Invalid JSON raises `json.JSONDecodeError`."""

    def __init__(self, text: str, at: int = 0) -> None:
        self._text = text
        self._move_to(at)

    @property
    def next_character(self) -> str:
        return self._text[self.at : self.at + 1]

    def take(self, decoder: json.JSONDecoder = _KEEPING) -> Any:
        value, end = decoder.raw_decode(self._text, self.at)
        self._move_to(end)
        return value

    def members(self) -> Iterator[tuple[Step, int]]:
        """Yields each key or index with its offset. Values the caller does not read are skipped."""
        closer = {"{": "}", "[": "]"}.get(self.next_character)
        if closer is None:
            self.take(_DISCARDING)
            return
        self._move_to(self.at + 1)
        index = 0
        while self.next_character != closer:
            if index:
                self._expect(",")
            start = self.at
            step = self._key() if closer == "}" else index
            value = self.at
            yield step, start
            if self.at == value:
                self.take(_DISCARDING)
            index += 1
        self._move_to(self.at + 1)

    def offsets(self, path: tuple[Step, ...] = ()) -> Iterator[tuple[tuple[Step, ...], int]]:
        """Where each member of this value starts, at any depth."""
        for step, start in self.members():
            yield (*path, step), start
            yield from self.offsets((*path, step))

    def _key(self) -> str:
        if self.next_character != '"':
            raise json.JSONDecodeError("Expecting a key", self._text, self.at)
        key: str = self.take()
        self._expect(":")
        return key

    def _expect(self, character: str) -> None:
        if self.next_character != character:
            raise json.JSONDecodeError(f"Expecting {character!r}", self._text, self.at)
        self._move_to(self.at + 1)

    def _move_to(self, offset: int) -> None:
        space = _SPACE.match(self._text, offset)
        self.at = space.end() if space else offset
