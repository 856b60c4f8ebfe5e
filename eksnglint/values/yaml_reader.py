"""YAML text, holes and all, to values that point back into the file or heredoc."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from eksnglint.model import limits
from eksnglint.model.quantity import parse_number
from eksnglint.model.setting import Body, Presence, Site, Syntax
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Piece, Text
from eksnglint.values.convert import from_plain, to_str
from eksnglint.values.value import (
    NULL,
    InvalidValue,
    LimitExceeded,
    Map,
    Seq,
    Value,
    explained,
    is_unknown,
    mapping,
    number,
    sequence,
    string,
    unknown,
    values_behind,
)

LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HOLE_LINE = re.compile(rf"^[ \t]*{HOLE}[ \t{HOLE}]*$", re.M)
_MISSING_LINES = unknown("part of the document is known only at plan time")
WORDS = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"), (None, "null ~ "))
    for word in words.split(" ")
    for spelling in (word, word.title(), word.upper())
}
_FIRST_WORD = re.compile(rf"[^\s{HOLE}]*")
_UNRESOLVED = "it holds a placeholder or a value known only at plan time"


class YamlError(InvalidValue):
    def __init__(self, message: str, span: Span | None, near_hole: bool) -> None:
        super().__init__(message)
        self.span = span
        self.near_hole = near_hole  # What fills the hole might make the text valid.


def read_documents(text: Text, fallback: Span, as_terraform: bool = False) -> list[Value]:
    """Parses each YAML document. Text that the user did not write is placed at `fallback`."""
    reader = Reader(text, fallback, as_terraform)
    try:
        return list(reader.documents())
    except yaml.YAMLError as error:
        marks = [getattr(error, name, None) for name in ("problem_mark", "context_mark")]
        offsets = [mark.index for mark in marks if mark] or [getattr(error, "position", 0)]
        at = min(offsets[0], max(len(text.chars) - 1, 0))
        before = text.chars.rfind("\n", 0, max(text.chars.rfind("\n", 0, min(offsets)), 0)) + 1
        around = text.chars[before:at] + text.chars[at:].partition("\n")[0]
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable text")
        near_hole = HOLE in around or bool(_HOLE_LINE.search(text.chars))
        raise YamlError(f"invalid YAML: {problem}", text.locate(at, at + 1), near_hole) from None


class Reader:
    """Builds values from parser events, so that depth and aliases are bounded as they come."""

    def __init__(self, text: Text, fallback: Span, as_terraform: bool) -> None:
        self._text, self._fallback, self._as_terraform = text, fallback, as_terraform
        hole_lines = _HOLE_LINE.finditer(text.chars) if HOLE in text.chars else ()
        self.missing_lines = [match.start() for match in hole_lines]
        # Most text is one stretch of a file, where positions need no search.
        is_verbatim = len(text.pieces) == 1 and text.pieces[0].verbatim
        self._whole = text.pieces[0].span if is_verbatim else None
        self._loader: Any = None
        self._anchors: dict[str, Value] = {}
        self._end = 0  # Where the last finished node ends.

    def documents(self) -> Iterator[Value]:
        # A line with only a hole may expand to any number of lines, so it is parsed as a comment.
        chars = self._text.chars
        if self.missing_lines:
            chars = _HOLE_LINE.sub(lambda line: line[0].replace(HOLE, "#", 1), chars)
        self._loader = LOADER(chars.encode(errors="replace").decode())
        while self._loader.check_event():
            if isinstance(self._loader.get_event(), yaml.DocumentStartEvent):
                start = self._loader.peek_event().start_mark.index
                value = self._node(0)
                yield value.via(self.first_line(start))

    def first_line(self, start: int) -> Site:
        end = start + len(self._text.chars[start : start + 500].partition("\n")[0])
        return self.site(start, end, None, start)

    def body(self, start: int, end: int) -> Body:
        span = self._span(start, end)
        return Body(span, self._syntax(span, start, end))

    def _span(self, start: int, end: int) -> Span:
        if (whole := self._whole) and start < end <= len(self._text.chars):
            return Span(whole.source, whole.start + start, whole.start + end)
        return self._text.locate(start, end) or self._fallback

    def _syntax(self, span: Span, start: int, end: int) -> Syntax:
        """Returns "yaml" if the file contains this text literally, so that a fix can edit it."""
        if self._whole:
            return "yaml"
        first_word = _FIRST_WORD.match(self._text.chars, start, min(end, start + 80))
        is_held = first_word and span.source.text.startswith(first_word[0], span.start, span.end)
        return "yaml" if is_held else "computed"

    def site(self, start: int, end: int, key_end: int | None, value_start: int) -> Site:
        entry = self._span(start, end)
        key = None if key_end is None else self._span(start, key_end)
        return Site(entry, key, self._span(value_start, end), self._syntax(entry, start, end))

    def _node(self, depth: int) -> Value:
        if depth > limits.NESTING_DEPTH:
            raise LimitExceeded(f"nesting depth is over the limit of {limits.NESTING_DEPTH}")
        event = self._loader.get_event()
        start_mark = event.start_mark
        self._end = event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = "an alias has no anchor before it"
                raise yaml.MarkedYAMLError(None, None, problem, start_mark)
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            value = self._explained(self._scalar(event), event)
        else:
            try:
                value = self._collection(event, depth)
            except LimitExceeded as error:
                cause = str(error).replace("value size", "YAML size, with alias expansion,")
                raise LimitExceeded(cause) from None
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _collection(self, event: Any, depth: int) -> Value:
        is_map = isinstance(event, yaml.MappingStartEvent)
        members: list[tuple[Value, Value]] = []
        last_start = 0
        while not self._loader.check_event(yaml.MappingEndEvent, yaml.SequenceEndEvent):
            start = last_start = self._loader.peek_event().start_mark.index
            key = self._key(depth) if is_map else NULL
            key_end = self._end if is_map else None
            value_start = self._loader.peek_event().start_mark.index
            value = self._node(depth + 1)
            members.append((key, value.via(self.site(start, self._end, key_end, value_start))))
        closing = self._loader.get_event()
        if event.flow_style:
            self._end = closing.end_mark.index
        start = event.start_mark.index
        body = self.body(start, self._end)
        unseen = self._unseen(event, closing)
        # An unknown line before the last member belongs to this collection, not an outer one.
        self.missing_lines = [at for at in self.missing_lines if not start <= at < last_start]
        if not is_map:
            return sequence([value for _, value in members], "tuple", unseen, body)
        return _merged(members, [(None, member) for member in unseen], body, self._as_terraform)

    def _explained(self, value: Value, event: Any) -> Value:
        if not is_unknown(value):
            return value
        holes = values_behind(self._text.holes_within(event.start_mark.index, event.end_mark.index))
        if event.value == HOLE and holes and holes[0]:
            return value.made_by("same", holes[0])
        return explained(value, "yaml", event.value, *holes)

    def _unseen(self, opening: Any, closing: Any) -> list[Value]:
        """Returns a stand-in for the members that wholly unknown lines may add."""
        low, high = opening.start_mark.index, closing.start_mark.index
        lines = [
            _HOLE_LINE.match(self._text.chars, at) for at in self.missing_lines if low <= at <= high
        ]
        holes = [
            unresolved
            for line in lines
            if line
            for unresolved in self._text.holes_within(*line.span())
        ]
        return [_MISSING_LINES.made_by("lines", *values_behind(holes))] if lines else []

    def _may_continue(self, opening: Any, closing: Any) -> bool:
        return bool(self._unseen(opening, closing))

    def _key(self, depth: int) -> Value:
        event = self._loader.peek_event()
        is_plain = isinstance(event, yaml.ScalarEvent) and HOLE not in event.value
        # Most keys are words, whose type and place need not be worked out.
        is_word = is_plain and event.value.isalpha() and event.value not in WORDS
        if is_word and not (event.anchor or event.style):
            self._end = self._loader.get_event().end_mark.index
            return string(event.value)
        key = self._node(depth + 1)
        if is_plain and self._as_terraform and isinstance(key.data, int | float):
            return string(to_str(key))
        return string(event.value) if is_plain else key

    def _scalar(self, event: Any) -> Value:
        chars: str = event.value
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            return unknown(f"the tag {event.tag} is resolved by another tool")
        if event.style in ("|", ">"):
            return string(self._block_text(event))
        if chars == HOLE:
            return unknown(_UNRESOLVED, Presence.LIKELY)
        if not event.style and not event.tag:
            if not chars and self._may_continue(event, self._loader.peek_event()):
                return _MISSING_LINES
            if (typed := self._plain_scalar(chars)) is not None:
                return typed
        start, end = event.start_mark.index, event.end_mark.index
        at = self._text.chars.find(chars, start, end)
        if at < 0:
            return string(chars, self._span(start, end))
        if self._whole and chars:
            return Value(
                Text(
                    chars,
                    (Piece(0, self._span(at, at + len(chars)), True),),
                    self._text.holes_within(at, at + len(chars)),
                )
            )
        return string(self._text.slice(at, at + len(chars)))

    def _plain_scalar(self, chars: str) -> Value | None:
        if self._as_terraform:
            return _as_yamldecode_reads(chars)
        tag = self._loader.resolve(yaml.ScalarNode, chars, (True, False))
        if not tag.endswith((":null", ":bool", ":int", ":float")) or ":" in chars:
            return None
        try:
            data = self._loader.yaml_constructors[tag](self._loader, yaml.ScalarNode(tag, chars))
            return from_plain(data)
        except (ValueError, InvalidValue):
            return None

    def _block_text(self, event: Any) -> Text:
        """A block scalar, each line mapped to its place below the `|`."""
        start, end = event.start_mark.index, event.end_mark.index
        chars = self._text.chars
        # A hole inside the text is part of it, and adds no keys to the maps around it.
        self.missing_lines = [offset for offset in self.missing_lines if not start < offset < end]
        at = chars.find("\n", start, end) + 1
        lines: list[Text] = []
        for line in event.value.splitlines(keepends=True):
            found = chars.find(line, at, end)
            if found < 0 and HOLE in line + chars[at : at + len(line) + 200]:
                found = chars.find(line.replace("#", HOLE, 1), at, end)
            if found < 0:
                lines.append(Text.computed(line, self._span(start, start + 1)))
            else:
                at = found + len(line)
                lines.append(self._text.slice(found, at))
        self._end = len(chars[:end].rstrip()) if lines else self._end
        return Text.join(lines)


def _as_yamldecode_reads(chars: str) -> Value | None:
    """Reads a scalar as `yamldecode` does: YAML 1.2's numbers, and YAML 1.1's booleans."""
    if chars in WORDS:
        return Value(WORDS[chars])
    with suppress(ValueError, InvalidValue):
        if re.fullmatch(r"0o[0-7]+|0x[0-9a-fA-F]+", chars):
            return number(int(chars, 0))
        if re.fullmatch(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?", chars):
            return number(parse_number(chars))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", chars):
        return string(f"{chars}T00:00:00Z")
    return None


def _merged(
    members: list[tuple[Value, Value]],
    maybe: list[tuple[str | None, Value]],
    body: Body,
    as_terraform: bool,
) -> Value:
    """In YAML a map's own keys win over those of `<<`. In `yamldecode`, the later one wins."""
    inherited: dict[str, Value] = {}
    own: dict[str, Value] = {}
    for key, value in members:
        if not isinstance(key.data, Text) or HOLE in key.data.chars:
            maybe.append((None, value.depending_on(key)))
        elif key.data.chars != "<<":
            own[key.data.chars] = value
        else:
            for base in value.data.items if isinstance(value.data, Seq) else [value]:
                if isinstance(base.data, Map):
                    inherited = {**base.data.items, **inherited}
                    own.update(base.data.items if as_terraform else {})
                    maybe += base.data.maybe
                else:
                    maybe.append((None, base))
    return mapping({**inherited, **own}, maybe, body)
