"""How the Terraform meta-arguments `depends_on` and `ignore_changes` affect a group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.cluster.access import creates_role
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.eks_module.group import calls_in, inputs_of
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall

_DISCOVERY_TAG = "k8s.io/cluster-autoscaler/"


class Deferral(NamedTuple):
    """A `depends_on` that defers the data sources of a module call that attaches IAM policies."""

    address: str
    place: Place
    is_inherited: bool  # True if it is on an enclosing module call.
    other_remedy: str


class TrackedSize(NamedTuple):
    """Terraform puts the group's desired size back on each apply."""

    is_tagged: bool  # True if the group has Cluster Autoscaler's discovery tags.
    path: str  # As `ignore_changes` spells it.


def deferrals(inventory: Inventory) -> Iterator[Deferral]:
    for call in calls_in(inventory.resources):
        for place in call.depends_on if _attaches_looked_up_policies(call, inventory) else ():
            takes_partition = call.submodule and call.traits.declares_group_types
            remedy = f"give {call.address} partition and account_id" if takes_partition else ""
            yield Deferral(call.address, place, place.parent is not call.node.place, remedy)


def _attaches_looked_up_policies(call: ModuleCall, inventory: Inventory) -> bool:
    def is_on(switch: str) -> bool:
        return bool(call.node.get(switch).boolean().otherwise(True).value)

    if call.traits.has_worker_groups:
        return is_on("manage_cluster_iam_resources") or is_on("manage_worker_iam_resources")
    if not call.submodule and is_on("create_iam_role"):
        return True
    members = filter(None, map(inputs_of, inventory.resources.node_makers))
    return any(
        inputs.call is call and creates_role(inputs) and not _is_told_its_partition(inputs)
        for inputs in members
    )


def _is_told_its_partition(inputs: GroupInputs) -> bool:
    """Whether the call passes `partition` and, for the IPv6 policy's ARN, `account_id`."""
    if not inputs.call.submodule or inputs.node("partition").unset:
        return False
    return inputs.string("cluster_ip_family").value != "ipv6" or not inputs.node("account_id").unset


def tracked_size(group: NodeGroup, inventory: Inventory) -> TrackedSize | None:
    resource, is_managed = inventory.resource_of(group), group.kind == "managed"
    path = "scaling_config[0].desired_size" if is_managed else "desired_capacity"
    if resource is None or resource.lifecycle.ignores(path.split("[0].")):
        return None
    if is_managed:
        tags = resource.node.get("tags").string_map()
    else:
        from eksnglint.groups.membership import tags_of

        listed = tags_of(resource.node)
        tags = {tag.get("key").text().chars: tag.get("value").string() for tag in listed}
    if enabled := tags.get(f"{_DISCOVERY_TAG}enabled"):
        return TrackedSize(enabled.value not in (None, "false"), path)
    return TrackedSize(any(key.startswith(_DISCOVERY_TAG) for key in tags), path)
