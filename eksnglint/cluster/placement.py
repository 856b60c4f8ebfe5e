"""The subnets and security groups that a group's nodes really get."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.cluster.primary_group import primary_group, with_primary
from eksnglint.cluster.selectors import selected
from eksnglint.groups.launches import launch_of
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.referents import UNRESOLVED, Referents, referents, together
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER, MANAGED, ResourceTable
from eksnglint.sources.shared.manifest import Manifest, is_pool, manifests_of
from eksnglint.values.cursor import Cursor


class Given(NamedTuple):
    found: Referents
    place: Place  # Where the group is given them.


def label(resource: Resource) -> str:
    """Returns the resource's name for a message, which all instances of one block share."""
    return resource.title or (
        resource.address.rpartition("[")[0] if resource.address.endswith("]") else resource.address
    )


def labels(resources: tuple[Resource, ...]) -> str:
    return " and ".join(dict.fromkeys(map(label, resources)))


def class_of(group: NodeGroup, table: ResourceTable) -> Manifest | None:
    classes = manifests_of(table, "EC2NodeClass", "NodeClass")
    return next((found for found in classes if found.node.place is group.place), None)


def template_of(group: NodeGroup, inventory: Inventory) -> Cursor | None:
    """Returns the group's launch template or launch configuration, if this job declares it."""
    resource = inventory.resource_of(group)
    if resource is None or resource.type == CLUSTER or group.template.kind in ("none", "unknown"):
        return None
    template = launch_of(group, resource, inventory.resources).template
    return template.node if template else None


def cluster_subnets(cluster: Resource, table: ResourceTable) -> Given:
    listed = cluster.node.block("vpc_config").get("subnet_ids")
    return Given(UNRESOLVED if listed.unset else referents(listed, table), listed.place.at_key())


def vpc_of(resource: Resource, table: ResourceTable) -> Resource | None:
    """Returns the VPC of a subnet or a cluster, if this configuration creates it."""
    if resource.type != CLUSTER:
        return referents(resource.node.get("vpc_id"), table).only
    subnets = cluster_subnets(resource, table).found.sure
    return vpc_of(subnets[0], table) if subnets else None


def subnets_in(vpc: Resource, table: ResourceTable) -> list[Resource]:
    return [
        subnet
        for subnet in table.of_type("aws_subnet")
        if referents(subnet.node.get("vpc_id"), table).includes(vpc) is not False
    ]


def security_groups_around(cluster: Resource, table: ResourceTable) -> list[Resource]:
    return [*table.of_type("aws_security_group"), primary_group(cluster)]


def subnets_of(group: NodeGroup, inventory: Inventory) -> Given:
    return inventory.once(("subnets", group), lambda: _subnets_of(group, inventory))


def security_groups_of(group: NodeGroup, inventory: Inventory) -> Given:
    return inventory.once(("security groups", group), lambda: _security_groups_of(group, inventory))


def _subnets_of(group: NodeGroup, inventory: Inventory) -> Given:
    table, resource = inventory.resources, inventory.resource_of(group)
    if resource and resource.type != CLUSTER:
        listed = resource.node.get(
            "subnet_ids" if resource.type == MANAGED else "vpc_zone_identifier"
        )
        return Given(referents(listed, table), listed.place.at_key())
    cluster = inventory.cluster_of(group)
    if node_class := class_of(group, table):
        terms = node_class.spec.get("subnetSelectorTerms")
        vpc = vpc_of(cluster, table) if cluster else None
        if vpc is None or node_class.may_be_patched():
            return Given(UNRESOLVED, terms.place)
        return Given(selected(terms, subnets_in(vpc, table), table), terms.place.at_key())
    if cluster and group.launcher.tool is Tool.AUTO_MODE:
        return cluster_subnets(cluster, table)
    return Given(UNRESOLVED, group.place)


