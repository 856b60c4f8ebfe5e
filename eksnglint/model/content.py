"""A value as plain data, with a digest that is equal wherever and however the value was typed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

# The part of a map that stands for entries whose keys are unknown.
OTHER_KEYS = "*"
# The label of an unknown value whose parts list all the values that it can have.
ONE_OF = "one of"
# The label of what a module chooses by an unknown switch. The candidates are among its parts.
CHOICE = "either"


class Form(Enum):
    SCALAR = auto()
    TEXT = auto()  # A string with unknown pieces, which are its parts.
    LIST = auto()
    SET = auto()
    MAP = auto()
    OBJECT = auto()  # A reference to a resource. Its parts are the arguments that replace it.
    MADE = auto()  # The same, but created inside the module, so no other value can refer to it.
    COMPUTED = auto()  # Unknown. A change in its parts may or may not change the value.


class Origin(NamedTuple):
    path: str
    line: int
    checksum: int = 0  # The checksum of the line's text, which shows which origin was edited.


class Content(NamedTuple):
    form: Form
    # What identifies it apart from its parts: the digest of its text, an address, or an operation.
    label: str
    parts: Mapping[str, Content]
    digest: str
    shown: str = ""  # The text to print, with secrets masked.
    origins: tuple[Origin, ...] = ()  # Empty for what the user did not write.
    may_be_null: bool = False
    is_sensitive: bool = False

    def get(self, *path: str) -> Content | None:
        if not path:
            return self
        part = self.parts.get(path[0]) if self.form in (Form.MAP, Form.LIST) else None
        return part.get(*path[1:]) if part else None

    def within(self, *path: str) -> Content | None:
        """Like `get`, but a block may also be a list of one."""
        found: Content | None = self
        for step in path:
            found = found and (found.get(step) or found.get("0", step))
        return found

    def text(self, *path: str) -> str | None:
        """Returns the known string, number or bool at `path` as text, or else None."""
        found = self.get(*path)
        return found.shown if found and found.form is Form.SCALAR else None

    def members(self) -> list[Content]:
        return list(self.parts.values())

    def rebuilt(self, parts: Parts, form: Form | None = None, label: str | None = None) -> Content:
        made = build(form or self.form, self.label if label is None else label, parts)
        return Content(*made[:4], *self[4:])


Parts = Mapping[str, Content | None] | Iterable[Content | None]


def digest_of(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=12).hexdigest()


def build(form: Form, label: str, parts: Parts = (), shown: str = "") -> Content:
    """Builds a `Content` and its digest, leaving out the parts that are None."""
    if form is Form.SET:
        members = parts.values() if isinstance(parts, Mapping) else parts
        unique = {member.digest: member for member in members if member}
        parts = [unique[digest] for digest in sorted(unique)]
    if isinstance(parts, Mapping):
        named = {key: part for key, part in parts.items() if part}
    else:
        named = {str(position): part for position, part in enumerate(filter(None, parts))}
    summary = tuple([(key, part.digest) for key, part in named.items()])
    return Content(form, label, named, _digest_of_parts(form.name, label, summary), shown)


@lru_cache(maxsize=4096)  # Most groups share most of their blocks.
def _digest_of_parts(form: str, label: str, parts: tuple[tuple[str, str], ...]) -> str:
    return digest_of(repr((form, label, sorted(parts))))


@lru_cache(maxsize=1024, typed=True)  # Most are defaults, which every group repeats.
def scalar(value: str | float | bool) -> Content:
    """Builds a scalar. 80 and "80" are equal, as Terraform converts freely between them."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return build(Form.SCALAR, digest_of(text), shown=text)


def record(parts: Mapping[str, Content | None]) -> Content:
    return build(Form.MAP, "", parts)


def listing(members: Iterable[Content | None]) -> Content:
    return build(Form.LIST, "", members)


def computed(operation: str, parts: Parts, shown: str = "") -> Content:
    return build(Form.COMPUTED, operation, parts, shown)._replace(may_be_null=True)


def literal(data: object) -> Content | None:
    """Converts plain data that is not written in any file, such as a default."""
    if data is None:
        return None
    if isinstance(data, dict):
        return record({key: literal(value) for key, value in data.items()})
    if isinstance(data, list | tuple):
        return listing(map(literal, data))
    return scalar(data) if isinstance(data, str | int | float) else None


NOTHING = record({})
