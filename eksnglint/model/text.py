"""Strings that remember where each part was typed, and may have unknown holes."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import NamedTuple, Protocol

from eksnglint.model.span import Source, Span

# Stands for any unresolved text. A private-use character is legal inside YAML and TOML strings.
HOLE = "\uf8f0"
SHOWN_HOLE = "${unknown}"
# A line that starts with a hole may stand for any number of lines.
LINE_WITH_LEADING_HOLE = rf"(?m)^[ \t]*+{HOLE}"


class Unresolved(Hashable, Protocol):
    """The unknown value behind a hole. `values.value.values_behind` gives it as a `Value`."""

    @property
    def basis(self) -> object: ...


Holes = tuple[Unresolved | None, ...]


class Piece(NamedTuple):
    offset: int
    span: Span | None  # None for text that the user did not write.
    verbatim: bool  # The characters are the span's own, one for one.


_OFFSET = itemgetter(0)
_UNWRITTEN = (Piece(0, None, False),)


class Text(NamedTuple):
    chars: str
    pieces: tuple[Piece, ...] = ()
    # The unknown value behind each hole, or None. It is empty if none was recorded.
    holes: Holes = ()

    @staticmethod
    def of(span: Span) -> Text:
        return Text(span.text, (Piece(0, span, True),))

    @staticmethod
    def of_file(source: Source) -> Text:
        return Text.of(Span(source, 0, len(source.text)))

    @staticmethod
    def computed(chars: str, span: Span | None) -> Text:
        return Text(chars, (Piece(0, span, False),))

    @staticmethod
    def join(parts: Iterable[Text | str]) -> Text:
        chars: list[str] = []
        pieces: list[Piece] = []
        holes: list[Unresolved | None] = []
        length = 0
        for part in parts:
            own_chars, own_pieces, own_holes = (part, (), ()) if isinstance(part, str) else part
            if own_chars:
                for offset, span, verbatim in own_pieces or _UNWRITTEN:
                    pieces.append(Piece(length + offset, span, verbatim))
                chars.append(own_chars)
                holes += own_holes or [None] * own_chars.count(HOLE)
                length += len(own_chars)
        return Text("".join(chars), tuple(pieces), tuple(holes))

    def holes_within(self, start: int, end: int) -> Holes:
        if not self.holes or not (count := self.chars.count(HOLE, start, end)):
            return ()
        first = self.chars.count(HOLE, 0, start)
        return self.holes[first : first + count]

    def _piece_index(self, offset: int) -> int:
        return bisect_right(self.pieces, offset, 1, key=_OFFSET) - 1

    def _pieces_within(self, start: int, end: int) -> tuple[Piece, ...]:
        found = []
        for index in range(self._piece_index(start), len(self.pieces)):
            offset, span, verbatim = self.pieces[index]
            if offset >= end:
                break
            if verbatim and span and (offset < start or offset + span.end - span.start > end):
                low = span.start + max(start - offset, 0)
                span = Span(span.source, low, min(span.end, span.start + end - offset))
            found.append(Piece(offset - start if offset > start else 0, span, verbatim))
        return tuple(found)

    def slice(self, start: int, end: int | None = None) -> Text:
        end = len(self.chars) if end is None else end
        return Text(
            self.chars[start:end], self._pieces_within(start, end), self.holes_within(start, end)
        )

    def substitute(self, pattern: str, replacement: str) -> Text:
        """Replace each match, keeping the origin of all the rest."""
        parts: list[Text] = []
        done = 0
        for match in re.finditer(pattern, self.chars):
            replaced = Text.computed(replacement, self.locate(*match.span()))
            parts += [self.slice(done, match.start()), replaced]
            done = match.end()
        return Text.join([*parts, self.slice(done)]) if parts else self

    def _character(self, offset: int) -> Span | None:
        if not self.pieces:
            return None
        piece_offset, span, verbatim = self.pieces[self._piece_index(offset)]
        if span and verbatim:
            start = min(span.start + offset - piece_offset, span.end)
            return Span(span.source, start, min(start + 1, span.end))
        return span

    def locate(self, start: int, end: int) -> Span | None:
        """Where these characters were typed; if in several places, the line of the first."""
        if self.pieces and start < end:
            offset, span, verbatim = self.pieces[index := self._piece_index(start)]
            is_in_one_piece = index + 1 == len(self.pieces) or end <= self.pieces[index + 1].offset
            if is_in_one_piece and verbatim and span and span.start + end - offset <= span.end:
                return Span(span.source, span.start + start - offset, span.start + end - offset)
        first, last = self._character(start), self._character(max(start, end - 1))
        if first is None:
            return None
        if last and last.source is first.source and last.end >= first.end:
            lines = first.source.text.count("\n", first.start, last.start)
            if lines <= self.chars.count("\n", start, end):
                return Span(first.source, first.start, last.end)
        return Span(first.source, first.start, first.source.line_end(first.start))

    def shown(self) -> str:
        return self.chars.replace(HOLE, SHOWN_HOLE)
