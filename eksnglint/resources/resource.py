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
    """An input of a module call that reached no argument of its resources."""

    name: str
    value: Value
    why: str  # Empty where the model cannot tell that the key does nothing.


class Declaration:
    """What the user wrote to get a resource: its own block, or a key of a module call.

    A source that makes resources for the user overrides the methods, to speak of its own inputs.
    """

    def __init__(self, address: str, place: Place, key: str | None = None) -> None:
        self.address, self.key, self.place = address, key, place
        self.call = place  # The module call, which other groups may share.
        self.is_key_unknown = False
        self.launcher: Launcher | None = None
        # Set if the resource itself does not refer to a cluster.
        self.cluster: Resource | None = None

    def claimed_os(self) -> OS | None:
        """Returns the OS that the user declares for a custom AMI, in an input that is not sent."""
        return None

    def own_image(self) -> Image | None:
        """The stock image that the source looks up, where the user gives none."""
        return None

    def with_advice(self, template: Template, image: Image) -> Template:
        return template

    def completed(self, group: NodeGroup) -> NodeGroup:
        """Returns the group with its ignored inputs, and with advice in the source's own terms."""
        return group

    def unsent_inputs(self) -> Iterator[UnsentInput]:
        return iter(())

    def used_inputs(self) -> frozenset[str]:
        """Returns the names of the inputs that reached a resource. Call `unsent_inputs` first."""
        return frozenset()

    def release(self) -> tuple[str, Place] | None:
        """Returns the release whose defaults apply, such as "module 21.19.0", and where it is
        set.
        """
        return None


class Resource(Owner):
    type: str
    address: str  # In Terraform, its address in the state.
    mode: Mode = "resource"
    key: str | int | None = None  # The instance key, under `count` or `for_each`.
    sure: bool = True  # False if the resource may not exist, or stands for several.
    caller: Place | None = None  # The module call that contains the resource.
    depends_on: tuple[Place, ...] = ()  # Its own `depends_on`, then those of enclosing calls.
    title: str = ""  # What reports call it, if a source made it and the user has no name for it.

    @cached_property
    def arguments(self) -> Value:
        """Returns the arguments as a map, whose entries are evaluated on first use."""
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
        """Returns the unknown values that decide whether the resource exists."""
        return []

    def argument(self, name: str) -> Value | None:
        data = self.arguments.data
        return data.items.get(name) if isinstance(data, Map) else None

    def attribute(self, name: str) -> Value:
        """Returns what a reference to the attribute evaluates to before anything is applied."""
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
        """If `is_call`, `diff` does not expand the call's own outputs within its arguments."""
        self.address, self.node, self.is_call = node.name, node, is_call
        self.arguments = node.value or Value(None)


def resource_behind(node: Cursor, type: str) -> Resource | None:
    """The resource or data source that a value is an attribute of."""
    owner = node.value.owner if node.value else None
    return owner if isinstance(owner, Resource) and owner.type == type else None
