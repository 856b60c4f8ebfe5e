"""Learns which names a root expects in `terraform.workspace` or a variable, from how it uses it."""

from __future__ import annotations

from eksnglint.model.setting import Presence
from eksnglint.model.text import Text
from eksnglint.values.value import Map, Owner, Seq, Value, is_unknown, unknown


class Choices(Owner):
    """The owner of the workspace's or the variable's value, so it follows that everywhere."""

    def __init__(self, default: str = "") -> None:
        self.default = default
        self.found: dict[str, None] = {}
        self.is_asked_for = False
        self.is_closed = False  # Any other name would fail the plan.

    def stand_in(self) -> Value:
        self.is_asked_for = True
        reason = "terraform.workspace is not set (pass --workspace NAME)"
        return unknown(reason, Presence.CERTAIN)._replace(owner=self)


def choices_of(value: Value) -> Choices | None:
    return value.owner if isinstance(value.owner, Choices) else None


def note_choices(candidate: Value, choices: Value, is_closed: bool = False) -> None:
    """`candidate` is looked up in, or compared with, `choices`: a map, a list or one name."""
    if (names := choices_of(candidate)) is None:
        return
    data = choices.data
    if isinstance(data, Map):
        names.found |= dict.fromkeys(data.items)
        names.is_closed |= is_closed and not data.maybe
        return
    for value in data.items if isinstance(data, Seq) else [choices]:
        if isinstance(value.data, Text) and value.data.chars and not is_unknown(value):
            names.found[value.data.chars] = None
