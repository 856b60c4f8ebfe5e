"""One group's inputs, resolved as the module resolves them: group, then defaults, then built-in."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from eksnglint.data import modules
from eksnglint.model.platform import Kind
from eksnglint.model.setting import Setting, Whose
from eksnglint.model.spelling import near_miss
from eksnglint.resources.made import or_default, supplied, truth
from eksnglint.resources.resource import Resource
from eksnglint.sources.eks_module.release import Release
from eksnglint.sources.eks_module.shapes import shaped
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Input, Value, unknown

# Arguments that began with `cluster_` before v21.
_ONCE_PREFIXED = frozenset({"enabled_log_types", "additional_security_group_ids", "ip_family",
    "endpoint_private_access", "endpoint_public_access", "endpoint_public_access_cidrs",
    "service_ipv4_cidr", "encryption_config", "remote_network_config", "security_group_id",
    "security_group_name", "security_group_use_name_prefix", "security_group_description",
    "security_group_tags", "security_group_additional_rules"})  # fmt: skip
DEFAULTS = {
    "managed": "eks_managed_node_group_defaults",
    "self-managed": "self_managed_node_group_defaults",
}


class ModuleCall(Resource):
    """A call of the module or of one of its submodules for groups."""

    type = "eks module"
    mode = "module"

    def __init__(
        self,
        address: str,
        arguments: Cursor,
        release: Release,
        submodule: Kind | None,
        scope: Scope,
    ) -> None:
        self.address, self.node, self.scope = address, arguments, scope
        self.arguments = arguments.value or NULL
        self.depends_on = scope.depends_on
        self.release, self.traits, self.submodule = release, release.traits, submodule

    def spelt(self, name: str) -> str:
        """Returns this release's name for an argument, given its newest name."""
        if self.traits.prefixes_arguments and name in _ONCE_PREFIXED:
            return f"cluster_{name}"
        return self.traits.argument_names.get(name, name)

    def doubts(self) -> list[Input]:
        creates = supplied(self.input("create"))
        around = self.scope.evaluation.doubts_about(self.address)
        return [*around, *[creates] * (truth(creates) is None)]

    def input(self, name: str) -> Cursor:
        """Returns an argument of the call, given its newest name."""
        return self.node.get(self.spelt(name))

    @cached_property
    def refused_defaults(self) -> dict[str, Cursor]:
        """Returns misspelt or no longer accepted group defaults, keyed by their correct name."""
        names = () if self.submodule else self.node.names()
        meant = {name: near_miss(name, DEFAULTS.values()) for name in names}
        return {
            right: self.node.get(name)
            for name, right in meant.items()
            if right and (name != right or not self.traits.takes_group_defaults)
        }


class GroupInputs:
    def __init__(
        self, call: ModuleCall, kind: Kind, key: str | None, group: Cursor, defaults: Cursor | None
    ) -> None:
        self.call, self.kind, self.key, self.group, self.defaults = call, kind, key, group, defaults
        self.traits = call.traits
        self.table_name = f"{kind}-submodule" if call.submodule else kind
        self.table = call.release.inputs(self.table_name)
        self._nodes: dict[str, Cursor] = {}
        # The inputs that the model has so far sent to AWS, or used in a condition.
        self.sent_keys: set[str] = set()
        self.deciding_keys: set[str] = set()
        self.unread_nested_keys: dict[str, Cursor] = {}  # By dotted path.
        self.unmodelled_nested_keys: dict[str, Cursor] = {}  # Only the installed copy has these.
        # A key set in group defaults that the module refuses is treated as unknown in each group.
        self.refused_defaults = call.refused_defaults.get(DEFAULTS[kind])

    def node(self, name: str) -> Cursor:
        if name not in self._nodes:
            known = self.table.get(name)
            node = self.group.get(name) if known else Cursor(None, name, self.group.place)
            if node.absent and known and not known.group_only and self.defaults:
                inherited = self.defaults.get(name)
                node = node if inherited.absent else inherited
            stale = self.refused_defaults
            if node.absent and known and stale and name in stale.names():
                node = Cursor(unknown(f"{stale.name} is not read"), name, self.group.place)
            self._nodes[name] = node
        return self._nodes[name]

    def sent(self, name: str, otherwise: object = None) -> Value:
        """Returns an input or its default, and records it as sent to the group or its template."""
        self.sent_keys.add(name)
        return self._value(name, otherwise)

    def switch(self, name: str) -> Value:
        """Like `sent`, for an input that decides a condition or goes to another resource."""
        self.deciding_keys.add(name)
        return self._value(name, None)

    def _value(self, name: str, otherwise: object) -> Value:
        node, known = self.node(name), self.table.get(name)
        if known is None:
            return supplied(node)
        if node.data is None:
            built_in = otherwise if known.default in (None, "") else known.default
            return or_default(node, built_in if self._takes_default(name) else None)

        def note(found: dict[str, Cursor], key: Cursor) -> None:
            steps = takewhile(lambda step: step is not node.place, key.place.lineage())
            found[".".join([name, *reversed([step.name for step in steps])])] = key

        takes_list = self.traits.takes_ebs_list
        value = shaped(node, known.shape, takes_list, partial(note, self.unread_nested_keys))
        modelled = modules.inputs(self.call.release.version, self.table_name).get(name, known)
        if modelled.shape == known.shape:
            return value
        declared = Cursor(value, name, node.place.parent)
        return shaped(
            declared, modelled.shape, takes_list, partial(note, self.unmodelled_nested_keys)
        )

    @contextmanager
    def noting_apart(self) -> Iterator[set[str]]:
        """Collects the keys sent inside the `with` block separately, without recording them."""
        before = self.sent_keys, self.deciding_keys
        self.sent_keys, self.deciding_keys = set(), set()
        try:
            yield self.sent_keys
        finally:
            self.sent_keys, self.deciding_keys = before

    def is_inherited(self, node: Cursor) -> bool:
        return self.defaults is not None and node.place.parent is self.defaults.place

    def overrides(self, own: str, inherited: str) -> bool:
        """Whether the group itself sets one key, and takes the other from the defaults."""
        return not self.group.get(own).absent and self.is_inherited(self.node(inherited))

    def written_names(self) -> list[str]:
        return [
            *dict.fromkeys([*self.group.names(), *(self.defaults.names() if self.defaults else [])])
        ]

    def _with_default(self, name: str, setting: Setting[Any]) -> Setting[Any]:
        if name in self.table and self._takes_default(name):
            return setting.otherwise(self.table[name].default, Whose.MODULE)
        return setting

    def _takes_default(self, name: str) -> bool:
        if name in self.traits.nullable_inputs:
            return self.node(name).absent and self.call.submodule is not None
        # Without types an explicit null is passed on, and hides the built-in value.
        return self.node(name).absent or self.traits.declares_group_types

    def string(self, name: str) -> Setting[str]:
        return self._with_default(name, self.node(name).string())

    def integer(self, name: str) -> Setting[int]:
        return self._with_default(name, self.node(name).integer())

    def boolean(self, name: str) -> Setting[bool]:
        return self._with_default(name, self.node(name).boolean())

    @property
    def type_advice(self) -> str:
        """Returns advice if this release treats a missing ami_id as a custom image, else ""."""
        if "ami_id" not in self.traits.nullable_inputs or self.kind != "managed":
            return ""
        if (image_id := self.string("ami_id")).unknown or image_id.value is not None:
            return ""
        release = self.call.release.label
        return f'upgrade the module, or set ami_id = "": {release} otherwise sends no ami_type'

    def name(self) -> Setting[str]:
        return self.node("name").string().otherwise(self.key, Whose.MODULE)
