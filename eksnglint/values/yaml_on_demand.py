"""A long document for `yamldecode`, each of whose entries is read when it is asked for.

Of a CRD, only the kind and name are ever needed.
"""

from __future__ import annotations

import re

import yaml

from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.values.value import LazyItems, Map, Value, unknown
from eksnglint.values.yaml_reader import LOADER, WORDS, Reader, YamlError, read_documents

_WORTH_WAITING = 2000
_KEY = r"[A-Za-z][\w./-]*"
_BLANK_LINES = r"(?:[ \t]*(?:#.*)?\n)*+"
_PREAMBLE = rf"{_BLANK_LINES}(?:---[ \t]*\n{_BLANK_LINES})?"
_ANCHOR = r"&(?<=[:,-] &|.[\[{]&|  &)\w"
# An entry whose value is a map in block style. The group is that map's margin.
_OPENS_A_MAP = rf"{_KEY}:[ \t]*\n{_BLANK_LINES}( +)(?={_KEY}:\s)"


def read_on_demand(text: Text, fallback: Span) -> Value | None:
    """Returns a long document as a lazy map, or None if its entries cannot be parsed apart."""
    chars = text.chars
    if len(chars) <= _WORTH_WAITING or HOLE in chars or not hasattr(LOADER, "raw_parse"):
        return None
    preamble = re.match(_PREAMBLE, chars)
    start = preamble.end() if preamble else 0
    if re.compile(_ANCHOR).search(chars, start):
        return None
    document = _Document(text, fallback)
    found = document.map_between(start, len(chars), margin="")
    return found and found.via(document.reader.first_line(start))


class _Document:
    def __init__(self, text: Text, fallback: Span) -> None:
        self._text, self._fallback = text, fallback
        self.reader = Reader(text, fallback, as_terraform=True)

    def map_between(self, start: int, end: int, margin: str) -> Value | None:
        """Returns the lazy map whose first key is on the line at `start`, if it can be split."""
        chars = self._text.chars
        # Any other line must be further in, a list item, a comment or blank.
        outermost = re.compile(rf"\n(?!{margin}(?:\s|-\s)|[ \t]*(?:[#\n]|\Z))")
        starts = [start, *(line.end() for line in outermost.finditer(chars, start, end))]
        stretches: dict[str, tuple[int, int]] = {}
        for low, high in zip(starts, [*starts[1:], end], strict=True):
            key = re.compile(rf"{margin}({_KEY}):(?:\s|\Z)").match(chars, low, high)
            if not key or key[1] in WORDS or not _is_valid(chars[low:high]):
                return None
            stretches[key[1]] = low, high

        def entry(name: str) -> Value | None:
            if name not in stretches:
                return None
            nested = None if margin else self._long_map(name, *stretches[name])
            return nested or self._whole_entry(name, *stretches[name])

        body = self.reader.body(start + len(margin), len(chars[:end].rstrip()))
        return Value(Map(LazyItems(stretches.keys, entry), body=body, weight=(end - start) // 256))

    def _long_map(self, name: str, start: int, end: int) -> Value | None:
        """Reads a long nested map lazily, so a `for` over the document need not parse `spec`."""
        chars = self._text.chars
        opening = re.compile(_OPENS_A_MAP).match(chars, start, end)
        value_end = len(chars[:end].rstrip())
        # If a comment may follow the value, only the parser can tell where the value ends.
        may_end_in_a_comment = "#" in chars[chars.rfind("\n", 0, value_end) : value_end]
        if not opening or end - start <= _WORTH_WAITING or may_end_in_a_comment:
            return None
        found = self.map_between(opening.start(1), end, opening[1])
        site = self.reader.site(start, value_end, start + len(name), opening.end())
        return found and found.via(site)

    def _whole_entry(self, name: str, start: int, end: int) -> Value | None:
        text = self._text.slice(start, end)
        try:
            (document,) = read_documents(text, self._fallback, as_terraform=True)
        except YamlError as error:
            return unknown(str(error))
        return document.data.find(name) if isinstance(document.data, Map) else None


def _is_valid(chars: str) -> bool:
    try:
        LOADER(chars).raw_parse()  # All in C, and so quick.
    except (yaml.YAMLError, UnicodeError):
        return False
    return True
