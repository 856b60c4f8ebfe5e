"""Puts together what an installer gives Helm: files of values, then single settings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from eksnglint.model import limits
from eksnglint.model.text import HOLE, Text
from eksnglint.render.installation import Release
from eksnglint.render.merging import Step, merged, put
from eksnglint.values.value import Map, Unknown, Value, mapping, sequence, unknown

_WORDS = {"true": True, "false": False, "null": None}


class Override(NamedTuple):
    """One --set."""

    name: Text
    value: Value
    is_typed: bool = True  # As opposed to --set-string.


def release_of(
    layers: Iterable[Value], overrides: Iterable[Override] = (), name: str = "", namespace: str = ""
) -> Release:
    values, integers = mapping({}), {}
    for layer in layers:
        if isinstance(layer.data, Map | Unknown):
            values = merged(values, layer if isinstance(layer.data, Map) else _anything(layer))
    for key, given, is_typed in overrides:
        value = _typed(given) if is_typed else given
        path = _steps(key.chars)
        if hidden := [index for index, step in enumerate(path) if HOLE in str(step)]:
            cause = unknown("the name of a setting is unknown").made_by("set", Value(key), value)
            named = [str(step) for step in path[: hidden[0]]]
            values = merged(values, put(mapping({}), named, _anything(cause)))
        elif path:
            values = put(values, path, value)
            is_plain = re.fullmatch(r"[\w.-]+", key.chars)
            integers[key.chars] = value.data if type(value.data) is int and is_plain else None
    given_integers = tuple(f"{key}={n}" for key, n in integers.items() if n is not None)
    return Release(values, name, namespace, given_integers)


def _anything(cause: Value) -> Value:
    return mapping({}, [(None, cause)])


def _steps(name: str) -> list[Step]:
    steps: list[Step] = []
    for key, index in re.findall(r"((?:[^.\[\\]|\\.)+)|\[(\d{1,3})\]", name):
        steps.append(int(index) if index else re.sub(r"\\(.)", r"\1", key))
    return (
        steps if steps and isinstance(steps[0], str) and len(steps) < limits.NESTING_DEPTH else []
    )


def _typed(value: Value) -> Value:
    """As Helm's --set reads it: booleans, null, whole numbers, and lists in braces."""
    if not isinstance(value.data, Text):
        return value
    text = value.data
    if text.chars.lower() in _WORDS:
        return value._replace(data=_WORDS[text.chars.lower()])
    if re.fullmatch(r"0|-?[1-9]\d{0,17}", text.chars):
        return value._replace(data=int(text.chars))
    if text.chars.startswith("{") and text.chars.endswith("}"):
        parts = (text.slice(*item.span()) for item in re.finditer(r"[^{},]+", text.chars))
        items = sequence([_typed(value._replace(data=part)) for part in parts])
        return items._replace(sites=value.sites)
    return value._replace(data=text.substitute(r"\\(?=[,.=])", ""))
