"""One thing that is sent to AWS or Kubernetes, with its arguments in that API's own spelling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from eksnglint.model.group import Image, NodeGroup, Template
from eksnglint.model.platform import OS, Launcher
from eksnglint.model.setting import Place, Presence
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Input, Map, Owner, Unknown, Value

# A "module" is a call whose code is not read, and an "object" is a Kubernetes-style document.
Mode = Literal["resource", "data", "module", "object"]
ArgumentPath = tuple[str, ...]

# Attributes that a provider always fills in. Any other may come back empty.
_ALWAYS_SET = frozenset({"id", "arn", "name", "value", "insecure_value", "image_id", "key_name"})


class Lifecycle(NamedTuple):
    # The paths of `ignore_changes`, without the index of a block. The empty path stands for all.
    ignored: tuple[ArgumentPath, ...] = ()
    creates_first: bool = False

    def ignores(self, path: Sequence[str]) -> bool:
        return any(tuple(path[: len(ignored)]) == ignored for ignored in self.ignored)


class Trigger(NamedTuple):
    """One member of `replace_triggered_by`."""

    resource: Resource
    attribute: str
    value: Value


class UnsentInput(NamedTuple):
    """A key that the user gave to a call, and that reached no argument of its resources."""

    name: str
    value: Value
    why: str  # Empty where the model cannot tell that the key does nothing.


class Declaration:
    """What the user wrote to get a resource: its own block, or a key of a module call.

    A source that makes resources for the user overrides the methods, to speak of its own inputs.
    """

    def __init__(self, address: str, place: Place, key: str | None = None) -> None:
        self.address, self.key, self.place = address, key, place
        self.call = place  # What it shares with the other groups of the same call.
        self.is_key_unknown = False
        self.launcher: Launcher | None = None
        self.cluster: Resource | None = None  # Where the resource itself does not refer to one.

    def claimed_os(self) -> OS | None:
        """What the user says that a custom image is, in an input that is not sent."""
        return None

    def own_image(self) -> Image | None:
        """The stock image that the source looks up, where the user gives none."""
        return None

    def with_advice(self, template: Template, image: Image) -> Template:
        return template

    def completed(self, group: NodeGroup) -> NodeGroup:
        """The group with its ignored inputs, and with advice in the source's own words."""
        return group

    def unsent_inputs(self) -> Iterator[UnsentInput]:
        return iter(())

    def used_inputs(self) -> frozenset[str]:
        """The names of the others, once `unsent_inputs` has told them apart."""
        return frozenset()

    def release(self) -> tuple[str, Place] | None:
        """Whose defaults apply, such as "module 21.19.0", and where that is chosen."""
        return None


class Resource(Owner):
    type: str
    address: str  # In Terraform, its address in the state.
    mode: Mode = "resource"
    key: str | int | None = None  # Of an instance of a block that is repeated.
    sure: bool = True  # False for one that may not exist, or that stands for several.
    caller: Place | None = None  # The module call that it lies in.
    depends_on: tuple[Place, ...] = ()  # Its own, then that of each call around it.
    title: str = ""  # What reports call it, if a source made it and the user has no name for it.

    @cached_property
    def arguments(self) -> Value:
        """A map, whose entries are worked out when they are first asked for."""
        raise NotImplementedError

    @cached_property
    def node(self) -> Cursor:
        return Cursor(self.arguments, self.address, self.caller)

    @cached_property
    def declaration(self) -> Declaration:
        return Declaration(self.address, self.node.place)

    @cached_property
    def lifecycle(self) -> Lifecycle:
        return Lifecycle()

    def triggers(self) -> Iterator[Trigger]:
        return iter(())

    def doubts(self) -> list[Input]:
        """What decides whether it exists, where that is not known."""
        return []

    def argument(self, name: str) -> Value | None:
        data = self.arguments.data
        return data.items.get(name) if isinstance(data, Map) else None

    def attribute(self, name: str) -> Value:
        """What a reference to it gives before anything is applied."""
        value = None if name in ("id", "arn") else self.argument(name)
        if value is None or value.data is None:
            presence = Presence.CERTAIN if name in _ALWAYS_SET else Presence.MAYBE
            value = Value(Unknown(f"{self.address}.{name} is known only after apply", presence))
            value = value.made_by("attribute", self, name)
        return value._replace(owner=self, supplied=None)


class Unseen(Resource):
    """A module call, template or manifest that may declare nodes, and that cannot be read."""

    type = "unseen"
    sure = False

    def __init__(self, node: Cursor, is_call: bool = True) -> None:
        """With `is_call`, the outputs that its own arguments refer to do not repeat those."""
        self.address, self.node, self.is_call = node.name, node, is_call
        self.arguments = node.value or Value(None)


def resource_behind(node: Cursor, type: str) -> Resource | None:
    """The resource or data source that a value is an attribute of."""
    owner = node.value.owner if node.value else None
    return owner if isinstance(owner, Resource) and owner.type == type else None
