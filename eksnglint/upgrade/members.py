"""Finds a call's groups, Fargate profiles and add-ons, and the v20 defaults each must keep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eksnglint.data import upgrade as facts
from eksnglint.sources.eks_module.inputs import DEFAULTS, ModuleCall
from eksnglint.values.cursor import Cursor


class Collection(NamedTuple):
    argument: str
    defaults: str  # The argument that v21 no longer has, if there is one.
    table: str
    noun: str


COLLECTIONS = (
    Collection("eks_managed_node_groups", DEFAULTS["managed"], "managed", "group"),
    Collection("self_managed_node_groups", DEFAULTS["self-managed"], "self-managed", "group"),
    Collection("fargate_profiles", "fargate_profile_defaults", "fargate", "profile"),
    Collection("cluster_addons", "", "addon", "addon"),
)
# v20 never read these from the defaults.
OWN_KEYS = ("create", "name")
# These v20 defaults apply only to a launch template that the module creates.
OF_THE_TEMPLATE = ("enable_monitoring", "metadata_options")
CNI = "vpc-cni"

_USER_DATA = ("enable_bootstrap_user_data", "pre_bootstrap_user_data", "bootstrap_extra_args",
    "cloudinit_pre_nodeadm", "user_data_template_path")  # fmt: skip
# With `ami_id`, the AMI type is never sent, and selects only the format of the user data.
_TYPE_OF_PLATFORM = {
    "linux": "AL2_x86_64",
    "al2023": "AL2023_x86_64_STANDARD",
    "bottlerocket": "BOTTLEROCKET_x86_64",
    "windows": "WINDOWS_CORE_2022_x86_64",
}


class Member(NamedTuple):
    call: ModuleCall
    table: str
    key: str | None
    own: Cursor
    defaults: Cursor | None = None

    def get(self, name: str) -> Cursor:
        node = self.own.get(name)
        inherits = node.absent and self.defaults is not None and name not in OWN_KEYS
        return self.defaults.get(name) if inherits and self.defaults else node

    @property
    def is_managed(self) -> bool:
        return self.table.startswith("managed")

    @property
    def has_template(self) -> bool:
        switches = ["create_launch_template", *["use_custom_launch_template"] * self.is_managed]
        return all(self.get(name).boolean().value is not False for name in switches)

    def blanks(self, name: str) -> bool:
        """Whether a launch template input is set but empty. v20 then skipped the default; v21 uses
        it.
        """
        node = self.get(name)
        return not node.absent and node.unset and self.has_template and not self.call.submodule

    def old_defaults(self) -> dict[str, Any]:
        """Returns the v20 defaults that this member relies on, and that v21 changes."""
        has_efa = self.get("enable_efa_support").boolean().value is True
        kept = dict(facts.inputs(self.table).defaults) if has_efa else common_defaults(self.table)
        if _creates_addons_bare(self.call):
            kept.pop("resolve_conflicts_on_create", None)
        unused = () if self.has_template else (*OF_THE_TEMPLATE, "instance_type")
        return {
            name: value
            for name, value in kept.items()
            if name not in unused and (self.get(name).absent or self.get(name).wholly_unknown)
        }

    def extras(self) -> dict[str, Any]:
        """Returns the arguments that only this member needs under v21."""
        if self.table == "addon":
            return {"before_compute": True} if self._is_late_cni() else {}
        follows_platform = self.get("ami_type").unset and (
            not self.get("ami_id").unset and self.has_template
        )
        has_user_data = not self.is_managed or any(
            not self.get(name).unset and self.get(name).boolean().value is not False
            for name in _USER_DATA
        )
        reads_platform = self.is_managed or not self.call.traits.ami_type_picks_format
        if self.table != "fargate" and follows_platform and has_user_data and reads_platform:
            type = _TYPE_OF_PLATFORM.get(self.get("platform").string().value or "linux")
            return {"ami_type": type} if type else {}
        return {}

    def _is_late_cni(self) -> bool:
        """Whether this is vpc-cni, and has to be installed before the managed groups.

        v21 creates a cluster with no network plugin.
        """
        return (
            self.key == CNI
            and not self.get("before_compute").boolean().value
            and not self.call.node.get("eks_managed_node_groups").unset
            and self.call.node.get("bootstrap_self_managed_addons").boolean().value is not False
        )


def common_defaults(table: str) -> dict[str, Any]:
    """Returns the v20 defaults that v21 changes, for a member without EFA."""
    defaults = facts.inputs(table).defaults
    return {name: value for name, value in defaults.items() if name != "enable_efa_only"}


def _creates_addons_bare(call: ModuleCall) -> bool:
    """Whether the cluster has no preinstalled add-ons, in which case v20 resolved no conflicts."""
    preinstalled = call.node.get("bootstrap_self_managed_addons").boolean().value
    return preinstalled is False and not call.release.precedes((20, 30, 0))


def members_of(collection: Collection, sightings: Sequence[ModuleCall]) -> list[Member]:
    return [
        Member(call, collection.table, key, own, defaults)
        for call in sightings
        for defaults in [call.node.get(collection.defaults) if collection.defaults else None]
        for key, own in _children(call.node.get(collection.argument))
    ]


def _children(node: Cursor) -> list[tuple[str | None, Cursor]]:
    return [(None, node.get("*"))] if node.wholly_unknown else node.possible_children()


def every_member(call: ModuleCall) -> Iterator[Member]:
    if call.submodule:
        yield Member(call, f"{call.submodule}-submodule", None, call.node)
    for collection in () if call.submodule else COLLECTIONS:
        yield from members_of(collection, [call])


def union(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: value for part in parts for name, value in part.items()}
