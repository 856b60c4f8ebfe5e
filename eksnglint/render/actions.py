"""Marks a template so that Helm's output tells which part of the template each stretch came from.

Nothing is evaluated here: the marks are actions that print a number, and Helm runs them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eksnglint.model.span import Source, Span

_ACTION = re.compile(
    r"""\{\{(?:(?:-\s)?/\*.*?\*/(?:\s-)?"""
    r"""|(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)*+'|[^"`'}]|\}(?!\}))*+)\}\}""",
    re.S,
)
_MARK = "\uf8f1"
_OPENS_A_BODY = ("if", "range", "with", "define", "block")


class Stretch(NamedTuple):
    """Part of the output, and the text or action of the template that printed it."""

    chars: str
    span: Span
    is_action: bool


def actions_in(source: Source) -> Iterator[Span]:
    done = 0
    while (start := source.text.find("{{", done)) >= 0:
        if not (action := _ACTION.match(source.text, start)):
            return  # Helm will say what is wrong.
        yield Span(source, start, done := action.end())


def keyword_of(action: Span) -> str:
    first = re.match(r"\{\{-?\s*(\w+|/\*)", action.text)
    return first[1] if first else ""


def fields_in(action: Span) -> list[tuple[str, ...]]:
    """Each chain of fields, such as `.Values.disk.size`, or the `.size` of `$class.size`."""
    chains = re.findall(r"(?:\.[A-Za-z_]\w*)+", re.sub(r'"[^"]*"', "", action.text))
    return [tuple(chain.split(".")[1:]) for chain in chains]


def actions_reached(templates: Iterable[Source], every: Iterable[Source]) -> list[Span]:
    """Those of the templates, and of each named template in `every` that they may include."""
    named: dict[str, list[Span]] = {}
    for source in every:
        body: list[Span] = []
        for action in actions_in(source) if "define" in source.text else ():
            if keyword_of(action) == "define":  # It is taken to run on to the next.
                body = named.setdefault("".join(_quoted(action)), [])
            body.append(action)
    found = [action for source in templates for action in actions_in(source)]
    for action in found:
        found += (inner for name in _quoted(action) for inner in named.pop(name, ()))
    return found


def _quoted(action: Span) -> list[str]:
    return re.findall(r'"([^"]+)"', action.text)


class Marks:
    def __init__(self) -> None:
        self._parts: list[tuple[Span, bool]] = []

    def _mark(self, span: Span, is_action: bool, before: str = "", after: str = "") -> str:
        self._parts.append((span, is_action))
        return f'{{{{{before} "{_MARK}{len(self._parts) - 1}{_MARK}" {after}}}}}'

    def marked(self, source: Source) -> str:
        """Each mark trims space as the action beside it does, and no line moves."""
        text = source.text
        parts = [self._mark(Span(source, 0, len(text)), False)]
        bodies: list[str] = []
        done = 0
        for action in actions_in(source):
            parts.append(text[done : action.start])
            # What a named template prints may be passed to a function, so it is left as it is.
            if not {"define", "block"} & set(bodies):
                trims = re.match(r"\{\{-\s", action.text)
                parts.append(self._mark(action, True, before="-" if trims else ""))
            parts.append(action.text)
            keyword, done = keyword_of(action), action.end
            bodies = bodies[:-1] if keyword == "end" else bodies
            bodies += [keyword] if keyword in _OPENS_A_BODY else []
            if not {"define", "block"} & set(bodies):
                trims = re.search(r"\s-\}\}\Z", action.text)
                rest = Span(source, done, len(text))
                parts.append(self._mark(rest, False, after="-" if trims else ""))
        return "".join([*parts, text[done:]])

    def stretches(self, output: str) -> Iterator[Stretch]:
        parts = re.split(rf"{_MARK}(\d{{1,9}}){_MARK}", output)
        for number, chars in zip(map(int, parts[1::2]), parts[2::2], strict=True):
            if number < len(self._parts):
                yield Stretch(chars, *self._parts[number])
