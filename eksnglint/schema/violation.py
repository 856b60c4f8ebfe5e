"""One way in which an object departs from its schema."""

from typing import Literal, NamedTuple

from eksnglint.model.change import Advice
from eksnglint.values.cursor import Cursor


class Violation(NamedTuple):
    problem: Literal["unknown-key", "value", "missing"]
    node: Cursor  # For missing keys, the object that lacks them.
    path: tuple[str, ...]  # Of the node's field or, for an unknown key, of the object that has it.
    demand: str  # Completes a sentence that starts with `subject`.
    advice: Advice
    is_sure: bool = True  # False if a release that is newer than the table may accept it.
    # The paths of the fields that an unknown key, and any that move with it, stand for.
    meant: tuple[tuple[str, ...], ...] = ()
    missing: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        name, parent = self.node.name, self.node.place.parent
        if parent and name.isdecimal():
            return f"an entry of {parent.name}"
        return name or f"a key of {parent.name if parent else 'the object'}"
