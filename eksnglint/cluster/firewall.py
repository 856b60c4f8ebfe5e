"""Whether security groups let a connection through."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from eksnglint.cluster.primary_group import with_primary
from eksnglint.cluster.selectors import all_of, any_of
from eksnglint.resources.referents import Referents, referents
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor

Direction = Literal["ingress", "egress"]

_PROTOCOLS = {"6": "tcp", "17": "udp", "-1": "all"}
# Each holds the three spellings: inline, `aws_security_group_rule` and the newer resources.
_PEER_GROUPS = ("security_groups", "source_security_group_id", "referenced_security_group_id")
_PEER_RANGES = ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6",
    "prefix_list_id")  # fmt: skip


class Port(NamedTuple):
    number: int
    protocol: str = "tcp"

    def __str__(self) -> str:
        return f"{self.protocol.upper()} {self.number}"


class Firewall:
    """Each answer is None when it cannot be told."""

    def __init__(self, table: ResourceTable) -> None:
        self._table = table
        self._owners: dict[Resource, Referents] = {}

    def allows(
        self, groups: Referents, way: Direction, port: Port, peer: Referents | None
    ) -> bool | None:
        """With no peer, to or from an address outside the VPC."""
        verdicts = (
            verdict for group in groups.sure for verdict in self._verdicts(group, way, port, peer)
        )
        return any_of(chain(verdicts, [] if groups.is_complete and groups.sure else [None]))

    def _verdicts(
        self, group: Resource, way: Direction, port: Port, peer: Referents | None
    ) -> Iterator[bool | None]:
        if group.type != "aws_security_group" or not (group.title or group in self._in_view):
            yield None
            return
        inline = group.node.get(way)
        yield from [None] if inline.partial else []
        for rule in inline.children():
            yield _covers(rule, port) is not False and self._admits(rule, group, port, peer)
        for declared in self._table.of_type(
            "aws_security_group_rule", f"aws_vpc_security_group_{way}_rule"
        ):
            rule = declared.node
            if rule.get("type").string().value not in (None, way) or _covers(rule, port) is False:
                continue
            if (is_ours := self._owner_of(declared).includes(group)) is not False:
                yield all_of([is_ours, self._admits(rule, group, port, peer)])

    @cached_property
    def _in_view(self) -> list[Resource]:
        return self._table.of_type("aws_security_group")

    def _owner_of(self, rule: Resource) -> Referents:
        if rule not in self._owners:
            self._owners[rule] = self._groups_in(rule.node.get("security_group_id"))
        return self._owners[rule]

    def _groups_in(self, node: Cursor) -> Referents:
        return with_primary(referents(node, self._table))

    def _admits(
        self, rule: Cursor, group: Resource, port: Port, peer: Referents | None
    ) -> bool | None:
        return all_of([_covers(rule, port), any_of(self._peers(rule, group, peer))])

    def _peers(
        self, rule: Cursor, group: Resource, peer: Referents | None
    ) -> Iterator[bool | None]:
        for ranges in map(rule.get, _PEER_RANGES):
            # A narrower range may hold the nodes, or a proxy.
            listed = [one.string().value for one in ranges.children() or [ranges]]
            yield False if ranges.unset else True if "0.0.0.0/0" in listed else None
        if peer is None:
            # Another security group may be that of the VPC endpoints.
            yield from (None for name in _PEER_GROUPS if self._may_be_endpoints(rule.get(name)))
            return
        is_self = rule.get("self").boolean().otherwise(False).value
        yield all_of([is_self, peer.includes(group)])
        for named in map(self._groups_in, map(rule.get, _PEER_GROUPS)):
            yield from map(peer.includes, named.sure)
            yield from [] if named.is_complete else [None]

    def _may_be_endpoints(self, named: Cursor) -> bool:
        return not named.unset and bool(self._table.of_type("aws_vpc_endpoint"))


def _covers(rule: Cursor, port: Port) -> bool | None:
    given = rule.get("ip_protocol" if rule.get("protocol").absent else "protocol").string().value
    if given is None:
        return None
    protocol = _PROTOCOLS.get(given, given.lower())
    if protocol != port.protocol:
        return protocol == "all"
    low, high = rule.get("from_port").integer().value, rule.get("to_port").integer().value
    return None if low is None or high is None else low <= port.number <= high
