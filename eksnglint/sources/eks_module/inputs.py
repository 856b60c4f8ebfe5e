"""One group's inputs, resolved as the module resolves them: group, then defaults, then built-in."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from eksnglint.model.platform import Kind
from eksnglint.model.setting import Setting, Whose
from eksnglint.model.spelling import near_miss
from eksnglint.sources.eks_module.release import Release
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import unknown

DEFAULTS = {
    "managed": "eks_managed_node_group_defaults",
    "self-managed": "self_managed_node_group_defaults",
}


class ModuleCall:
    def __init__(
        self,
        address: str,
        arguments: Cursor,
        release: Release,
        submodule: Kind | None,
        scope: Scope,
    ) -> None:
        self.address, self.arguments, self.scope = address, arguments, scope
        self.release, self.traits, self.submodule = release, release.traits, submodule

    def spelt(self, name: str) -> str:
        """What this release calls the argument whose newest name is given."""
        return self.traits.argument_names.get(name, name)

    def argument(self, name: str) -> Cursor:
        """By its newest name."""
        return self.arguments.get(self.spelt(name))

    @cached_property
    def refused_defaults(self) -> dict[str, Cursor]:
        """Defaults that are misspelt, or that this release has dropped, by their proper name."""
        names = () if self.submodule else self.arguments.names()
        meant = {name: near_miss(name, DEFAULTS.values()) for name in names}
        return {
            right: self.arguments.get(name)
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
        # Until a refused argument is merged into the groups, its keys are undecided.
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
        """Empty unless this release takes the missing image id for a custom image."""
        if "ami_id" not in self.traits.nullable_inputs or self.kind != "managed":
            return ""
        if (image_id := self.string("ami_id")).unknown or image_id.value is not None:
            return ""
        release = self.call.release.label
        return f'upgrade the module, or set ami_id = "": {release} otherwise sends no ami_type'

    def name(self) -> Setting[str]:
        return self.node("name").string().otherwise(self.key, Whose.MODULE)
