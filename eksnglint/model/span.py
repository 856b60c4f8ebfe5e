"""Files, positions in them, and the errors that point at those."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from typing import NamedTuple

STDIN = "<stdin>"


def display_path(path: str) -> str:
    """The path as reports print it: relative to the working directory, with `/`."""
    inside = path.removeprefix(os.path.join(os.getcwd(), ""))
    return (os.path.relpath(path) if os.path.isabs(inside) else inside).replace(os.sep, "/")


class Source:
    """A file's text, without byte order mark and with `\\n` line ends."""

    __slots__ = ("__weakref__", "_line_starts", "is_fetched", "is_private", "path", "text")

    def __init__(
        self, path: str, text: str, is_fetched: bool = False, is_private: bool = False
    ) -> None:
        self.is_private = is_private  # Git does not track the file, so it may hold secrets.
        self.path = path
        self.is_fetched = is_fetched  # Code that the user calls, but does not edit.
        self.text = text
        self._line_starts: list[int] = []

    @property
    def is_editable(self) -> bool:
        return os.path.isabs(self.path) and not self.is_fetched

    @property
    def line_starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts = [0, *(end.end() for end in re.finditer("\n", self.text))]
        return self._line_starts

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def path(self) -> str:
        return display_path(self.source.path)

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def end_line(self) -> int:
        return self.source.position(self.end)[0]

    @property
    def end_column(self) -> int:
        return self.source.position(self.end)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def identity(self) -> tuple[str, int, int]:
        """Returns a key that is equal for the same place, even if the file was read twice."""
        return self.source.path, self.start, self.end

    def holds(self, other: Span) -> bool:
        return self.source is other.source and self.start <= other.start < self.end

    def first_line(self) -> Span:
        return Span(self.source, self.start, min(self.end, self.source.line_end(self.start)))


class Notice(NamedTuple):
    """Something that could not be read or checked."""

    path: str
    line: int
    message: str

    @staticmethod
    def at(span: Span, message: str) -> Notice:
        return Notice(span.path, span.line, message)


class InputError(Exception):
    """The user's input cannot be read."""

    def __init__(self, where: Span | str, message: str) -> None:
        super().__init__(message)
        if isinstance(where, Span):
            self.notice = Notice.at(where, message)
        else:
            self.notice = Notice(display_path(where), 1, message)


class UsageError(Exception):
    """An argument or the configuration file is wrong, so nothing can be checked."""
