"""Whether nodes reach the API and the registries, and whether each needed port is open."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster.egress import OTHER_EGRESS, egress_of
from eksnglint.cluster.placement import labels
from eksnglint.cluster.traffic import Path, paths_in
from eksnglint.model.group import NodeGroup
from eksnglint.resources.inventory import Inventory


@group_rule("nodes-without-egress")
def nodes_without_egress(group: NodeGroup, inventory: Inventory) -> Faults:
    if (egress := egress_of(group, inventory)).is_open is False:
        yield Fault(
            egress.place,
            f"nodes in {egress.subnets} have no way out: {egress.words}",
            "They cannot reach all of the API server, ECR and the EC2 API, so they never join.",
            egress.remedy,
            related=((egress.cause, "the cause"),) if egress.cause else (),
            unless=(OTHER_EGRESS,),
        )


@inventory_rule("node-traffic-blocked")
def node_traffic_blocked(inventory: Inventory) -> Faults:
    reported: set[object] = set()
    for path in (path for path in paths_in(inventory) if path.is_open is False):
        # Report once for each purpose and port that a declaration needs, else once for each pair of
        # endpoints.
        ends = frozenset(id(side) for side in (path.source, path.target) if side and side.groups)
        cause = (path.purpose, path.port) if path.needed_at else ends
        if cause not in reported:
            reported.add(cause)
            yield _blocked(path)


def _blocked(path: Path) -> Fault:
    source, target = path.source, path.target
    closed, peer = (target, source) if path.closed_way == "ingress" else (source, target)
    nodes = target if target and target.groups else source
    assert closed and nodes.place
    rule = "self = true" if peer is closed else "0.0.0.0/0"
    if peer and peer is not closed:
        rule = labels(peer.security_groups.sure[-1:])
    owner = labels(closed.security_groups.sure)
    related = [(side.place, side.name) for side in (source, target) if side and side.place]
    place = path.needed_at or nodes.place
    return Fault(
        place,
        f"{path.port} is closed {path.ends}, and {path.purpose} needs it",
        f"No {path.closed_way} rule of {owner} covers it, so connections time out.",
        f"add an {path.closed_way} rule for {path.port} with {rule}"
        + (
            ", or give both the same security group"
            if path.is_between_nodes and source is not target
            else ""
        ),
        related=tuple({id(at): (at, name) for at, name in related if at is not place}.values()),
        subject=nodes.groups[0],
        unless=path.remedies,
    )
