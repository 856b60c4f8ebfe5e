"""The security groups that a launch template gives to its instances."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.setting import UNSET, Setting, State
from eksnglint.resources.resource import resource_behind
from eksnglint.resources.table import CLUSTER
from eksnglint.values.cursor import Cursor

CLUSTER_TAG = "kubernetes.io/cluster/"


def security_groups_of(template: Cursor) -> Iterator[Cursor]:
    yield from template.get("vpc_security_group_ids").children()
    yield from template.block("network_interfaces").get("security_groups").children()


def is_primary(security_group: Cursor) -> bool:
    """Whether this is the primary security group, which EKS creates for a cluster."""
    basis = security_group.value.basis if security_group.value else None
    attribute = basis.inputs[1] if basis and resource_behind(security_group, CLUSTER) else None
    return isinstance(attribute, str) and attribute.endswith("cluster_security_group_id")


def second_cluster_security_group(template: Cursor) -> Setting[bool]:
    """Finds where the primary security group is attached beside another with the cluster's tag."""
    attached = list(security_groups_of(template))
    primary = next(filter(is_primary, attached), None)
    if primary is None or not any(map(_carries_cluster_tag, attached)):
        return UNSET
    return Setting(True, State.GIVEN, primary.place)


def _carries_cluster_tag(security_group: Cursor) -> bool:
    if (declared := resource_behind(security_group, "aws_security_group")) is None:
        return False
    tags = declared.node.get("tags")
    values = [tags.get(key) for key in tags.names() if key.startswith(CLUSTER_TAG)]
    return bool(values) and not tags.partial and all(value.string().value for value in values)
