"""Whether nodes and their pods can reach what they need, and get addresses."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster import placement
from eksnglint.cluster.access import public_endpoint
from eksnglint.cluster.addons import (
    CILIUM_TAINT,
    load_balancer_controllers,
    tainting_cilium,
)
from eksnglint.cluster.ranges import overlapping_ranges
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS, Tool
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.table import CLUSTER

# Two halves are the usual way to write the whole internet where 0.0.0.0/0 is forbidden.
_WHOLE_INTERNET = ("/0", "/1")


def _keeps_pods_from_imds(group: NodeGroup) -> bool:
    """Whether pods cannot reach IMDS. A hop limit blocks only IMDSv2, so IMDSv1 must be off."""
    template = group.template
    if template.kind == "none":
        return group.os is OS.AL2023
    hop_limit, tokens = template.hop_limit, template.tokens
    if group.launcher.tool is Tool.KARPENTER and group.launcher.version == "v1":
        hop_limit, tokens = hop_limit.otherwise(1), tokens.otherwise("required")
    if group.os is OS.AL2023:
        tokens = tokens.otherwise("required")
    return hop_limit.value == 1 and tokens.value == "required"


@inventory_rule("imds-unreachable-from-pods")
def imds_unreachable_from_pods(inventory: Inventory) -> Faults:
    groups = inventory.groups
    if not groups or not all(map(_keeps_pods_from_imds, groups)):
        return
    if inventory.has_unread_nodes or any(
        cluster.has_unknown_groups for cluster in inventory.clusters
    ):
        return
    written = [group.template.hop_limit for group in groups if group.template.hop_limit.given]
    related = (
        ((written[0].place, "a hop limit of 1"),)
        if written
        else ((groups[0].place, "its hop limit is 1 by default"),)
    )
    for controller in load_balancer_controllers(inventory.resources):
        yield Fault(
            controller.place,
            "the load balancer controller is not told its VPC, and its pods cannot reach IMDS",
            "Every node group has an IMDS hop limit of 1, so the controller's lookup times out "
            "and it crashes on start.",
            f"{controller.remedy}, and the region with it; or raise the hop limit to 2",
            related=related,
            subject=controller.address,
        )


@group_rule("api-endpoint-unreachable")
def api_endpoint_unreachable(group: NodeGroup, inventory: Inventory) -> Faults:
    cluster = inventory.cluster_of(group)
    endpoint = public_endpoint(cluster) if cluster else None
    if endpoint is None or not (ranges := endpoint.ranges.value):
        return
    if not any(cidr.endswith(_WHOLE_INTERNET) for cidr in ranges):
        state = "is off" if endpoint.private.given else "is off by default"
        yield Fault(
            endpoint.ranges.place.at_key(),
            f"the private endpoint {state}, and the public one admits only the listed ranges",
            "Nodes then use the public endpoint too. Unless one of these ranges holds their NAT "
            "gateway's address, they never join.",
            endpoint.remedy,
        )


@group_rule("placement-spans-zones")
def placement_spans_zones(group: NodeGroup, inventory: Inventory) -> Faults:
    if (place := placement.cluster_placement_group(group, inventory)) is None:
        return
    zones = sorted(placement.zones_of(group, inventory))
    if len(zones) > 1 or placement.has_all_cluster_subnets(group, inventory):
        where = ", ".join(zones) if len(zones) > 1 else "several"
        yield Fault(
            place,
            f"a cluster placement group lies in one zone, but the group's subnets lie in {where}",
            "Instances in every other zone fail to launch, and EKS refuses to update the group.",
            "give the group only the subnets of one zone",
            related=((placement.subnets_of(group, inventory).place, "its subnets"),),
        )


@inventory_rule("refused-setting")
def remote_range_overlaps(inventory: Inventory) -> Faults:
    for cluster in inventory.resources.of_type(CLUSTER):
        for remote, other, what in overlapping_ranges(cluster, inventory.resources):
            yield Fault(
                remote.place,
                f"the remote range {remote.value} overlaps {what}, {other.value}",
                "EKS refuses it.",
                "give the hybrid nodes and their pods ranges of their own",
                related=((other.place, what),),
                subject=cluster.declaration.address,
            )


@inventory_rule("karpenter-startup-taint-missing")
def karpenter_startup_taint_missing(inventory: Inventory) -> Faults:
    lacking = [
        pool
        for pool in inventory.node_pools
        if pool.node_class is not None
        and not any(taint.is_startup and taint.key in (None, CILIUM_TAINT) for taint in pool.taints)
    ]
    if not lacking or (cilium := tainting_cilium(inventory.resources)) is None:
        return
    for pool in (pool for pool in lacking if not pool.may_hide_taints()):
        fault = Fault(
            pool.place,
            f"Cilium taints each new node with {CILIUM_TAINT}, which this pool does not declare",
            "Karpenter takes the node for unusable, and launches more for the same pods.",
            f'add {{key: {CILIUM_TAINT}, value: "true", effect: NoExecute}} to startupTaints',
            related=((cilium, "Cilium"),),
            subject=pool.address,
        )
        if any(taint.key == CILIUM_TAINT for taint in pool.taints):
            fault = fault._replace(
                message=f"{CILIUM_TAINT} is among this pool's taints, not its startupTaints",
                why="Karpenter expects it to stay, so it launches no node for an ordinary pod.",
                help="move it to startupTaints",
            )
        yield fault
