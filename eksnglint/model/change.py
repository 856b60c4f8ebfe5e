"""Edits said in terms of keys and values. `fix/` turns them into text."""

from typing import Any, NamedTuple

from eksnglint.model.setting import Place
from eksnglint.model.span import Span

# New content is plain data. A `Setting` inside it stands for the author's own expression.
NewValue = Any
# A size that is given by an expression which cannot be resolved.
UNKNOWN_GIB = -1


class RenameKey(NamedTuple):
    place: Place
    name: str


class SetValue(NamedTuple):
    place: Place
    content: NewValue


class ReplaceText(NamedTuple):
    span: Span
    text: str
    place: Place  # Of the value that the text is part of.


class ReplaceEntry(NamedTuple):
    """With no entries, it removes the key."""

    place: Place
    entries: dict[str, NewValue]


class AddEntries(NamedTuple):
    container: Place
    entries: dict[str, NewValue]


class AddItem(NamedTuple):
    container: Place
    content: NewValue


class Move(NamedTuple):
    """What a `moved` block says."""

    old: str
    new: str


class AddMoves(NamedTuple):
    place: Place  # The module call that the blocks follow. Addresses are relative to its module.
    moves: tuple[Move, ...]
    why: str  # For the comment above them.


Change = RenameKey | SetValue | ReplaceText | ReplaceEntry | AddEntries | AddItem | AddMoves


class Advice(NamedTuple):
    """What to write, in a source's own spelling."""

    text: str
    changes: tuple[Change, ...] = ()
    held_back: str = ""  # Why the author has to act before these changes are made.
    besides: tuple[str, ...] = ()  # What else they do, such as "moves disk_type into it".


class Proposal(NamedTuple):
    description: str
    changes: tuple[Change, ...]
    replaces_nodes: bool = True
    # The size that the data volume must have afterwards, which `--fix` verifies.
    delivers_gib: int | None = None
    # Why only the author can make it, such as "it would shrink the volume". Empty if `--fix` may.
    held_back: str = ""
    # It is held back only for being needless here, so another environment may still ask for it.
    is_needless: bool = False
    # What it changes that needs `--unsafe-fixes`, such as "network access".
    unsafe: str = ""
    # It is right only for the group's present image, so it must not go where any image is served.
    depends_on_image: bool = False
    besides: tuple[str, ...] = ()  # What it does that the description does not say.
