"""Words in YAML that another tool fills in, such as `${VAR}`. Until it does, they are unknown."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from eksnglint.model.setting import Presence
from eksnglint.model.text import HOLE, Text
from eksnglint.values.convert import to_text
from eksnglint.values.rewriting import rewritten
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    hole,
    unknown,
    values_behind,
)
from eksnglint.values.yaml_reader import read_documents

# `${VAR}`, `__VAR__` as a line, and that, `$VAR` or `<var>` as a whole value.
VARIABLE = (
    r"(?m)(?<!\$)\$\{[^{}\n]*\}|^__[A-Z][A-Z0-9_]*__$"
    r"""|(?:(?<=[-:,] )|(?<=[-:,] ["'])|(?<=\[)|(?<=\[["']))"""
    r"""(?:\$[A-Z_][A-Z0-9_]*|__[A-Z][A-Z0-9_]*__|<<?[\w -]+>>?)"""
    r"""(?=["']?(?:[ \t]*(?:#|$)|[],}]))"""
)
PLACEHOLDER = VARIABLE + r"|\{\{[^{}\n]*\}\}"

# What a placeholder, as it is written, stands for. None leaves it unknown.
Lookup = Callable[[Text], Value | None]


def with_holes(text: Text, pattern: str = PLACEHOLDER) -> Text:
    """Each hole remembers its placeholder, so that `filled` can look it up."""
    parts: list[Text] = []
    done = 0
    for match in re.finditer(pattern, text.chars):
        written = Value(text.slice(*match.span()))
        behind = unknown("it holds a placeholder", Presence.LIKELY).made_by("written", written)
        parts += [text.slice(done, match.start()), hole(behind, text.locate(*match.span()))]
        done = match.end()
    return Text.join([*parts, text.slice(done)]) if parts else text


def filled(document: Value, lookup: Lookup, retypes: bool = False) -> Value:
    """With `retypes`, a value that is all placeholder is read as YAML, as after envsubst."""

    def fill(value: Value) -> Value:
        if isinstance(value.data, Text) and any(value.data.holes):
            return value._replace(data=_filled_text(value.data, lookup))
        found = _looked_up(value, lookup) if isinstance(value.data, Unknown) else None
        if found is None:
            return value
        typed = _retyped(found, value) if retypes else found
        return typed._replace(sites=(*found.sites, *value.sites))

    return rewritten(document, fill)


def _looked_up(value: Value | None, lookup: Lookup) -> Value | None:
    while value and value.basis and value.basis.operation == "same":
        value = value.basis.operand
    written = (
        value.basis.operand.data
        if value and value.basis and value.basis.operation == "written"
        else None
    )
    return lookup(written) if isinstance(written, Text) else None


def _filled_text(text: Text, lookup: Lookup) -> Text:
    parts: list[Text] = []
    done = 0
    for match, behind in zip(
        re.finditer(HOLE, text.chars), values_behind(text.holes), strict=False
    ):
        found = _looked_up(behind, lookup)
        if found and found.data is not None and not isinstance(found.data, Map | Seq):
            parts += [text.slice(done, match.start()), to_text(found, text.locate(*match.span()))]
            done = match.end()
    return Text.join([*parts, text.slice(done)])


def _retyped(value: Value, placeholder: Value) -> Value:
    if isinstance(value.data, Text) and placeholder.sites:
        with suppress(InvalidValue, ValueError):
            (typed,) = read_documents(value.data, placeholder.sites[0].value)
            return typed
    return value
