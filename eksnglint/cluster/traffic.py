"""Whether each port that the cluster needs is open, from the control plane and between nodes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from eksnglint.cluster import listeners
from eksnglint.cluster.addons import REPLACEMENT_CNI
from eksnglint.cluster.firewall import Firewall, Port
from eksnglint.cluster.placement import security_groups_of, vpc_of
from eksnglint.cluster.primary_group import primary_group, with_primary
from eksnglint.cluster.remedies import Remedy
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.setting import Place
from eksnglint.resources.grants import Direction
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.referents import Referents, referents, together
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable

_HTTPS, _DNS = Port(443), Port(53, "udp")
_OTHER_RULES = Remedy(
    "another security group rule",
    software=("security-group-policy",),
    words=("authorize-security-group", "node_security_group_id", "aws_security_group_rule",
        "aws_vpc_security_group_", "SecurityGroupPolicy", "ENIConfig"),
)  # fmt: skip


class Side(NamedTuple):
    """The control plane, a VPC endpoint, or all node groups with the same security groups."""

    security_groups: Referents
    groups: tuple[NodeGroup, ...] = ()
    place: Place | None = None
    title: str = "the control plane"  # The name of a side that has no node groups.

    @property
    def name(self) -> str:
        names = list(dict.fromkeys(group.key or group.address for group in self.groups))
        shown = ", ".join(names[:3]) + (" and others" if len(names) > 3 else "")
        return f"the nodes of {shown}" if names else self.title


class Path(NamedTuple):
    purpose: str
    port: Port
    source: Side
    target: Side | None  # None for the registries and the AWS APIs.
    is_open: bool | None
    closed_way: Direction | None
    needed_at: Place | None  # None for what every cluster needs.

    @property
    def ends(self) -> str:
        if self.source is self.target:
            return f"between {self.source.name}"
        target = self.target.name if self.target else "addresses outside the VPC"
        return f"from {self.source.name} to {target}"

    @property
    def is_between_nodes(self) -> bool:
        return bool(self.source.groups and self.target and self.target.groups)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """Returns what else may open the path, such as an overlay network, which uses its own
        port.
        """
        is_of_pods = self.is_between_nodes or self.needed_at is not None
        return (_OTHER_RULES, REPLACEMENT_CNI) if is_of_pods else (_OTHER_RULES,)


def paths_in(inventory: Inventory) -> list[Path]:
    def find() -> list[Path]:
        members: dict[Resource, list[NodeGroup]] = {}
        for group in inventory.groups:
            if cluster := inventory.cluster_of(group):
                members.setdefault(cluster, []).append(group)
        return [
            path for cluster in members for path in _paths(cluster, members[cluster], inventory)
        ]

    return inventory.once("paths", find)


def _sides(groups: list[NodeGroup], inventory: Inventory) -> list[Side]:
    sides: dict[frozenset[str], Side] = {}
    for group in groups:
        found, place = security_groups_of(group, inventory)
        if found.sure and found.is_complete:
            key = frozenset(security_group.address for security_group in found.sure)
            side = sides.get(key, Side(found, (), place))
            sides[key] = side._replace(groups=(*side.groups, group))
    return list(sides.values())


def _paths(cluster: Resource, groups: list[NodeGroup], inventory: Inventory) -> Iterator[Path]:
    table, sides = inventory.resources, _sides(groups, inventory)
    if not sides:
        return
    firewall, config = Firewall(table), cluster.node.block("vpc_config")
    further = with_primary(referents(config.get("security_group_ids"), table))
    plane = Side(together([Referents((primary_group(cluster),)), further]))

    def path(
        purpose: str, port: Port, source: Side, target: Side | None, at: Place | None = None
    ) -> Path:
        ours, theirs = source.security_groups, target.security_groups if target else None
        leaves = firewall.allows(ours, "egress", port, theirs)
        enters = firewall.allows(theirs, "ingress", port, ours) if theirs is not None else True
        way: Direction | None = (
            "ingress" if enters is False else "egress" if leaves is False else None
        )
        return Path(purpose, port, source, target, False if way else leaves and enters, way, at)

    endpoints = list(_endpoints(cluster, table))
    called = list(listeners.called_by_control_plane(cluster, table))
    for side in sides:
        yield path("pulling images", _HTTPS, side, None)
        if config.get("endpoint_private_access").boolean().value:
            yield path("the API server", _HTTPS, side, plane)
        yield from (path("the AWS API", _HTTPS, side, endpoint) for endpoint in endpoints)
        yield path("the kubelet", listeners.KUBELET, plane, side)
        yield from (path(pod.name, pod.port, plane, side, pod.place) for pod in called)
    served = list(listeners.between_nodes(cluster, called, table))
    for source, target in product(sides, sides):
        if _may_run_coredns(target) and not _is_auto_mode(source):
            yield path("DNS", _DNS, source, target)
        if source is target:
            yield from (path(pod.name, pod.port, source, target, pod.place) for pod in served)


def _endpoints(cluster: Resource, table: ResourceTable) -> Iterator[Side]:
    """Yields the EC2 and ECR endpoints with private DNS, which are used even if there is NAT."""
    for endpoint in table.of_type("aws_vpc_endpoint"):
        node, vpc = endpoint.node, vpc_of(cluster, table)
        is_needed = node.get("service_name").text().chars.endswith((".ec2", ".ecr.api", ".ecr.dkr"))
        is_ours = vpc is not None and vpc_of(endpoint, table) is vpc
        is_whole = not table.of_type("aws_vpc_endpoint_security_group_association")
        if is_needed and is_ours and is_whole and node.get("private_dns_enabled").boolean().value:
            found = with_primary(referents(node.get("security_group_ids"), table))
            yield Side(found, (), node.place, endpoint.address)


def _is_auto_mode(side: Side) -> bool:
    """Whether all the groups use Auto Mode, whose nodes answer their own pods' DNS queries."""
    return all(group.launcher.tool is Tool.AUTO_MODE for group in side.groups)


def _may_run_coredns(side: Side) -> bool:
    return not _is_auto_mode(side) and any(map(_takes_coredns, side.groups))


def _takes_coredns(group: NodeGroup) -> bool:
    if group.kind == "self-managed" and not group.boot.kubelet.is_complete:
        return False  # Its script gives the kubelet arguments that cannot be read, such as taints.
    own = (*group.taints, *group.boot.kubelet.taints)
    choices = [(*own, *pool.taints) for pool in group.pools] or [own]
    return any(
        all(taint.is_startup or taint.key == "CriticalAddonsOnly" for taint in taints)
        for taints in choices
    )
