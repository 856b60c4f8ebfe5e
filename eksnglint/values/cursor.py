"""A cursor over values, which adapters use to take out settings with their places."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from eksnglint.model.setting import Place, Presence, Setting, State, Whose
from eksnglint.model.text import Text
from eksnglint.values import convert
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    is_empty,
    is_unknown,
    presence_of,
    reason_of,
    unknown,
)

T = TypeVar("T")


class Cursor:
    __slots__ = ("data", "place", "value", "whose")

    def __init__(self, value: Value | None, name: str, parent: Place | None) -> None:
        self.value: Value | None = value
        self.whose: Whose | None = None  # Set on a default that a source supplies.
        self.data: object = value.data if value else None
        if value is None:
            self.place = Place(name, (), parent)
        elif value.supplied:
            self.place, self.whose = value.supplied
            self.value = None if value.data is None and not value.sites else value
        elif isinstance(data := value.data, Map):
            self.place = Place(name, value.sites, parent, data.body, data.allowed_keys)
        else:
            body = data.body if isinstance(data, Seq) else None
            self.place = Place(name, value.sites, parent, body)

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def absent(self) -> bool:
        return self.value is None

    @property
    def unset(self) -> bool:
        """Absent, null or empty."""
        return self.value is None or is_empty(self.value)

    @property
    def unknown(self) -> bool:
        return self.value is not None and is_unknown(self.value)

    @property
    def partial(self) -> bool:
        """Unknown, or a collection that may hold more than can be seen."""
        return self.unknown or (isinstance(self.data, Seq | Map) and bool(self.data.maybe))

    @property
    def reason(self) -> str:
        return reason_of(self.value) if self.value else ""

    def get(self, *path: str) -> Cursor:
        node = self
        for key in path:
            data = node.data
            if isinstance(data, Map):
                found = data.find(key)
            else:
                found = node._part(key) if node.unknown else None
            node = Cursor(found, key, node.place)
        return node

    def _part(self, key: str) -> Value:
        return unknown(self.reason).made_by("index", self.value, key)

    def names(self) -> list[str]:
        return list(self.data.items) if isinstance(self.data, Map) else []

    def children(self) -> list[Cursor]:
        """The members that are surely there: a list's in order, a map's by key."""
        if isinstance(self.data, Seq):
            return [Cursor(item, str(i), self.place) for i, item in enumerate(self.data.items)]
        return [self.get(key) for key in sorted(self.names())]

    def possible_children(self) -> list[tuple[str | None, Cursor]]:
        """Each member with its key, and a stand-in for those that may be there."""
        # A value that a source supplies is named after the user's key, so take keys from the map.
        children = self.children()
        keys = sorted(self.names()) or [child.name for child in children]
        found: list[tuple[str | None, Cursor]] = list(zip(keys, children, strict=True))
        if isinstance(self.data, Map):
            found += [
                (key, Cursor(value, key or "*", self.place)) for key, value in self.data.maybe
            ]
        elif isinstance(self.data, Seq):
            found += [(None, Cursor(value, "*", self.place)) for value in self.data.maybe]
        return found

    def block(self, name: str) -> Cursor:
        """A nested block that appears at most once. JSON syntax writes it as a bare object."""
        node = self.get(name)
        if not isinstance(node.data, Seq):
            return node
        if node.data.items:
            return Cursor(node.data.items[0], name, self.place)
        return Cursor(node._part(name) if node.data.maybe else None, name, self.place)

    def _setting(self, read: Callable[[Value], T]) -> Setting[T]:
        if self.value is None or self.value.data is None:
            return Setting(None, State.DEFAULT, self.place)
        if self.unknown:
            return Setting(
                None, State.UNKNOWN, self.place, presence_of(self.value), reason=self.reason
            )
        try:
            state = State.DEFAULT if self.whose else State.GIVEN
            return Setting(read(self.value), state, self.place, whose=self.whose)
        except InvalidValue:
            return Setting(None, State.UNKNOWN, self.place, Presence.MAYBE)

    def string(self) -> Setting[str]:
        return self._setting(convert.to_str)

    def integer(self) -> Setting[int]:
        return self._setting(convert.to_int)

    def boolean(self) -> Setting[bool]:
        return self._setting(convert.to_bool)

    def strings(self) -> Setting[tuple[str, ...]]:
        def read(value: Value) -> tuple[str, ...]:
            if not isinstance(value.data, Seq):
                raise InvalidValue("a list is needed")
            return tuple(convert.to_str(item) for item in value.data.items)

        doubtful = self if self.partial else next((c for c in self.children() if c.unknown), None)
        if self.value and doubtful:
            return Setting(
                None, State.UNKNOWN, self.place, presence_of(self.value), reason=doubtful.reason
            )
        return self._setting(read)

    def anything(self) -> Setting[Any]:
        """Reads a setting of any type, for when it only matters whether it is set."""
        if self.unset:
            return Setting(None, State.DEFAULT, self.place)
        if self.value and self.partial:
            return Setting(
                None, State.UNKNOWN, self.place, presence_of(self.value), reason=self.reason
            )
        return self._setting(convert.to_plain)

    def text(self) -> Text:
        """Returns the string with its origins: empty if unset, or a hole if it is a collection."""
        if self.value is None or self.value.data is None:
            return Text("")
        value = self._part("") if isinstance(self.data, Seq | Map) else self.value
        return convert.to_text(value, self.place.span if self.place.written.sites else None)

    def string_map(self) -> dict[str, Setting[str]]:
        return {key: self.get(key).string() for key in self.names()}

    @property
    def wholly_unknown(self) -> bool:
        return isinstance(self.data, Unknown)
