"""What EKS refuses or mishandles when it creates a group."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, stated
from eksnglint.model.group import NodeGroup
from eksnglint.resources.inventory import Inventory

REFUSED = "AWS rejects it, so the apply fails."


def is_set_under_a_dead_key(key: str, group: NodeGroup) -> bool:
    """Whether an ignored key was meant as `key`, which unknown-node-group-key reports."""
    lost = (
        dropped
        for dropped in group.dropped
        if not (dropped.changes_nothing or dropped.serves_others)
    )
    return any(dropped.meant and dropped.meant.key == key for dropped in lost)


@group_rule("scaling-bounds")
def scaling_bounds(group: NodeGroup, inventory: Inventory) -> Faults:
    least, most, desired = (
        group.scaling.min_size,
        group.scaling.max_size,
        group.scaling.desired_size,
    )
    remedy = f"set all three, with {least.name} <= {desired.name} <= {most.name}"
    for low, high in ((least, most), (least, desired), (desired, most)):
        if low.value is not None and high.value is not None and low.value > high.value:
            culprit, other = (low, high) if low.given else (high, low)
            if not other.given and is_set_under_a_dead_key(other.name, group):
                continue
            related = ((other.place, f"{other.name} is set here"),) if other.given else ()
            message = f"{stated(low)} is above {stated(high)}"
            fault = Fault(culprit.place, message, REFUSED, remedy, related=related)
            if desired in (low, high):
                why = "AWS rejects it whenever the group is created or replaced."
                fault = fault._replace(why=why)
            if high is desired and not desired.value and group.scaling.omits_zero_desired_size:
                why = (
                    "A desired size of 0 is not sent to AWS, so the group starts at its minimum "
                    "size."
                )
                fault = fault._replace(why=why, severity="warning")
            yield fault
            return
    if group.kind == "managed" and most.value == 0:
        yield Fault(
            most.place, f"{most.name} must be at least 1 on a managed group", REFUSED, remedy
        )


@group_rule("name-too-long")
def name_too_long(group: NodeGroup, inventory: Inventory) -> Faults:
    for name in group.names:
        if len(name.text) > name.limit:
            message = (
                f'the {name.what} "{name.text}" has {len(name.text)} '
                f"characters; the limit is {name.limit}"
            )
            yield Fault(name.setting.place, message, "The plan fails on it.", name.remedy)


@group_rule("duplicate-cluster-security-group")
def duplicate_cluster_security_group(group: NodeGroup, inventory: Inventory) -> Faults:
    if (attaches := group.template.second_cluster_security_group).value:
        message = "nodes get two security groups that carry the cluster's tag"
        why = (
            "The AWS Load Balancer Controller expects exactly one, and registers no targets if it "
            "finds two."
        )
        remedy = f"remove {attaches.name}, or set {group.keys.creates_node_security_group} = false"
        if group.template.kind == "outside":
            remedy = "attach only one of them, or remove the cluster's tag from your own"
        if group.kind == "karpenter":
            why = (
                "The EC2NodeClass selects security groups by this tag, which the module puts on "
                f"both. {why}"
            )
            remedy = "move it from tags to node_security_group_tags"
        yield Fault(attaches.place, message, why, remedy)


@group_rule("ssh-open-to-world")
def ssh_open_to_world(group: NodeGroup, inventory: Inventory) -> Faults:
    key, sources = group.access.ssh_key, group.access.ssh_sources
    # With a launch template, EKS refuses remote_access, which another rule reports.
    is_sent = group.template.kind == "none" or key.value is True
    if key.surely_asked and sources.unset and is_sent:
        message = f"SSH is allowed with no {sources.name}, which opens port 22 to every address"
        yield Fault(key.place, message, help=f"set {sources.name}, or use Session Manager")
