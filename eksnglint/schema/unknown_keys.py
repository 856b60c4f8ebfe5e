"""What a key that its object lacks was meant to be: another spelling, or in another place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.data.schemas import ITEMS, Field
from eksnglint.model.change import (
    AddEntries,
    Advice,
    Change,
    NewValue,
    RenameKey,
    ReplaceEntry,
    ReplaceText,
)
from eksnglint.model.spelling import near_miss, nearest
from eksnglint.schema.scalars import fits, is_placeholder, listed
from eksnglint.schema.violation import Violation
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map

# These say too little for a field of that name elsewhere to be the one that was meant.
_COMMON_NAMES = ("id", "name", "kind", "group", "key", "value", "enabled", "allow", "version")


class Level(NamedTuple):
    """An object, among those that enclose a key."""

    node: Cursor
    field: Field


class _Home(NamedTuple):
    """Where keys belong: some steps down from an object that encloses them."""

    start: Level
    steps: tuple[str, ...]

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.start.field.path, *self.steps)


def unknown_keys(levels: tuple[Level, ...]) -> Iterator[Violation]:
    """Of the last object. Keys that belong in the same other place are one violation."""
    node, field = levels[-1]
    named = field.named
    misplaced: dict[tuple[str, ...], tuple[_Home, list[Cursor]]] = {}
    for key in (node.get(name) for name in node.names() if name not in named):
        if is_placeholder(key.name):
            continue
        homes = _homes(key, levels)
        if len(homes) == 1:
            misplaced.setdefault(homes[0].path, (homes[0], []))[1].append(key)
        elif homes:
            places = listed([_shown(home.path) for home in homes], "or")
            yield _violation(key, field, Advice(f"move it {places}"), (*homes[0].path, key.name))
        elif meant := near_miss(key.name, named) or _plural(key.name, field):
            yield _violation(key, field, _renaming(key, meant, levels[-1]), (*field.path, meant))
        else:
            guess = nearest(key.name, named)
            advice = Advice(f"did you mean {guess}?" if guess else "remove it")
            yield _violation(key, field, advice)
    for home, keys in misplaced.values():
        paths = [(*home.path, key.name) for key in keys]
        yield _violation(keys[0], field, _moving(keys, node, home), *paths)


def _violation(key: Cursor, field: Field, advice: Advice, *meant: tuple[str, ...]) -> Violation:
    demand = "is not a valid key here"
    return Violation("unknown-key", key, field.path, demand, advice, bool(meant), meant)


def _plural(name: str, field: Field) -> str | None:
    """`tag` is too short for a near miss."""
    return f"{name}s" if f"{name}s" in field.inner else None


def _renaming(key: Cursor, meant: str, level: Level) -> Advice:
    if not level.node.get(meant).absent:
        return Advice(f"use {meant}, which is set too")
    can_rename = fits(key, level.field.inner[meant])
    return Advice(f"use {meant}", (RenameKey(key.place, meant),) if can_rename else ())


def _homes(key: Cursor, levels: tuple[Level, ...]) -> list[_Home]:
    """The nearest objects that take this key. One in a list counts only if there is no other."""
    if key.name in _COMMON_NAMES:
        return []
    found = [
        _Home(level, steps)
        for level in reversed(levels)
        for steps in _ways_to(key, level.field, ())
    ]
    if outside_lists := [home for home in found if ITEMS not in home.steps]:
        first = outside_lists[0].start
        below_first = [home for home in outside_lists if home.start is first]
        least = min(len(home.steps) for home in below_first)
        return [home for home in below_first if len(home.steps) == least]
    return found[:1] if len({home.path for home in found}) == 1 else []


def _ways_to(key: Cursor, field: Field, steps: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for name, inner in field.inner.items():
        if name == key.name and fits(key, inner):
            yield steps
        yield from _ways_to(key, inner, (*steps, name))


def _shown(path: tuple[str, ...]) -> str:
    return f"under {'.'.join(path).replace(f'.{ITEMS}', ITEMS)}" if path else "to the top level"


def _moving(keys: list[Cursor], holder: Cursor, home: _Home) -> Advice:
    names = listed(["it", *(key.name for key in keys[1:])], "and")
    text = f"move {names} {_shown(home.path)}"
    if ITEMS in home.steps:
        return Advice(text)
    if not all(home.start.node.get(*home.steps, key.name).absent for key in keys):
        return Advice(f"{text}, where it may be set already")
    return Advice(text, _move(keys, holder, home))


def _move(keys: list[Cursor], holder: Cursor, home: _Home) -> tuple[Change, ...]:
    """Empty if it cannot be written without losing something of the author's."""
    container, steps = home.start.node, list(home.steps)
    while steps and not container.get(steps[0]).absent:
        container = container.get(steps.pop(0))
    entries = {key.name: _as_written(key) for key in keys}
    if not isinstance(container.data, Map) or None in entries.values():
        return ()
    for step in reversed(steps):
        entries = {step: entries}
    removals: list[Change] = [ReplaceEntry(key.place, {}) for key in keys]
    if container is holder:
        return (ReplaceEntry(keys[0].place, entries), *removals[1:])
    last, body = keys[-1].place.sites[-1].entry, container.data.body
    if body and body.span.source is last.source and body.span.end == last.end:
        # The entries go in at the end of this very line, so it takes the line break before it.
        start = last.source.line_start(last.start) - 1
        around = last.source.text[start : last.source.line_end(last.end)]
        if len(keys) > 1 or around.strip() != last.text:
            return ()
        removals = [ReplaceText(last._replace(start=start), "", keys[-1].place)]
    return (*removals, AddEntries(container.place, entries))


def _as_written(key: Cursor) -> NewValue | None:
    site, setting = key.place.sites[-1] if key.place.sites else None, key.anything()
    if site and site.syntax == "yaml" and "\n" in site.entry.text:
        # A YAML block is written anew from its value, which has no comments, anchors or variables.
        return None if re.search(r"[#&*$|>{]", site.entry.text) else setting.value
    return setting if site and not key.unset else None
