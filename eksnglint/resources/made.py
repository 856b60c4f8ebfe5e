"""Resources that a source makes on the user's behalf, and the values of their arguments.

Each value keeps the place of the user's own key, so a reader's finding points at that key.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import dropwhile

from eksnglint.model.setting import Place, Presence, Whose
from eksnglint.model.text import Text
from eksnglint.resources.resource import Declaration, Lifecycle, Resource
from eksnglint.values.convert import from_plain, to_bool, to_text
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import (
    NULL,
    Input,
    InvalidValue,
    LazyItems,
    Map,
    Seq,
    Supplied,
    Value,
    is_empty,
    is_unknown,
    mapping,
    presence_of,
    reason_of,
    sequence,
    string,
    unknown,
)

# Each argument's value, or a function for one that takes work and may never be needed.
Arguments = Mapping[str, Value | Callable[[], Value]]


class Made(Resource):
    def __init__(
        self,
        type: str,
        address: str,
        declaration: Declaration,
        arguments: Arguments,
        title: str = "",
        lifecycle: Lifecycle | None = None,
        doubts: Callable[[], list[Input]] = list,
    ) -> None:
        self.type, self.address, self.title = type, address, title or address
        self.declaration, self.lifecycle = declaration, lifecycle or Lifecycle()
        self._arguments, self._doubts = arguments, doubts

    @cached_property
    def arguments(self) -> Value:
        return block(self.declaration.place, self._arguments)

    def doubts(self) -> list[Input]:
        return self._doubts()


def block(place: Place, arguments: Arguments) -> Value:
    """Returns a resource's body or a nested block. An omitted argument is reported at `place`."""

    def compute(name: str) -> Value | None:
        argument = arguments.get(name)
        try:
            return argument() if callable(argument) else argument
        except InvalidValue as error:
            return unknown(f"{name} cannot be evaluated: {error}")

    return Value(Map(LazyItems(arguments.keys, compute)), supplied=Supplied(place))


def supplied(node: Cursor) -> Value:
    """The user's value, or null if the key is left out."""
    return (node.value or NULL)._replace(supplied=Supplied(node.place, node.whose))


def default(data: object, place: Place, whose: Whose = Whose.MODULE) -> Value:
    """Returns the default that the source sends when the user leaves out the key at `place`."""
    if isinstance(data, dict):
        members = {key: default(part, Place(key, (), place), whose) for key, part in data.items()}
        return Value(Map(members), supplied=Supplied(place, whose))
    return from_plain(data)._replace(supplied=Supplied(place, whose))


def or_default(node: Cursor, data: object) -> Value:
    return default(data, node.place) if node.data is None and data is not None else supplied(node)


def first(*values: Value) -> Value:
    """Returns the first value that is neither null nor empty, or else the last."""
    chosen, *later = list(dropwhile(is_empty, values)) or values[-1:]
    # An entry of a map that is partly unknown may not be there, and then the next one counts.
    may_be_absent = chosen.basis and chosen.basis.operation == "entry"
    return chosen.depending_on(*later) if may_be_absent and later else chosen


def truth(switch: Value) -> bool | None:
    """Returns the switch as a boolean, or None if it is unknown."""
    try:
        return None if is_unknown(switch) else switch.data is not None and to_bool(switch)
    except InvalidValue:
        return None


def choice(
    switch: Value, on: Callable[[], Value], off: Callable[[], Value] = lambda: NULL
) -> Value:
    is_on = truth(switch)
    if is_on is None:
        branches = on(), off()
        presence = min(map(presence_of, branches))
        return unknown(reason_of(switch), presence).made_by("either", switch, *branches)
    chosen = on() if is_on else off()
    # Adding the switch's sites lets `diff` name an edit to it as the cause of the new value.
    return (
        chosen._replace(sites=(*chosen.sites, *switch.sites)) if chosen.data is not None else chosen
    )


def joined(*parts: Value | str) -> Value:
    """Joins the parts into one string, as a source does to build a name."""
    texts = [
        part if isinstance(part, str) else Text("") if part.data is None else to_text(part)
        for part in parts
    ]
    return string(Text.join(texts))


def names(
    name: Value, uses_prefix: Value, separator: Value | str = "-"
) -> dict[str, Callable[[], Value]]:
    return {
        "name": lambda: choice(uses_prefix, lambda: NULL, lambda: name),
        "name_prefix": lambda: choice(uses_prefix, lambda: joined(name, separator)),
    }


def end_to_end(parts: Iterable[Value]) -> Value:
    """Concatenates lists and single values. An unknown list is kept in place of its members."""
    members: list[Value] = []
    maybe: list[Value] = []
    for part in parts:
        if isinstance(part.data, Seq):
            members += part.data.items
            maybe += part.data.maybe
        elif not is_empty(part):
            members.append(part)
    return sequence(members, "list", maybe)


def merged(*maps: Value) -> Value:
    """Merges maps, and later entries win. An unknown map is kept in place of its entries."""
    entries: dict[str, Value] = {}
    maybe: list[tuple[str | None, Value]] = []
    for part in maps:
        if isinstance(part.data, Map):
            entries |= part.data.items
            maybe += part.data.maybe
        elif is_unknown(part):
            maybe.append((None, part))
    return Value(Map(entries, tuple(maybe)))


def computed(what: str, *inputs: Input, presence: Presence = Presence.CERTAIN) -> Value:
    """Returns a value that is known only after apply, and records what it depends on."""
    return unknown(f"{what} is known only after apply", presence).made_by(what, *inputs)


def tag_blocks(maps: list[tuple[Value, bool]]) -> Value:
    """An Auto Scaling group's `tag` blocks, from maps of tags and whether instances get them."""
    blocks: list[Value] = []
    maybe: list[Value] = []
    for tags, propagates in maps:
        for key, tag in Cursor(tags, "tags", None).possible_children():
            name = string(key) if key else computed("its key", tag.value)
            arguments = {
                "key": name,
                "value": tag.value or NULL,
                "propagate_at_launch": Value(propagates),
            }
            is_sure = isinstance(tags.data, Map) and key in tags.data.items
            (blocks if is_sure else maybe).append(mapping(arguments))
    return sequence(blocks, "list", maybe)


def with_places(node: Cursor) -> Value:
    """Returns the map with a place on each entry, so that the places survive a merge."""
    if node.value is None or not isinstance(node.data, Map):
        return supplied(node)
    entries = {name: supplied(node.get(name)) for name in node.names()}
    return node.value._replace(data=node.data._replace(items=entries))