def _security_groups_of(group: NodeGroup, inventory: Inventory) -> Given:
    table, cluster = inventory.resources, inventory.cluster_of(group)
    if cluster is None or group.launcher.tool is Tool.EKSCTL:
        return Given(UNRESOLVED, group.place)
    if node_class := class_of(group, table):
        terms = node_class.spec.get("securityGroupSelectorTerms")
        if node_class.may_be_patched():
            return Given(UNRESOLVED, terms.place)
        found = selected(terms, security_groups_around(cluster, table), table)
        return Given(with_primary(found), terms.place.at_key())
    primary = Given(Referents((primary_group(cluster),)), group.place.at_key())
    is_managed = group.kind == "managed"
    if group.launcher.tool is Tool.AUTO_MODE or (is_managed and group.template.kind == "none"):
        return primary
    if (template := template_of(group, inventory)) is None:
        return Given(UNRESOLVED, group.place)
    lists = [
        template.get("vpc_security_group_ids"),
        template.get("security_groups"),
        template.block("network_interfaces").get("security_groups"),
    ]
    if all(listed.unset for listed in lists):
        return primary if is_managed else Given(UNRESOLVED, group.place)
    found = with_primary(together(referents(listed, table) for listed in lists))
    return Given(found, group.place.at_key())


def classes_beside_pools(table: ResourceTable) -> Iterator[tuple[str, Cursor, list[str]]]:
    """Yields each pool's address and node class reference, with the names of all classes.

    A pool is skipped unless its folder has an unused class, as its own may be declared elsewhere.
    """
    pools = [pool for pool in manifests_of(table, "NodePool") if is_pool(pool)]
    references = [pool.spec.get("template", "spec", "nodeClassRef") for pool in pools]
    used = {reference.get("name").text().chars for reference in references}
    for pool, reference in zip(pools, references, strict=True):
        kind = reference.get("kind").string().otherwise("EC2NodeClass").value or ""
        classes = manifests_of(table, kind) if kind in ("EC2NodeClass", "NodeClass") else []
        is_built_in = kind == "NodeClass" and reference.get("name").string().value == "default"
        has_spare = any(found.folder == pool.folder and found.name not in used for found in classes)
        if has_spare and not is_built_in and not pool.may_be_patched():
            yield (
                pool.address,
                reference.get("name"),
                sorted({found.name or HOLE for found in classes}),
            )


def zones_of(group: NodeGroup, inventory: Inventory) -> set[str]:
    """Returns the availability zones that the group's subnets surely lie in."""
    found = subnets_of(group, inventory).found
    zones = [subnet.node.get("availability_zone") for subnet in found.sure]
    # A list of zones belongs to one resource that stands for several subnets, of which the group
    # may use only one.
    listed = [zone for given in zones for zone in ([] if found.is_part else given.children())]
    return {name for zone in (*zones, *listed) if (name := zone.string().value)}


def has_all_cluster_subnets(group: NodeGroup, inventory: Inventory) -> bool:
    """Whether the group has all the cluster's subnets, which EKS requires to span two zones."""
    cluster, found = inventory.cluster_of(group), subnets_of(group, inventory).found
    theirs = cluster_subnets(cluster, inventory.resources).found if cluster else UNRESOLVED
    return (
        theirs.is_complete
        and not found.is_part
        and bool(theirs.sure)
        and set(theirs.sure) <= set(found.sure)
    )


def cluster_placement_group(group: NodeGroup, inventory: Inventory) -> Place | None:
    """Where the group is given a placement group whose strategy is `cluster`."""
    resource, template = inventory.resource_of(group), template_of(group, inventory)
    given = [resource.node.get("placement_group")] if resource else []
    given += (
        [template.block("placement").get(key) for key in ("group_name", "group_id")]
        if template
        else []
    )
    for node in given:
        found = referents(node, inventory.resources).only
        if found and found.node.get("strategy").string().value == "cluster":
            return node.place if node.place.sites else group.place.at_key()
    return None
