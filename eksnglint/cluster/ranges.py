"""Compares the address ranges of hybrid nodes with those that the cluster already uses."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.cluster.placement import vpc_of
from eksnglint.model.setting import Setting
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable


def overlapping_ranges(
    cluster: Resource, table: ResourceTable
) -> Iterator[tuple[Setting[str], Setting[str], str]]:
    """Yields each remote range with a range that it overlaps, and a description of the latter."""
    config = cluster.node.block("remote_network_config")
    if config.unset:
        return
    services = cluster.node.block("kubernetes_network_config").get("service_ipv4_cidr")
    taken = [(services.string(), "the range of Services")]
    if vpc := vpc_of(cluster, table):
        taken.append((vpc.node.get("cidr_block").string(), "the VPC's range"))
    for kind in ("node", "pod"):
        ranges = [
            cidr.string()
            for cidr in config.block(f"remote_{kind}_networks").get("cidrs").children()
        ]
        yield from (
            (remote, other, what)
            for remote in ranges
            for other, what in taken
            if _overlap(remote, other)
        )
        taken += [(remote, f"a remote {kind} range") for remote in ranges]


def _overlap(first: Setting[str], second: Setting[str]) -> bool:
    from ipaddress import IPv4Network

    try:
        return IPv4Network(first.value or "", False).overlaps(
            IPv4Network(second.value or "", False)
        )
    except ValueError:
        return False
