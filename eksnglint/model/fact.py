"""A value that a node gets, with where it came from. `show` prints these; policies judge them."""

from __future__ import annotations

from typing import Any, NamedTuple

from eksnglint.model.setting import Place


class Record(dict[str, Any]):
    """An object whose keys are the names of our own fields. Those of a plain dict are a user's."""


class Fact(NamedTuple):
    value: Any  # A plain value, or a list or dict of facts.
    place: Place | None = None  # Where it is written, or would be.
    is_typed: bool = False  # The user wrote it, at `place`.
    note: str = ""  # Whose default it is, or why it is unknown.
    # If the value is a list or dict, this means that it may have more members.
    unknown: bool = False

    @property
    def members(self) -> list[Fact]:
        if isinstance(self.value, dict):
            return list(self.value.values())
        return self.value if isinstance(self.value, list) else []

    @property
    def unknown_parts(self) -> list[Fact]:
        own = [self] if self.unknown else []
        return own + [part for member in self.members for part in member.unknown_parts]

    def plain(self) -> Any:
        """Returns the value as JSON data, with None for what is unknown."""
        if isinstance(self.value, dict):
            return type(self.value)({name: member.plain() for name, member in self.value.items()})
        if isinstance(self.value, list):
            return [member.plain() for member in self.value]
        return self.value

    def without_places(self) -> Fact:
        """Returns a copy without places, as each holds a file's text that results must not
        carry.
        """
        value = self.value
        if isinstance(value, dict):
            value = type(value)({name: part.without_places() for name, part in value.items()})
        elif isinstance(value, list):
            value = [member.without_places() for member in value]
        return self._replace(value=value, place=None)

    def member(self, key: str | int) -> Fact:
        """Returns a member. A missing one is unset, or unknown if there may be more members."""
        found = self.value[key] if isinstance(key, int) else (self.value or {}).get(key)
        return found or self._replace(value=None)
