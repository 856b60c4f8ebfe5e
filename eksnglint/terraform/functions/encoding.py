"""Encoding and hashing functions."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from eksnglint.model.quantity import parse_number
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform.functions.registry import function, plain
from eksnglint.terraform.scope import Invocation
from eksnglint.values.convert import from_plain, to_plain, to_str, to_text
from eksnglint.values.value import (
    NULL,
    InvalidValue,
    Map,
    Seq,
    Value,
    derived_unknown,
    is_empty,
    is_unknown,
    sequence,
    string,
)

_DOCUMENT_START = r"(?m)^---(?=\s|$)"
_HAS_CONTENT = r"(?m)^(?!---\s*$)[ \t]*[^\s#]"
_YAML_WIDTH = 80
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def encode_base64(value: Value) -> Value:
    chars = HOLE if is_unknown(value) else base64.b64encode(to_str(value).encode()).decode()
    return string(chars)._replace(encodes=value._replace(data=to_text(value), owner=None))


def decode_base64(value: Value, span: Span | None) -> Value:
    if value.encodes and isinstance(value.encodes.data, Text):
        return value.encodes
    if is_unknown(value):
        return derived_unknown(value)
    try:
        chars = base64.b64decode("".join(to_str(value).split()), validate=True).decode()
    except ValueError:
        raise InvalidValue("the text is not base64 of UTF-8") from None
    return string(chars, span)


function("base64encode")(lambda call: encode_base64(*call.arguments))
function("base64decode")(lambda call: decode_base64(call.arguments[0], call.span))


def json_text(value: Value) -> str:
    text = json.dumps(to_plain(value), separators=(",", ":"), ensure_ascii=False)
    return re.sub("[<>&\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _has_unknown_members(value: Value) -> bool:
    data = value.data
    if not isinstance(data, Seq | Map):
        return False
    members = data.items if isinstance(data, Seq) else data.items.values()
    return bool(data.maybe) or any(map(_has_unknown_members, members))


def _remembering(text: Value, original: Value) -> Value:
    return text._replace(encodes=original if isinstance(original.data, Seq | Map) else None)


@function("jsonencode")
def _jsonencode(call: Invocation) -> Value:
    (value,) = call.arguments
    return _remembering(
        string(HOLE if _has_unknown_members(value) else json_text(value), call.span), value
    )


@function("jsondecode")
def _jsondecode(call: Invocation) -> Value:
    (value,) = call.arguments
    if value.encodes and isinstance(value.encodes.data, Seq | Map):
        return value.encodes
    if is_unknown(value):
        return derived_unknown(value)
    data = json.loads(to_str(value), parse_int=parse_number)
    try:  # JSON is parsed again as YAML, because that reader records positions.
        located = _yamldecode(call)
    except InvalidValue:
        located = NULL
    return located if to_plain(located) == data else from_plain(data, call.span)


def _yaml_lines(value: Value, indent: str, span: Span) -> Iterator[Text]:
    """Block YAML in which each line points at the key or item that it came from."""
    data = value.data
    assert isinstance(data, Seq | Map)
    members = (
        [(_as_json(key) + ":", data.items[key]) for key in sorted(data.items)]
        if isinstance(data, Map)
        else [("-", item) for item in data.items]
    )
    for lead, member in members:
        origin = member.sites[-1].entry if member.sites else span
        if not isinstance(member.data, Seq | Map) or is_empty(member):
            start = f"{indent}{lead} "
            yield Text.computed(f"{start}{_yaml_scalar(member, indent, len(start))}\n", origin)
        elif lead == "-" and member.data.items:
            first, *rest = _yaml_lines(member, indent + "  ", origin)
            yield Text.join([Text.computed(f"{indent}- ", origin), first.slice(len(indent) + 2)])
            yield from rest
        else:
            yield Text.computed(f"{indent}{lead}\n", origin)
            yield from _yaml_lines(member, indent + "  " * isinstance(member.data, Map), origin)
    if data.maybe:
        yield Text.computed(f"{indent}{HOLE}\n", span)


def _yaml_scalar(value: Value, indent: str, column: int = 0) -> str:
    data = to_plain(value)
    if isinstance(data, str) and "\n" in data.strip() and not data.startswith((" ", "\n")):
        lines = [f"{indent}  {line}" if line else "" for line in data.splitlines()]
        return "\n".join(["|" if data.endswith("\n") else "|-", *lines])
    if data == HOLE:
        return HOLE
    written = _as_json(data)
    return written if HOLE in written else _folded(written, indent + "  ", column)


def _folded(quoted: str, indent: str, column: int) -> str:
    """Wraps a quoted string at the first space past the width, but never next to its quotes."""
    if column + len(quoted) <= _YAML_WIDTH:
        return quoted
    lines: list[str] = []
    start = 0
    for gap in re.finditer(" +", quoted):
        at = gap.start()
        if column + at - start > _YAML_WIDTH and 1 < at < len(quoted) - 2:
            lines.append(quoted[start:at])
            start, column = at + 1, len(indent) + (len(gap[0]) > 1)
    first, *rest = [*lines, quoted[start:]]
    # A backslash keeps a space at the start of a line.
    return f"\n{indent}".join([first, *("\\" * line.startswith(" ") + line for line in rest)])


@function("yamlencode")
def _yamlencode(call: Invocation) -> Value:
    (value,) = call.arguments
    if isinstance(value.data, Seq | Map) and not is_empty(value):
        return _remembering(string(Text.join(_yaml_lines(value, "", call.span))), value)
    ending = "\n" if isinstance(value.data, Text | Seq | Map) else "\n...\n"
    return string(_yaml_scalar(value, "") + ending, call.span)


@function("yamldecode")
def _yamldecode(call: Invocation) -> Value:
    (value,) = call.arguments
    if value.encodes and isinstance(value.encodes.data, Seq | Map):
        return value.encodes
    text = to_text(value)
    if HOLE in text.chars:
        return _decoded(value, text, call.span)
    # Each environment of a root decodes the same files again.
    return call.scope.evaluation.files.memo.once(
        ("yaml", text, call.span), lambda: _decoded(value, text, call.span)
    )


def _decoded(value: Value, text: Text, span: Span) -> Value:
    from eksnglint.values.yaml_on_demand import read_on_demand
    from eksnglint.values.yaml_reader import YamlError, read_documents

    if document := read_on_demand(text, span):
        return document
    try:
        (document,) = read_documents(text, span, as_terraform=True) or [derived_unknown(value)]
    except YamlError as error:
        if error.near_hole:
            return derived_unknown(value)
        raise
    return document


@function("provider::kubernetes::manifest_decode_multi")
def _manifest_decode_multi(call: Invocation) -> Value:
    (value,) = call.arguments
    text = to_text(value)
    starts = [
        0,
        *(found.start() for found in re.finditer(_DOCUMENT_START, text.chars)),
        len(text.chars),
    ]
    parts = [text.slice(start, end) for start, end in pairwise(starts)]
    return sequence(
        _yamldecode(call._replace(arguments=[string(part)]))
        for part in parts
        if re.search(_HAS_CONTENT, part.chars)
    )


function("provider::kubernetes::manifest_decode")(_yamldecode)


def _csvdecode(text: str) -> list[dict[str, str]]:
    import csv

    try:
        header, *rows = filter(None, csv.reader(text.splitlines(keepends=True)))
    except csv.Error as error:
        raise InvalidValue(f"invalid CSV: {error}") from None
    return [dict(zip(header, row, strict=True)) for row in rows]


def _urlencode(text: str) -> str:
    from urllib.parse import quote_plus

    return quote_plus(text)


def _digest(algorithm: str, as_base64: bool, text: str) -> str:
    import hashlib

    digest = hashlib.new(algorithm, text.encode(), usedforsecurity=False)
    return base64.b64encode(digest.digest()).decode() if as_base64 else digest.hexdigest()


plain("csvdecode", _csvdecode, to_str)
plain("urlencode", _urlencode, to_str)
for _algorithm in ("md5", "sha1", "sha256", "sha512"):
    plain(_algorithm, partial(_digest, _algorithm, False), to_str)
for _algorithm in ("sha256", "sha512"):
    plain(f"base64{_algorithm}", partial(_digest, _algorithm, True), to_str)
