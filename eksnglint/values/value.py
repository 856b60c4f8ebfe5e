"""The value type. An unknown is a value too, and affects as little around it as possible."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, Protocol

from eksnglint.model import limits
from eksnglint.model.setting import Body, Place, Presence, Site, Whose
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text, Unresolved


class InvalidValue(Exception):
    """Terraform would reject this. `try` and `can` catch it; elsewhere it makes an unknown."""


class LimitExceeded(Exception):
    """A limit in `limits` was exceeded. The evaluator adds the position."""


class Unknown(NamedTuple):
    reason: str
    presence: Presence = Presence.MAYBE


SeqKind = Literal["tuple", "list", "set"]


class Seq(NamedTuple):
    items: tuple[Value, ...]
    kind: SeqKind = "tuple"
    # Stand-ins for members that may be there any number of times, at any index.
    maybe: tuple[Value, ...] = ()
    body: Body | None = None
    weight: int = 1


# Entries that may be there. A key of None stands for any number of unknown keys.
MaybeEntries = tuple[tuple[str | None, "Value"], ...]


class Map(NamedTuple):
    items: Mapping[str, Value]
    maybe: MaybeEntries = ()
    body: Body | None = None
    allowed_keys: frozenset[str] | None = None
    is_typed_map: bool = False
    weight: int = 1

    def find(self, key: str) -> Value | None:
        """The entry, an unknown if it might be there, or None if it surely is not."""
        if (found := self.items.get(key)) is not None or not self.maybe:
            return found
        possible = [value for name, value in self.maybe if name in (None, key)]
        if not possible:
            return None
        return unknown(reason_of(possible[0])).made_by("entry", key, *possible)


Data = None | bool | int | float | Text | Seq | Map | Unknown


class Owner:
    """What a value is a part of, such as a resource. The value keeps it wherever it is passed."""


class Code(Protocol):
    """An expression that could not be evaluated, or the scope that it stands in."""

    def _asdict(self) -> dict[str, object]: ...


class Basis:
    """The operation and inputs that produced a partly unknown value. Only `diff` reads them."""

    __slots__ = ("inputs", "operation")

    def __init__(self, operation: str, inputs: tuple[Input, ...]) -> None:
        self.operation, self.inputs = operation, inputs

    @property
    def operand(self) -> Value:
        """The input of an operation that takes one value."""
        assert isinstance(self.inputs[0], Value)
        return self.inputs[0]


class Type(NamedTuple):
    """A Terraform type."""

    kind: str  # Such as `string`, `list`, `object` or `any`.
    members: tuple[Type, ...] = ()  # A list, set or map has one.
    keys: tuple[str, ...] = ()  # An object's attribute names, sorted, matching `members`.


class Supplied(NamedTuple):
    """The user's key that a source took an argument from, or would have if it were set."""

    place: Place
    whose: Whose | None = None  # Set on a default.


class Value(NamedTuple):
    data: Data
    sites: tuple[Site, ...] = ()
    # What `base64encode`, `yamlencode` or `jsonencode` was given, so it can be read back whole.
    encodes: Value | None = None
    # The resource or data source that this is, or is an attribute of.
    owner: Owner | None = None
    basis: Basis | None = None
    # The type it was converted to, which a null, an unknown or an empty collection cannot show.
    type: Type | None = None
    supplied: Supplied | None = None

    def via(self, site: Site) -> Value:
        return Value(
            self.data, (*self.sites, site), self.encodes, self.owner, self.basis, self.type
        )

    def made_by(self, operation: str, *inputs: Input) -> Value:
        data, sites, encodes, owner, _, type, supplied = self  # `_replace` takes twice as long.
        return Value(data, sites, encodes, owner, Basis(operation, inputs), type, supplied)

    def depending_on(self, *causes: Input) -> Value:
        """Records that this member's key or existence depends on the unknown `causes`."""
        return self.made_by("guard", self.basis, *causes)


# One input of a basis. A function stands for an input that takes work and may never be needed.
Input = Value | Basis | Owner | Code | str | int | Callable[..., object] | None

NULL = Value(None)


class LazyItems(Mapping[str, Value]):
    """Entries that are worked out when first asked for."""

    def __init__(
        self, names: Callable[[], Iterable[str]], compute: Callable[[str], Value | None]
    ) -> None:
        self._names, self._compute = names, compute
        self._done: dict[str, Value | None] = {}

    def __getitem__(self, key: str) -> Value:
        if key not in self._done:
            self._done[key] = self._compute(key)
        if (value := self._done[key]) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(list(self._names()))


def unknown(reason: str, presence: Presence = Presence.MAYBE) -> Value:
    return Value(Unknown(reason, presence))


