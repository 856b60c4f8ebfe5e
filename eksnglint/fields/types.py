"""What a row of the table of fields is made of."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from eksnglint.model.fact import Fact, Record
from eksnglint.model.setting import Setting


class Type(NamedTuple):
    json: Literal["string", "number", "boolean", "array", "object"]
    # `show` gives a value as it is written, but AWS and Kubernetes take no others than these.
    choices: tuple[str, ...] = ()
    member: "Type | None" = None  # Of a list, or of a map with the user's own keys.
    parts: tuple["Field", ...] = ()  # Of a record.
    # Words a record in one line, given the text of each part.
    summary: Callable[[dict[str, str]], str] | None = None
    lists_unknown: bool = False  # In JSON, the record names its own unresolved parts.

    @property
    def is_map(self) -> bool:
        return self.json == "object" and self.member is not None

    @property
    def is_itemised(self) -> bool:
        """Whether `show --group` gives each member a line of its own."""
        return self.is_map or bool(self.member and self.member.parts)

    def part(self, name: str) -> "Type | None":
        if self.is_map:
            return self.member
        return next((part.type for part in self.parts if part.name == name), None)

    def facts_of(self, subject: Any) -> Record:
        """Each part of a record, from its getter."""
        return Record({part.name: part.get(subject) for part in self.parts})


def _has_unknown_part(fact: Fact) -> bool:
    return bool(fact.unknown_parts)


class Field(NamedTuple):
    name: str
    type: Type
    get: Callable[[Any], Fact]  # Is given a `Subject`, or what its record describes.
    description: str
    # False for one that names the group or repeats another, which `show --group` leaves out.
    has_origin: bool = True
    # Whether JSON names it in `unknown`.
    is_unresolved: Callable[[Fact], bool] = _has_unknown_part
    # For one that JSON gives as it is sent, without what a template or EKS fills in.
    sent: Callable[[Any], Setting[Any]] | None = None


TEXT, NUMBER, BOOLEAN = Type("string"), Type("number"), Type("boolean")


def one_of(*choices: str) -> Type:
    return Type("string", choices)


def list_of(member: Type) -> Type:
    return Type("array", member=member)


def map_of(member: Type) -> Type:
    return Type("object", member=member)


def record(
    *parts: Field,
    summary: Callable[[dict[str, str]], str] | None = None,
    lists_unknown: bool = False,
) -> Type:
    return Type("object", parts=parts, summary=summary, lists_unknown=lists_unknown)
