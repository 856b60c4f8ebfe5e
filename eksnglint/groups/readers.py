"""Hands each resource that makes nodes to the reader for its type."""

from __future__ import annotations

from collections.abc import Iterable

from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import parse_minor_version
from eksnglint.resources.inventory import Cluster, Inventory
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import CLUSTER, ResourceTable


def read(resources: Iterable[Resource], inventory: Inventory) -> None:
    members: dict[Resource, list[NodeGroup]] = {}
    for resource in resources:
        for group in _groups_of(resource, inventory.resources):
            inventory.add(group, resource)
            cluster = resource_behind(resource.node.get("cluster_name"), CLUSTER)
            if cluster and not cluster.title:  # A module call describes its own cluster.
                members.setdefault(cluster, []).append(group)
    for cluster, groups in members.items():
        version = parse_minor_version(cluster.node.get("version").string().value)
        inventory.clusters.append(
            Cluster(cluster.address, cluster.node.place, tuple(groups), version)
        )


def _groups_of(resource: Resource, table: ResourceTable) -> Iterable[NodeGroup]:
    """Returns a resource's groups. Each reader is imported only when it is needed."""
    if resource.type == "aws_eks_node_group":
        from eksnglint.groups import node_group

        return [node_group.read(resource, table)]
    if resource.type == "aws_autoscaling_group":
        from eksnglint.groups import autoscaling_group

        return autoscaling_group.read(resource, table)
    from eksnglint.groups import built_in_pools

    return built_in_pools.read(resource)
