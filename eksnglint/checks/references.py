"""Selectors and references in a class, a pool or a pod that match nothing that was read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster import node_labels, placement
from eksnglint.cluster.remedies import Remedy, unread_calls
from eksnglint.cluster.selectors import tags_of
from eksnglint.model.group import NodeGroup
from eksnglint.model.spelling import nearest
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor

_OTHER_TAGS = Remedy("the tag", words=("create-tags", "aws_ec2_tag"))
_OTHER_POOLS = Remedy("a pool that has the label", software=("karpenter",))
_OTHER_LABELS = Remedy("the label", words=("label node", "kubernetes_labels"))


@group_rule("selector-matches-nothing")
def class_selects_nothing(group: NodeGroup, inventory: Inventory) -> Faults:
    table = inventory.resources
    node_class, cluster = placement.class_of(group, table), inventory.cluster_of(group)
    if node_class is None or cluster is None:
        return
    vpc = placement.vpc_of(cluster, table)
    for what, key, given in (
        ("subnet", "subnetSelectorTerms", placement.subnets_of),
        ("security group", "securityGroupSelectorTerms", placement.security_groups_of),
    ):
        found, terms = given(group, inventory).found, node_class.spec.get(key)
        if found.sure or not found.is_complete:
            continue
        wanted = [tag for term in terms.children() for tag in term.get("tags").children()]
        if not wanted or _may_be_tagged_elsewhere(wanted, table):
            continue
        candidates = placement.security_groups_around(cluster, table)
        if what == "subnet" and vpc:
            candidates = placement.subnets_in(vpc, table)
        tag, near = next(_near_misses(wanted, candidates, table), (wanted[0], None))
        # A VPC that is declared elsewhere may have matching security groups.
        if vpc is None and near is None:
            continue
        remedy = f"tag the nodes' {what}s with {_shown(tag)}"
        if near:
            remedy += f"; the nearest is {_shown(near[0])} on {placement.label(near[1])}"
        yield Fault(
            tag.place,
            f"no {what} of this cluster has the tags that {key} asks for",
            "The class never becomes ready, so no node is launched from it.",
            remedy,
            related=((near[0].place, "the nearest tag"),) if near else (),
            unless=(_OTHER_TAGS,),
        )


def _shown(tag: Cursor) -> str:
    return f"{tag.name} = {tag.text().shown()}"


def _may_be_tagged_elsewhere(wanted: list[Cursor], table: ResourceTable) -> bool:
    """Whether an unread module is given one of these tags, and so may apply it."""
    return any(
        not call.node.get(name, tag.name).absent
        for call in unread_calls(table)
        for name in call.node.names()
        if name.endswith("tags") and "karpenter" not in call.node.get("source").text().chars
        for tag in wanted
    )


def _near_misses(
    wanted: list[Cursor], candidates: Sequence[Resource], table: ResourceTable
) -> Iterator[tuple[Cursor, tuple[Cursor, Resource]]]:
    for tag in wanted:
        for resource in candidates:
            tags = tags_of(resource, table)
            key = tag.name if tag.name in tags.names() else nearest(tag.name, tags.names())
            if key and (key, tags.get(key).text().chars) != (tag.name, tag.text().chars):
                yield tag, (tags.get(key), resource)


@inventory_rule("selector-matches-nothing")
def pod_selects_nothing(inventory: Inventory) -> Faults:
    selectors = list(node_labels.selected_by_pods(inventory.resources)) if inventory.groups else []
    if not selectors or (offered := node_labels.offered_labels(inventory)) is None:
        return
    for workload, selector in selectors:
        key, value = selector.name, selector.string().value or ""
        # The kubelet, EKS and many agents add labels, all of which have a domain.
        is_from_elsewhere = "/" in key and key not in offered
        if is_from_elsewhere or {value, None} & offered.get(key, set()):
            continue
        if node_labels.is_set_by_platform(key) or workload.may_be_patched():
            continue
        pairs = sorted(f"{name}: {given}" for name in offered for given in offered[name] if given)
        same_key = [pair for pair in pairs if pair.startswith(f"{key}: ")]
        guess = nearest(f"{key}: {value}", pairs) or " or ".join(same_key[:3])
        yield Fault(
            selector.place,
            f"no node group or pool here has the label {key}: {value}",
            "These pods stay Pending, and no autoscaler adds a node for them.",
            "add the label to a group or pool" + (f", or select {guess}" if guess else ""),
            subject=workload.address,
            unless=(_OTHER_LABELS, *[_OTHER_POOLS] * (not inventory.node_pools)),
        )


@inventory_rule("selector-matches-nothing")
def pool_names_no_class(inventory: Inventory) -> Faults:
    if inventory.has_unread_nodes or inventory.unchecked or inventory.errors:
        return
    for pool, given, names in placement.classes_beside_pools(inventory.resources):
        name = given.string().value
        if name and name not in names and not any(HOLE in other for other in names):
            yield Fault(
                given.place,
                f"no node class here is named {name}",
                "The pool never becomes ready, so it launches no node.",
                f"name {nearest(name, names) or ' or '.join(names)}, or declare the class",
                subject=pool,
            )
