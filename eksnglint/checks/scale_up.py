"""Groups that Cluster Autoscaler misjudges, and Spot nodes that nothing drains."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.cluster.remedies import Remedy
from eksnglint.data.instances import instance_type
from eksnglint.model.boot import Label, Taint
from eksnglint.model.group import NODE_TEMPLATE_TAG, NodeGroup
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory

# Families of one shape differ a little in memory; neighbouring shapes differ by a factor of two.
_SAME_MEMORY = 1.4


def _tags_for(labels: tuple[Label, ...], taints: tuple[Taint, ...]) -> set[str]:
    label_tags = {f"{NODE_TEMPLATE_TAG}label/{label.key}" for label in labels}
    return label_tags | {f"{NODE_TEMPLATE_TAG}taint/{taint.key}" for taint in taints}


@group_rule("scale-from-zero-tags")
def scale_from_zero_tags(group: NodeGroup, inventory: Inventory) -> Faults:
    tags = group.scaling.autoscaler_tags
    if (
        not inventory.is_autoscaled
        or group.scaling.min_size.value != 0
        or tags is None
        or tags.seen is None
    ):
        return
    kubelet, is_managed = group.boot.kubelet, group.kind == "managed"
    own = _tags_for(group.labels, group.taints)
    hidden = _tags_for(kubelet.labels, kubelet.taints)
    # The autoscaler reads a managed group's labels, taints and resource tags from the EKS API.
    needed = hidden if is_managed else hidden | own
    missing = sorted(tag for tag in needed - tags.seen if HOLE not in tag)
    stranded = [
        tag
        for tag in tags.unseen
        if tag not in own and not tag.startswith(f"{NODE_TEMPLATE_TAG}resources/")
    ]
    if not (missing or stranded) or inventory.resources.of_type("aws_autoscaling_group_tag"):
        return
    why = "At zero nodes, the autoscaler knows a group's labels and taints only from those tags."
    for tag in stranded:
        yield Fault(
            tags.unseen[tag],
            f"the tag {tag} never reaches the Auto Scaling group",
            why,
            tags.remedy,
        )
    if missing and not stranded and not any(tag.startswith(NODE_TEMPLATE_TAG) for tag in tags.seen):
        message = (
            f"this group can scale to zero, but its Auto Scaling group has no tag {missing[0]}"
        )
        yield Fault(group.scaling.min_size.place, message, why, tags.remedy)


@group_rule("mixed-instance-sizes")
def mixed_instance_sizes(group: NodeGroup, inventory: Inventory) -> Faults:
    least, most = group.scaling.min_size.value, group.scaling.max_size.value
    if not inventory.is_autoscaled or least is None or most is None or least == most:
        return
    types = sorted(
        filter(None, map(instance_type, group.allowed_types)), key=lambda t: (t.vcpu, t.memory_mib)
    )
    if types and (
        types[0].vcpu != types[-1].vcpu or types[-1].memory_mib > _SAME_MEMORY * types[0].memory_mib
    ):
        small, large = (
            f"{t.name} ({t.vcpu} vCPU, {t.memory_mib / 1024:g} GiB)" for t in (types[0], types[-1])
        )
        why = (
            "Cluster Autoscaler assumes that all nodes in a group have the same CPU and memory, "
            "so it adds too few nodes or too many."
        )
        yield Fault(
            group.instances.types.place,
            f"one group mixes {small} and {large}",
            why,
            "use a separate group for each instance size",
        )


@group_rule("spot-without-interruption-handling")
def spot_without_interruption_handling(group: NodeGroup, inventory: Inventory) -> Faults:
    if group.kind == "self-managed" and group.instances.spot.asked:
        message = "this self-managed group runs Spot, and no termination handler was found"
        why = "Pods on a reclaimed node wait five minutes before they are rescheduled."
        remedy = (
            "use a managed group, install aws-node-termination-handler, "
            "or shorten tolerationSeconds"
        )
        handler = Remedy(
            "a termination handler", software=("termination-handler", "spot-interrupt")
        )
        yield Fault(group.instances.spot.place, message, why, remedy, unless=(handler,))
