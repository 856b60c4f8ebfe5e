"""Gives each value of Helm's output the line that set it.

The marks tell exactly which text or action of a template printed it. What an action printed is
then looked for among the values, and is placed there only if a single one fits.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Hashable, Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from eksnglint.model.setting import Body, Presence, Site
from eksnglint.model.span import Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.render import inputs
from eksnglint.render.actions import Stretch, fields_in, keyword_of
from eksnglint.render.merging import at
from eksnglint.render.programs import Unrendered
from eksnglint.render.stand_ins import StandIns, by_offsets
from eksnglint.values.convert import to_str
from eksnglint.values.value import Map, Seq, Unknown, Value, hole, is_empty, unknown
from eksnglint.values.yaml_reader import YamlError, read_documents

Path = tuple[str, ...]

_NO_VALUE = "<no value>"
_BLANKS = ("", '""', "''", _NO_VALUE)
_EMPTY = ("[]", "{}", "null")
_PRINTS_NOTHING = ("if", "else", "end", "range", "with", "define", "break", "continue", "/*")
_CALLS_A_TEMPLATE = r"\b(?:include|template|tpl)\b"
# Elsewhere a line that is all hole may add any keys, but here it is the whole value of this one.
_HOLE_UNDER_A_KEY = rf"(?m)^( *+(?:- )?)([^\s#].*:)(\s++){HOLE}(?=\s*\Z|[ \t]*\n\s*?^( *+)(\S))"
_ASSIGNS = r"\{\{-?\s*\$\w*\s*:?="


class _Typed(NamedTuple):
    path: Path  # Without list indexes, which no template writes.
    value: Value
    context: frozenset[str]  # The keys above it, and the names of the list items that hold it.


class ValueIndex:
    """The values of a release, by what they hold."""

    def __init__(self, values: Value, shared_keys: Container[str]) -> None:
        """Templates of other things than nodes may read the `shared_keys`, so no fix edits them."""
        self.values, self.shared_keys = values, shared_keys
        self._by_content: dict[Hashable, list[_Typed]] = {}
        self._add(values, (), frozenset())

    def _add(self, value: Value, path: Path, context: frozenset[str]) -> None:
        if value.sites and path:
            self._by_content.setdefault(_content(value), []).append(_Typed(path, value, context))
        if isinstance(value.data, Map):
            name = at(value, ["name"])
            context |= {name.data.chars} if name and isinstance(name.data, Text) else set()
            for key, item in value.data.items.items():
                self._add(item, (*path, key), context | {key})
        for item in value.data.items if isinstance(value.data, Seq) else ():
            self._add(item, path, context)

    def find(self, content: Hashable, hints: Sequence[Path], owner: str) -> Value | None:
        """The one whose path ends most like a hint. Of equals, that of the object named `owner`."""
        scored = [
            ((max(_shared_end(typed.path, hint) for hint in hints), owner in typed.context), typed)
            for typed in self._by_content.get(content, ())
            if hints
        ]
        best = max((score for score, _ in scored), default=(0, False))
        found = {typed.value.sites[0]: typed.value for score, typed in scored if score == best}
        is_telling = best[0] or not isinstance(content, str) or "\n" in content
        return next(iter(found.values())) if len(found) == 1 and is_telling else None


def _shared_end(first: Path, second: Path) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _content(value: Value) -> Hashable:
    data = value.data
    if isinstance(data, Map):
        return frozenset((key, _content(item)) for key, item in data.items.items())
    if isinstance(data, Seq):
        return tuple(map(_content, (*data.items, *data.maybe)))
    return None if data is None else _unindented(to_str(value))


def _unindented(chars: str) -> str:
    return "\n".join(line.strip() for line in chars.strip().split("\n"))


class Output:
    """What one template printed."""

    def __init__(
        self,
        stretches: Sequence[Stretch],
        index: ValueIndex,
        stand_ins: StandIns,
        helpers: Sequence[Source],
        is_open: bool,
    ) -> None:
        """A chart `is_open` if whatever installs it is out of view, and may fill in any blank."""
        self._is_open = is_open
        self._index, self._helpers, self._stretches = index, helpers, stretches
        texts: list[Text] = []
        line = ""
        for stretch in stretches:
            texts.append(stand_ins.holes_in(self._text_of(stretch, bool(line.strip()))))
            line = (line + texts[-1].chars).rpartition("\n")[2]
        self._starts = [0, *accumulate(len(text.chars) for text in texts)]
        text = Text.join(texts)
        self._text = text._replace(chars=re.sub(_HOLE_UNDER_A_KEY, _beside_its_key, text.chars))
        self._owner = ""

    def _text_of(self, stretch: Stretch, is_within_a_line: bool) -> Text:
        chars, span, is_action = stretch
        if not is_action:
            start = span.source.text.find(chars, span.start)
            is_found = start >= 0 and chars
            return (
                Text.of(Span(span.source, start, start + len(chars)))
                if is_found
                else Text.computed(chars, span)
            )
        if (is_within_a_line or self._is_open) and self._prints_a_blank(stretch):
            name = ".".join(("", *next(iter(fields_in(span)), ())))
            reason = f"{name} is set only when the chart is installed"
            blank = hole(unknown(reason, Presence.LIKELY).made_by("chart", span.text), span)
            margin = chars[: len(chars) - len(chars.lstrip())]
            return Text.join([Text.computed(margin, span), blank])
        chars = chars.replace(_NO_VALUE, "")
        if "\n" not in chars.strip():
            return Text.computed(chars, span)
        typed = self._index.find(_unindented(chars), fields_in(span) or [()], "")
        origins = [typed.data] if typed and isinstance(typed.data, Text) else []
        if not origins and re.search(_CALLS_A_TEMPLATE, span.text):
            origins = [Text.of_file(helper) for helper in self._helpers]
        return Text.join(_lines_from(origins, chars, span))

    def _prints_a_blank(self, stretch: Stretch) -> bool:
        code, fields = stretch.span.text, fields_in(stretch.span)
        if keyword_of(stretch.span) in _PRINTS_NOTHING or re.match(_ASSIGNS, code):
            return False
        if re.search(rf"{_CALLS_A_TEMPLATE}|\b(?:default|coalesce|ternary|set|unset)\b", code):
            return False
        given = [at(self._index.values, chain[1:]) for chain in fields if chain[0] == "Values"]
        is_formatted = "print" in code and any(not value or is_empty(value) for value in given)
        printed = stretch.chars.strip() if self._is_open else stretch.chars
        is_blank = printed in _BLANKS or (self._is_open and printed in _EMPTY)
        return is_formatted or (bool(fields) and is_blank)

    def documents(self, fallback: Span) -> Iterator[Value]:
        text, whole = by_offsets(self._text)
        for part in inputs.split(text):
            try:
                found = read_documents(part, whole) if inputs.may_declare_nodes(part.chars) else []
            except YamlError as error:
                where = error.span and self._text.locate(error.span.start, error.span.end)
                cause = (
                    "cannot be parsed because a value is unknown: set that value through "
                    "`values-files` of .eksnglint.yaml"
                    if error.near_hole
                    else "renders YAML that is not valid: run `helm template` to see the error"
                )
                raise Unrendered(where or fallback, cause) from None
            for document in found:
                for item in inputs.objects_in(document):
                    self._owner = inputs.identity(item)[1]
                    yield self._placed(item, (), fallback)

    def _actions_in(self, offsets: Span) -> list[int]:
        """The number of each stretch in which an action printed part of this."""
        first = bisect_right(self._starts, offsets.start) - 1
        last = bisect_right(self._starts, max(offsets.start, offsets.end - 1)) - 1
        numbers = range(first, min(last + 1, len(self._stretches)))
        return [n for n in numbers if self._stretches[n].is_action and self._printed(n).strip()]

    def _printed(self, number: int) -> str:
        return self._text.chars[self._starts[number] : self._starts[number + 1]]

    def _is_all_from(self, number: int, offsets: Span) -> bool:
        return self._starts[number] <= offsets.start and offsets.end <= self._starts[number + 1]

    def _span(self, offsets: Span, fallback: Span) -> tuple[Span, bool]:
        """Where it was typed, and whether it stands there just as it is."""
        span = self._text.locate(offsets.start, offsets.end) or fallback
        return span, span.text == offsets.text

    def _site(self, site: Site, fallback: Span) -> Site:
        entry, is_as_written = self._span(site.entry, fallback)
        key = site.key and self._span(site.key, fallback)[0]
        value = self._span(site.value, fallback)[0]
        return Site(entry, key, value, "yaml" if is_as_written else "computed")

    def _placed(self, value: Value, path: Path, fallback: Span) -> Value:
        sites = tuple(self._site(site, fallback) for site in value.sites)
        offsets, data = value.sites[0] if value.sites else None, value.data
        actions = self._actions_in(offsets.value) if offsets else []
        hints = [chain for n in actions for chain in fields_in(self._stretches[n].span)]
        if offsets and len(actions) == 1 and self._is_all_from(actions[0], offsets.value):
            is_with_its_key = self._is_all_from(actions[0], offsets.entry)
            hints += [path] if is_with_its_key or not hints else []
            typed = self._index.find(_content(value), hints, self._owner)
            if typed and not isinstance(data, Unknown):
                own = () if is_with_its_key and path[-1:] == _key_of(typed) else sites
                is_shared = any(key in self._index.shared_keys for key in _key_of(typed))
                return _standing_for(typed, value, own, is_shared)
        if isinstance(data, Map):
            items = {k: self._placed(v, (*path, k), fallback) for k, v in data.items.items()}
            maybe = tuple((key, self._placed(item, path, fallback)) for key, item in data.maybe)
            data = data._replace(items=items, maybe=maybe, body=self._body(data.body, fallback))
        elif isinstance(data, Seq):
            members = tuple(self._placed(item, path, fallback) for item in data.items)
            data = data._replace(items=members, body=self._body(data.body, fallback))
        elif value.basis and value.basis.operation == "same":
            behind = value.basis.operand
            return behind._replace(sites=(*behind.sites, *sites))
        else:
            sites = (*self._sites_of_a_part(value, actions), *sites)
            data = self._string(data) if isinstance(data, Text) else data
        return value._replace(data=data, sites=sites)

    def _body(self, body: Body | None, fallback: Span) -> Body | None:
        span, is_as_written = self._span(body.span, fallback) if body else (fallback, False)
        return body and Body(span, "yaml" if is_as_written else "computed")

    def _sites_of_a_part(self, value: Value, actions: list[int]) -> tuple[Site, ...]:
        """For a value of one line that a single action printed part of, as in `{{ .size }}Gi`."""
        is_long = isinstance(value.data, Text) and "\n" in value.data.chars
        if len(actions) != 1 or is_long:
            return ()
        hints = fields_in(self._stretches[actions[0]].span)
        typed = self._index.find(self._printed(actions[0]).strip("\"' \n"), hints, self._owner)
        return tuple(site._replace(syntax="computed") for site in typed.sites) if typed else ()

    def _string(self, text: Text) -> Text:
        ends = [*(piece.offset for piece in text.pieces[1:]), len(text.chars)]
        parts = [
            self._text.slice(piece.span.start, piece.span.end)
            if piece.span and piece.verbatim
            else Text.computed(text.chars[piece.offset : end], self._first_of(piece.span))
            for piece, end in zip(text.pieces, ends, strict=False)
        ]
        return text._replace(pieces=Text.join(parts).pieces)

    def _first_of(self, offsets: Span | None) -> Span | None:
        return offsets and self._text.locate(offsets.start, offsets.end)


def _beside_its_key(found: re.Match[str]) -> str:
    """Of the same length, so that no offset moves."""
    margin, key, gap, following = found[1], found[2], found[3], len(found[4] or "")
    is_beneath = len(gap.rpartition("\n")[2]) >= len(margin)  # As a list may be.
    is_followed = following > len(margin) or (following == len(margin) and found[5] == "-")
    return f"{margin}{key}{' ' * len(gap)}{HOLE}" if is_beneath and not is_followed else found[0]


def _key_of(typed: Value) -> Path:
    key = typed.sites[-1].key
    return (key.text.strip("\"'"),) if key else ()


def _standing_for(
    typed: Value, printed: Value, template: tuple[Site, ...], is_shared: bool = False
) -> Value:
    """The value as it was typed, with the types that it has in the output."""
    data, sites = printed.data, typed.sites
    if isinstance(data, Map) and isinstance(typed.data, Map):
        items = {k: _standing_for(typed.data.items[k], v, ()) for k, v in data.items.items()}
        data = typed.data._replace(items=items)
    elif isinstance(data, Seq) and isinstance(typed.data, Seq):
        pairs = zip(typed.data.items, data.items, strict=False)
        data = typed.data._replace(items=tuple(_standing_for(*pair, ()) for pair in pairs))
    elif isinstance(data, Text) and HOLE not in data.chars:
        is_same = isinstance(typed.data, Text) and typed.data.chars == data.chars
        origins = [typed.data] if isinstance(typed.data, Text) else []
        data = (
            typed.data if is_same else Text.join(_lines_from(origins, data.chars, sites[0].value))
        )
    elif isinstance(data, Text | Unknown):
        return typed._replace(sites=(*sites, *template))
    is_handed_on = template and len(sites) == 1 and not isinstance(data, Map | Seq)
    if is_handed_on and inputs.is_plain_yaml(sites[0]) and not is_shared:
        sites = (sites[0]._replace(syntax="value"),)
    return Value(data, (*sites, *template))


def _lines_from(origins: Sequence[Text], chars: str, fallback: Span) -> Iterator[Text]:
    """Each line, placed where it stands alone in one of the texts, or else at the fallback."""
    for line in chars.splitlines(keepends=True):
        words = line.strip()
        found = [
            origin.slice(*match.span(1))
            for origin in (origins if words else ())
            for match in re.finditer(rf"(?m)^[ \t]*({re.escape(words)})[ \t]*$", origin.chars)
        ]
        if len(found) != 1:
            yield Text.computed(line, fallback)
            continue
        before, _, after = line.partition(words)
        yield from (Text.computed(before, fallback), found[0], Text.computed(after, fallback))
