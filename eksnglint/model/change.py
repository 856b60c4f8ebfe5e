"""Edits, described in terms of keys and values. `fix/` turns them into text."""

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
    place: Place  # The place of the value that contains the text.


class ReplaceEntry(NamedTuple):
    """Replaces an entry with `entries`, or removes it if they are empty."""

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
    why: str  # The text of the comment above the blocks.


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
    # True if it is held back only as unnecessary here. Another environment may still need it.
    is_needless: bool = False
    # What it changes that needs `--unsafe-fixes`, such as "network access".
    unsafe: str = ""
    # True if it suits only the group's present AMI, and so must not go in code that serves others.
    depends_on_image: bool = False
    besides: tuple[str, ...] = ()  # What it does that the description does not say.
