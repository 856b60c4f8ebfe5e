"""Unintended effects of a later apply, or of terminating a node."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster.lifecycle import deferrals, tracked_size
from eksnglint.cluster.remedies import Remedy, find
from eksnglint.model.change import Proposal, SetValue
from eksnglint.model.group import NodeGroup
from eksnglint.resources.inventory import Inventory


@inventory_rule("module-depends-on")
def module_depends_on(inventory: Inventory) -> Faults:
    for deferral in deferrals(inventory):
        inside = "the EKS module inside this one" if deferral.is_inherited else "the module"
        remedy = (
            "remove depends_on, and pass the module an attribute of the resource that it must "
            "wait for"
        )
        yield Fault(
            deferral.place,
            f"depends_on defers the aws_partition data source of {inside} until apply",
            "Whenever a dependency has a pending change, the policy ARNs are unknown at plan "
            "time. Terraform then replaces the policy attachments, and the module's roles briefly "
            "lose their permissions.",
            "; or ".join(filter(None, [remedy, deferral.other_remedy])),
            subject=deferral.address,
        )


_KARPENTER = Remedy("Karpenter in place of Cluster Autoscaler", software=("karpenter",))
_CLUSTER_AUTOSCALER = Remedy("Cluster Autoscaler", software=("cluster-autoscaler",))


@group_rule("desired-size-fights-autoscaler")
def desired_size_fights_autoscaler(group: NodeGroup, inventory: Inventory) -> Faults:
    scaling = group.scaling
    least, most, desired = scaling.min_size.value, scaling.max_size.value, scaling.desired_size
    if least is None or most is None or least >= most or not desired.asked:
        return
    tracked = tracked_size(group, inventory)
    # EKS tags a managed group for discovery by itself.
    is_found_anyway = group.kind == "managed" and inventory.is_autoscaled
    if tracked and (is_found_anyway or tracked.is_tagged):
        has_autoscaler = inventory.autoscalers or find(inventory, _CLUSTER_AUTOSCALER)
        yield Fault(
            desired.place.at_key(),
            f"Cluster Autoscaler resizes this group, and each apply resets {desired.name}",
            "An apply under load removes the nodes that the autoscaler has added.",
            f"add lifecycle {{ ignore_changes = [{tracked.path}] }} to the resource",
            unless=() if has_autoscaler else (_KARPENTER,),
        )


@group_rule("volume-outlives-node")
def volume_outlives_node(group: NodeGroup, inventory: Inventory) -> Faults:
    for device in group.template.devices:
        if (deleted := device.deleted_with_node).value is False:
            remedy = f"set {deleted.name} to true"
            held_back = "volumes that are kept today would be deleted"
            yield Fault(
                deleted.place,
                f"{deleted.name} is false, so each terminated node leaves its volume behind",
                "No later node attaches it, and it is billed until someone deletes it.",
                remedy,
                Proposal(remedy, (SetValue(deleted.place, True),), held_back=held_back),
            )
