"""Learns which names a root expects in `terraform.workspace` or a variable, from how it uses it."""

from __future__ import annotations

from eksnglint.model.setting import Presence
from eksnglint.model.text import Text
from eksnglint.values.value import Map, Owner, Seq, Value, is_unknown, unknown


class Choices(Owner):
    """Records the names that the workspace or a variable is compared with.

    It is set as the value's owner, so that it follows the value wherever that is passed.
    """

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


def note_choices(value: Value, choices: Value, is_closed: bool = False) -> None:
    """Records that `value` is looked up in, or compared with, a map, a list or one name."""
    if (names := choices_of(value)) is None:
        return
    data = choices.data
    if isinstance(data, Map):
        names.found |= dict.fromkeys(data.items)
        names.is_closed |= is_closed and not data.maybe
        return
    for choice in data.items if isinstance(data, Seq) else [choices]:
        if isinstance(choice.data, Text) and choice.data.chars and not is_unknown(choice):
            names.found[choice.data.chars] = None
