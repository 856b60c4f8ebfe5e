"""Reads TOML with unknown parts into values. `tomllib` parses, and this module finds positions."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from eksnglint.model import limits
from eksnglint.model.setting import Site
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.values.value import Value, mapping, sequence, string, unknown

# A string that is never closed still matches, so that no search starts again inside it.
_STRING = (
    r'"{3}(?:[^\\]|\\.?)*?(?:"{3,5}|\Z)|"(?:[^"\\\n]|\\.)*+"?'
    r"|'{3}.*?(?:'{3,5}|\Z)|'[^'\n]*+'?"
)
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\[\]{{}}=\n{HOLE}]", re.S)
_INLINE_KEY_HOLE = re.compile(rf"""{HOLE}[^"'{HOLE}]*+["'][ \t]*+=""")
_KEY_PART = re.compile(rf"""{_STRING}|[^\s."'\[\]]+""")
# A template directive ending in `~}` leaves unknown lines joined to the start of the next line.
_LEADING_HOLE = rf"""(?m)^[ \t]*+{HOLE}++(?=[ \t]*+[\["'])"""
_UNSEEN = unknown("part of the user data is known only at plan time")

Path = tuple[str, ...]


class TomlError(Exception):
    def __init__(self, message: str, span: Span | None, reopens: str | None) -> None:
        super().__init__(message)
        self.span = span
        self.reopens = reopens  # The table, if generated text has already declared it.


class Document(NamedTuple):
    value: Value
    complete: bool
    # Keys that follow unresolved lines, which may have opened another table.
    doubtful: frozenset[Path]


class _Statement(NamedTuple):
    start: int
    end: int
    equals: int | None
    bare_hole: int | None  # The first hole outside a string.


def _statements(chars: str) -> Iterator[_Statement]:
    start = depth = 0
    equals = hole = comment = None
    for token in _TOKEN.finditer(chars + "\n"):
        found, at = token[0], token.start()
        if found in "[{" or found in "]}":
            depth = max(depth + (1 if found in "[{" else -1), 0)
        elif found == "=" and equals is None:
            equals = at
        elif found == HOLE and hole is None:
            hole = at
        elif found[0] == "#" and (not depth or equals is None):
            comment = at
        elif found == "\n" and (not depth or equals is None):
            line = chars[start : at if comment is None else comment]
            if line.strip():
                indent = len(line) - len(line.lstrip())
                yield _Statement(start + indent, start + len(line.rstrip()), equals, hole)
            start, depth, equals, hole, comment = at + 1, 0, None, None, None
    if hole is not None:  # The hole may hold the bracket that is missing.
        yield _Statement(start, len(chars), None, hole)


def read_toml(text: Text) -> Document:
    text = text.substitute(_LEADING_HOLE, f"{HOLE}\n")
    chars = text.chars
    sites: dict[Path, Site] = {}
    readable: list[str] = []  # The text with its holes made legal, line for line.
    doubtful: set[Path] = set()
    open_tables: set[Path] = set()
    table: Path | None = ()
    done, after_hole, opened_unseen = 0, False, set()

    def record(base: Path, statement: _Statement, key_end: int) -> Path:
        entry = text.locate(statement.start, statement.end)
        value_text = chars[key_end + 1 : statement.end].lstrip()
        value = text.locate(statement.end - len(value_text), statement.end) or entry
        for part in _KEY_PART.finditer(chars, statement.start, key_end):
            base = (*base, part[0].strip("\"'"))
            if entry and value and base not in sites:
                key = text.locate(*part.span())
                is_editable = key and key.text == part[0]
                sites[base] = Site(entry, key, value, "toml" if is_editable else "computed")
        return base

    for statement in _statements(chars):
        start, end, equals, hole = statement
        readable.append(chars[done:start])
        done, written = end, chars[start:end]
        is_header = written[0] == "["
        key = chars[start : end if is_header or equals is None else equals]
        is_too_deep = len(_KEY_PART.findall(key)) > limits.NESTING_DEPTH
        if HOLE in key or is_too_deep or (table is None and not is_header):
            # The key or its table is unknown, so the statement is left out.
            written = "\n" * written.count("\n")
            if is_header or (equals is None and not table):
                table = None
            hides_lines = equals is None or re.match(rf"{HOLE}\s*\w", key) is not None
            open_tables.add(table if table and not hides_lines else ())
            after_hole = after_hole or hides_lines
        elif is_header:
            table, after_hole = record((), statement, end), False
            if text.locate(start, end) is None:
                opened_unseen.add(table)
        elif equals is not None:
            known_before = len(sites)
            path = record(table or (), statement, equals)
            doubtful |= {path[: len(table or ()) + 1]} if after_hole else set()
            if after_hole and len(sites) == known_before:
                # The key is not a duplicate if the unknown lines have opened another table.
                written = "\n" * written.count("\n")
            elif hole is not None or _INLINE_KEY_HOLE.search(written, equals - start):
                written = f'{chars[start:equals]}= "{HOLE}"' + "\n" * written.count("\n")
        readable.append(written)
    try:
        data = tomllib.loads("".join([*readable, chars[done:]]))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _located(error, text, opened_unseen) from None
    except ValueError:  # Python's own limit on digits, which comes without a position.
        longest = max(re.finditer(r"[\d_]+", chars), key=lambda digits: len(digits[0]))
        raise TomlError("The number is too large", text.locate(*longest.span()), None) from None
    return Document(_value(data, (), sites, open_tables), not open_tables, frozenset(doubtful))


def _located(error: Exception, text: Text, opened_unseen: set[Path]) -> TomlError:
    message, _, position = str(error).partition(" (at ")
    lines = list(re.finditer(r"[^\n]*\n|[^\n]+", text.chars))
    number = re.match(r"line (\d+)", position)
    line = lines[min(int(number[1]), len(lines)) - 1 if number else -1]
    start = line.end() - len(line[0].lstrip())
    reopened = [".".join(table) for table in opened_unseen if f"declare {table} twice" in message]
    span = text.locate(start, start + len(line[0].strip()))
    return TomlError(message, span, reopened[0] if reopened else None)


def _value(data: Any, path: Path, sites: dict[Path, Site], open_tables: set[Path]) -> Value:
    site = sites.get(path)
    if isinstance(data, dict):
        items = {key: _value(item, (*path, key), sites, open_tables) for key, item in data.items()}
        value = mapping(
            items, [(None, _UNSEEN)] if path in open_tables or () in open_tables else []
        )
    elif isinstance(data, list):
        value = sequence(_value(item, path, sites, set()) for item in data)
    elif data == HOLE:
        value = _UNSEEN
    elif isinstance(data, bool | int | float):
        value = Value(data) if abs(data) < 2**63 else unknown("the number is out of range")
    else:
        value = string(_string_text(str(data), site))
    return value.via(site) if site else value


def _string_text(chars: str, site: Site | None) -> Text:
    at = site.value.text.find(chars) if site else -1
    if site and at >= 0:
        start = site.value.start + at
        return Text.of(Span(site.value.source, start, start + len(chars)))
    return Text.computed(chars, site.value if site else None)
