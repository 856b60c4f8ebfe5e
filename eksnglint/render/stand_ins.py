"""Neither program knows an unknown value, so each goes in as a word that is found again later."""

from __future__ import annotations

import json
import re
from typing import Any

from eksnglint.model.span import Source, Span
from eksnglint.model.text import HOLE, Piece, Text
from eksnglint.values.value import Map, Seq, Unknown, Value, unknown, values_behind

# It is short, and a valid name for any Kubernetes object, so that few functions mangle it.
_WORD = r"(?i)xq7z(\d{1,7})z"


class StandIns:
    def __init__(self) -> None:
        self.unknowns: list[Value] = []

    def word_for(self, value: Value) -> str:
        self.unknowns.append(value)
        return f"xq7z{len(self.unknowns) - 1}z"

    def plain(self, value: Value) -> Any:
        """Python data, in which a member that only may be there is there."""
        data = value.data
        if isinstance(data, Seq):
            return [self.plain(item) for item in (*data.items, *data.maybe)]
        if isinstance(data, Map):
            possible = {key or self.word_for(item): self.plain(item) for key, item in data.maybe}
            return possible | {key: self.plain(item) for key, item in data.items.items()}
        if isinstance(data, Text):
            behind = iter(values_behind(data.holes))
            return re.sub(
                HOLE, lambda _: self.word_for(next(behind, None) or _of(value)), data.chars
            )
        return self.word_for(value) if isinstance(data, Unknown) else data

    def holes_in(self, text: Text) -> Text:
        """The text with a hole in place of each word."""
        parts: list[Text] = []
        done = 0
        for word in re.finditer(_WORD, text.chars):
            if int(word[1]) < len(self.unknowns):
                behind = self.unknowns[int(word[1])]
                hole = Text.computed(HOLE, text.locate(*word.span()))._replace(holes=(behind,))
                parts += [text.slice(done, word.start()), hole]
                done = word.end()
        return Text.join([*parts, text.slice(done)]) if parts else text


def _of(text: Value) -> Value:
    return unknown("part of it is unknown").made_by("part", text)


def as_json(data: Any) -> bytes:
    """Both programs read JSON as YAML, which has no escapes for halves of a character."""
    return json.dumps(data, ensure_ascii=False).encode(errors="replace")


def by_offsets(text: Text) -> tuple[Text, Span]:
    """The text as a file of its own, and that file. What is read from it has offsets for sites."""
    whole = Span(Source("<rendered>", text.chars), 0, len(text.chars))
    return Text(text.chars, (Piece(0, whole, True),), text.holes), whole


def has_word(plain: Any, is_whole: bool = False) -> bool:
    find = re.fullmatch if is_whole else re.search
    return isinstance(plain, str) and bool(find(_WORD, plain))
