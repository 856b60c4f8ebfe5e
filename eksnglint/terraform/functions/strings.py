"""String functions. Those that people build user data with keep origins and holes."""

from __future__ import annotations

import re

from eksnglint.model.text import HOLE, Text
from eksnglint.terraform.functions.registry import function, plain, seq_of
from eksnglint.terraform.scope import Invocation
from eksnglint.values.convert import to_int, to_str, to_text
from eksnglint.values.value import Value, check_count, check_length, derived_unknown, string

# Go's white space characters. Python's also include four control characters.
_SPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


@function("join")
def _join(call: Invocation) -> Value:
    separator, first, *rest = call.arguments
    lists = [seq_of(argument) for argument in (first, *rest)]
    if any(data.maybe for data in lists):
        return derived_unknown(first, *rest)
    items = [item for data in lists for item in data.items]
    if len(items) == 1 and items[0].owner:  # The old idiom `join("", resource.name[*].id)`.
        return items[0]
    parts = [text for item in items for text in (to_text(separator), to_text(item, call.span))]
    check_length(sum(len(part.chars) for part in parts))
    check_count(sum(len(part.pieces) for part in parts))
    return string(Text.join(parts[1:]))


@function("trimspace")
def _trimspace(call: Invocation) -> Value:
    (text,) = map(to_text, call.arguments)
    start = len(text.chars) - len(text.chars.lstrip(_SPACE))
    return string(text.slice(start, start + len(text.chars.strip(_SPACE))))


@function("chomp")
def _chomp(call: Invocation) -> Value:
    (text,) = map(to_text, call.arguments)
    return string(text.slice(0, len(text.chars.rstrip("\r\n"))))


@function("indent")
def _indent(call: Invocation) -> Value:
    width, text = to_int(call.arguments[0]), to_text(call.arguments[1])
    check_length(width * (text.chars.count("\n") + 1))
    return string(text.substitute("\n", "\n" + " " * width))


def replace_text(text: Text, old: str, new: str) -> Value:
    if HOLE in old:
        return derived_unknown(string(old))
    check_length(len(text.chars) + check_count(text.chars.count(old)) * len(new))
    replaced = text.substitute(re.escape(old), new)
    # The replacement may also change the unknown parts, so their recorded values are dropped.
    return string(replaced._replace(holes=()))


def _substr(text: str, offset: int, length: int) -> str:
    start = max(len(text) + offset, 0) if offset < 0 else offset
    return text[start:] if length < 0 else text[start : start + length]


def _split(separator: str, text: str) -> list[str]:
    check_count(text.count(separator))
    return text.split(separator) if separator else list(text)


plain("lower", str.lower, to_str)
plain("upper", str.upper, to_str)
plain("title", lambda text: re.sub(r"(?<!\w)\w", lambda first: first[0].upper(), text), to_str)
plain("strrev", lambda text: text[::-1], to_str)
plain("trim", lambda text, characters: text.strip(characters), to_str)
plain("trimprefix", str.removeprefix, to_str)
plain("trimsuffix", str.removesuffix, to_str)
plain("startswith", lambda text, prefix: text.startswith(prefix), to_str)
plain("endswith", lambda text, suffix: text.endswith(suffix), to_str)
plain("strcontains", lambda text, part: part in text, to_str)
plain("substr", _substr, to_str, to_int)
plain("split", _split, to_str)