def string(text: Text | str, span: Span | None = None) -> Value:
    text = Text.computed(text, span) if isinstance(text, str) else text
    check_length(len(text.chars))
    return Value(text)


def number(amount: int | float) -> Value:
    if not abs(amount) < 1e300:
        raise InvalidValue("the number is out of range")
    return Value(int(amount) if amount == int(amount) else amount)


def check_length(characters: int) -> None:
    if characters > limits.STRING_CHARACTERS:
        raise LimitExceeded(
            f"value size is over the limit of {limits.STRING_CHARACTERS} characters"
        )


def check_count(count: int) -> int:
    if count > limits.VALUE_ITEMS:
        raise LimitExceeded(f"value size is over the limit of {limits.VALUE_ITEMS} items")
    return count


def _weigh(members: Iterable[Value]) -> int:
    """Returns a collection's size. A shared member counts each time, as a walk would visit it."""
    total = 1
    for member in members:
        data = member.data
        if isinstance(data, Seq | Map):
            total += data.weight
        else:
            total += 1 + len(data.chars) // 256 if isinstance(data, Text) else 1
        check_count(total)
    return total


def sequence(
    items: Iterable[Value],
    kind: SeqKind = "tuple",
    maybe: Iterable[Value] = (),
    body: Body | None = None,
) -> Value:
    members, possible = tuple(items), tuple(maybe)
    return Value(Seq(members, kind, possible, body, _weigh(members + possible)))


def mapping(
    items: dict[str, Value],
    maybe: Iterable[tuple[str | None, Value]] = (),
    body: Body | None = None,
    allowed_keys: frozenset[str] | None = None,
    is_typed_map: bool = False,
) -> Value:
    possible = tuple(maybe)
    weight = _weigh([*items.values(), *(value for _, value in possible)])
    return Value(Map(items, possible, body, allowed_keys, is_typed_map, weight))


def is_unknown(value: Value) -> bool:
    """True for an unknown, and for a string with a hole."""
    data = value.data
    return isinstance(data, Unknown) or (isinstance(data, Text) and HOLE in data.chars)


def is_empty(value: Value) -> bool:
    data = value.data
    if isinstance(data, Seq | Map):
        return not data.items and not data.maybe
    return data is None or (isinstance(data, Text) and not data.chars)


def first_unknown(value: Value) -> Value | None:
    """The first part of a value that is not wholly known."""
    data = value.data
    if isinstance(data, Seq | Map):
        if data.maybe:
            return value
        members = data.items if isinstance(data, Seq) else data.items.values()
        return next(filter(None, map(first_unknown, members)), None)
    return value if is_unknown(value) else None


def reason_of(value: Value) -> str:
    data = value.data
    if isinstance(data, Seq | Map) and data.maybe:
        last = data.maybe[-1]
        data = (last if isinstance(last, Value) else last[1]).data
    return data.reason if isinstance(data, Unknown) else "it is known only at plan time"


def presence_of(value: Value) -> Presence:
    data = value.data
    if isinstance(data, Unknown):
        return data.presence
    if isinstance(data, Seq | Map):
        return Presence.CERTAIN if data.items else Presence.MAYBE
    if isinstance(data, Text) and not data.chars.replace(HOLE, "").strip():
        return Presence.MAYBE
    return Presence.MAYBE if data is None else Presence.CERTAIN


def hole(behind: Value, span: Span | None) -> Text:
    return Text.computed(HOLE, span)._replace(holes=(behind,))


def values_behind(holes: Iterable[Unresolved | None]) -> list[Value | None]:
    """Narrows holes to `Value`s. `Text` is in a lower layer, so it cannot name that type."""
    return [behind if isinstance(behind, Value) else None for behind in holes]


def explained(result: Value, operation: str, *inputs: Input) -> Value:
    """Records the operation and its inputs on each unknown in `result` that has no basis yet."""
    data = result.data
    if isinstance(data, Text):
        if HOLE not in data.chars or (data.holes and all(data.holes)):
            return result
        behind = unknown("").made_by(operation, *inputs)
        known = data.holes or (None,) * data.chars.count(HOLE)
        return result._replace(
            data=data._replace(holes=tuple(unresolved or behind for unresolved in known))
        )
    is_unclear = isinstance(data, Unknown) or (isinstance(data, Seq) and data.maybe)
    return result.made_by(operation, *inputs) if is_unclear and not result.basis else result


def derived_unknown(*inputs: Value) -> Value:
    """The result of a computation over inputs, at least one of which is unknown."""
    culprits = [part for value in inputs if (part := first_unknown(value))]
    presence = min([Presence.LIKELY, *map(presence_of, culprits)])
    return unknown(reason_of(culprits[0] if culprits else NULL), presence)
