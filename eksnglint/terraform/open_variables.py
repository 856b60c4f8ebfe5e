"""Root variables that take their default here, though a pipeline may pass another value."""

from __future__ import annotations

from collections.abc import Container, Mapping

from eksnglint.model.setting import Presence
from eksnglint.model.text import Text
from eksnglint.terraform.choices import Choices
from eksnglint.values.value import Map, Seq, Value, string, unknown


class OpenVariables:
    """Makes on/off variables unknown, and records what each string variable is compared with."""

    def __init__(self, names: Container[str] = (), chosen: Mapping[str, str] = {}) -> None:
        self._names, self._chosen = names, chosen
        self.switches: dict[str, None] = {}
        self.choices: dict[str, Choices] = {}

    def value_of(self, name: str, default: Value) -> Value:
        if name not in self._names:
            return default
        if name in self._chosen:
            return string(self._chosen[name])
        if _is_a_switch(default):
            self.switches[name] = None
            presence = Presence.CERTAIN if isinstance(default.data, bool) else Presence.MAYBE
            return unknown(f"var.{name} may be set", presence).made_by("unset", name)
        if isinstance(default.data, Text):
            choices = self.choices.setdefault(name, Choices(default.data.chars))
            return default._replace(owner=choices)
        return default


def _is_a_switch(default: Value) -> bool:
    """Whether a default is a bool, or an empty value that disables something until it is set."""
    data = default.data
    if isinstance(data, Map | Seq):
        return not data.items
    return not data.chars if isinstance(data, Text) else data is True or not data
