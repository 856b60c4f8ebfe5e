"""One input of a node group: its value, its spelling and where it was written."""

from __future__ import annotations

from enum import Enum, IntEnum, auto
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from eksnglint.model.span import Span

T = TypeVar("T")

# "computed" marks what can be pointed at but not edited, such as a key made by `yamlencode`.
# "value" marks YAML of which only the value can be edited, as in a patch or in a chart's values.
Syntax = Literal["hcl", "hcl-block", "json", "yaml", "toml", "computed", "value"]


class Site(NamedTuple):
    """One `key = value`, block or list item that a value passed through."""

    entry: Span
    key: Span | None
    value: Span
    syntax: Syntax


class Body(NamedTuple):
    """The literal text of a map or list, where a fix can add to it."""

    span: Span
    syntax: Syntax
    block_type: str = ""  # Set when it is the body of a block, such as "module".


class Place(NamedTuple):
    name: str
    # From where the value was typed to where the source reads it; empty if it was left out.
    sites: tuple[Site, ...]
    parent: Place | None
    body: Body | None = None
    # The only keys that survive a variable's type, if one applies.
    allowed_keys: frozenset[str] | None = None
    # Other keys that are part of the same mistake. Suppressing one of them suppresses this too.
    stands_for: tuple[Place, ...] = ()

    @property
    def written(self) -> Place:
        """This place, or the nearest enclosing one that appears in a file."""
        place = self
        while not place.sites and place.parent:
            place = place.parent
        return place

    @property
    def span(self) -> Span:
        return self.written.sites[0].entry

    @property
    def is_declaration(self) -> bool:
        """Whether this is a module call or a resource."""
        return self.body is not None and self.body.block_type in ("module", "resource")

    @property
    def handed_on(self) -> Site | None:
        """Returns the line of a patch, or of a chart's values, that supplies this value
        unchanged.
        """
        is_so = self.sites and self.sites[0].syntax == "value"
        return self.sites[0]._replace(syntax="yaml") if is_so else None

    def at_key(self) -> Place:
        """The same place, for a fault in the key rather than in the value given to it."""
        return self._replace(sites=self.sites[-1:])

    def in_own_code(self) -> Place:
        """This place or, if it is in fetched code, the user's call that leads there."""
        if not (self.written.sites and self.span.source.is_fetched):
            return self
        calls = (
            step.at_key()
            for step in self.lineage()
            if step.sites and (step.is_declaration or not step.parent)
        )
        return next((call for call in calls if not call.span.source.is_fetched), self)

    def lineage(self) -> list[Place]:
        return [self, *(self.parent.lineage() if self.parent else [])]


class Presence(IntEnum):
    """How sure it is that an unknown value is not null or empty."""

    MAYBE = 0  # One branch or fallback is null or empty.
    LIKELY = 1  # Taken out of an unknown collection.
    CERTAIN = 2  # A required variable, or the attribute of a resource.


class State(Enum):
    DEFAULT = "default"
    GIVEN = "given"
    UNKNOWN = "unknown"


class Whose(Enum):
    """Who supplies a value that the user left out."""

    MODULE = auto()  # The module, at the release that the group uses.
    EKS = auto()
    EC2 = auto()
    IMAGE = auto()
    LAUNCHER = auto()  # Karpenter or eksctl.
    KUBERNETES = auto()


class Setting(NamedTuple, Generic[T]):
    value: T | None  # None when unknown, or unset with no default.
    state: State
    place: Place
    presence: Presence = Presence.CERTAIN
    whose: Whose | None = None  # Set on a default that has a value.
    reason: str = ""  # Why it is unknown, where that can be said.

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def given(self) -> bool:
        return self.state is State.GIVEN

    @property
    def unknown(self) -> bool:
        return self.state is State.UNKNOWN

    @property
    def asked(self) -> bool:
        """Whether the user set a non-empty value, even one that cannot be resolved."""
        if self.unknown:
            return self.presence is not Presence.MAYBE
        return self.given and self.value not in ("", ())

    @property
    def surely_asked(self) -> bool:
        return self.asked and self.presence is Presence.CERTAIN

    @property
    def unset(self) -> bool:
        return not self.unknown and not self.asked

    def otherwise(self, default: T | None, whose: Whose | None = None) -> Setting[T]:
        if self.state is not State.DEFAULT or (
            self.whose is Whose.MODULE and whose is not Whose.MODULE
        ):
            return self  # A default that the module sends leaves nothing for another to choose.
        return Setting(default, State.DEFAULT, self.place, whose=None if default is None else whose)


def as_list(setting: Setting[T]) -> Setting[tuple[T, ...]]:
    return Setting((setting.value,) if setting.value else None, *setting[1:])


def fixed(value: T | None, place: Place, name: str = "", whose: Whose | None = None) -> Setting[T]:
    """A value that the platform decides, with no key of its own under `place`."""
    return Setting(
        value, State.DEFAULT, Place(name, (), place), whose=None if value is None else whose
    )


def unresolved(place: Place, name: str = "") -> Setting[T]:
    return Setting(None, State.UNKNOWN, Place(name, (), place), Presence.MAYBE)


# This stands for an input that a source does not have. No finding can point at it.
UNSET: Setting[Any] = Setting(None, State.DEFAULT, Place("", (), None))
