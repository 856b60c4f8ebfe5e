"""Whether security groups let a connection through."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from eksnglint.cluster.primary_group import with_primary
from eksnglint.cluster.selectors import all_of, any_of
from eksnglint.resources.grants import Direction, MadeSecurityGroup
from eksnglint.resources.referents import Referents, referents, together
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import unknown

_PROTOCOLS = {"6": "tcp", "17": "udp", "-1": "all"}
# Each tuple holds the keys of inline rules, `aws_security_group_rule` and the newer resources.
_PEER_GROUPS = ("security_groups", "source_security_group_id", "referenced_security_group_id")
_PEER_RANGES = ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6",
    "prefix_list_id")  # fmt: skip


class Port(NamedTuple):
    number: int
    protocol: str = "tcp"

    def __str__(self) -> str:
        return f"{self.protocol.upper()} {self.number}"


class _Rule:
    """A security group rule, whose arguments are evaluated once, and only when they are needed."""

    def __init__(self, node: Cursor, table: ResourceTable) -> None:
        self._node, self._table, self._keys = node, table, node.names()

    def covers(self, port: Port) -> bool | None:
        if self._protocol != port.protocol:
            return None if self._protocol is None else self._protocol == "all"
        low, high = self._ports
        return None if low is None or high is None else low <= port.number <= high

    @cached_property
    def _protocol(self) -> str | None:
        key = "protocol" if "protocol" in self._keys else "ip_protocol"
        given = self._node.get(key).string().value
        return None if given is None else _PROTOCOLS.get(given, given.lower())

    @cached_property
    def _ports(self) -> list[int | None]:
        return [self._node.get(key).integer().value for key in ("from_port", "to_port")]

    @cached_property
    def direction(self) -> str | None:
        return self._node.get("type").string().value

    @cached_property
    def owner(self) -> Referents:
        return self._groups_in(self._node.get("security_group_id"))

    @cached_property
    def is_for_self(self) -> bool | None:
        return self._node.get("self").boolean().otherwise(False).value

    @cached_property
    def peers(self) -> Referents:
        return together(map(self._groups_in, self._given(_PEER_GROUPS)))

    @cached_property
    def is_for_any_address(self) -> bool | None:
        """Whether the rule has 0.0.0.0/0. None for a narrower range, which may hold nodes or a
        proxy.
        """
        given = self._given(_PEER_RANGES)
        ranges = [cidr.string().value for node in given for cidr in node.children() or [node]]
        return "0.0.0.0/0" in ranges or (None if ranges else False)

    def _given(self, keys: tuple[str, ...]) -> list[Cursor]:
        nodes = (self._node.get(key) for key in keys if key in self._keys or self._node.partial)
        return [node for node in nodes if not node.unset]

    def _groups_in(self, node: Cursor) -> Referents:
        return with_primary(referents(node, self._table))


class Firewall:
    """Evaluates security group rules. Each answer is None if it cannot be determined."""

    def __init__(self, table: ResourceTable) -> None:
        self._table = table
        self._rules: dict[Hashable, list[_Rule]] = {}

    def allows(
        self, groups: Referents, way: Direction, port: Port, peer: Referents | None
    ) -> bool | None:
        """Whether the groups allow the traffic. With no peer, the other end is outside the VPC."""
        granted = (found for group in groups.sure for found in self._grants(group, way, port, peer))
        verdicts = (
            verdict for group in groups.sure for verdict in self._verdicts(group, way, port, peer)
        )
        unseen = [] if groups.is_complete and groups.sure else [None]
        return any_of(chain(granted, verdicts, unseen))

    def _grants(
        self, group: Resource, way: Direction, port: Port, peer: Referents | None
    ) -> Iterator[bool | None]:
        for grant in group.grants() if isinstance(group, MadeSecurityGroup) else ():
            is_covered = grant.protocol == port.protocol and port.number in grant.ports
            if grant.direction != way or not (is_covered or grant.protocol == "all"):
                continue
            if isinstance(grant.peer, str):
                yield grant.peer == "anywhere" or (peer is not None and peer.includes(group))
            elif peer is not None:
                named = with_primary(referents(Cursor(grant.peer, "", None), self._table))
                yield from map(peer.includes, named.sure)
                yield from [] if named.is_complete else [None]

    def _verdicts(
        self, group: Resource, way: Direction, port: Port, peer: Referents | None
    ) -> Iterator[bool | None]:
        if not (group.title or group in self._table.of_type("aws_security_group")):
            yield None  # The other resources of the security group's module are not read.
            return
        for rule in self._inline(group, way):
            if (covers := rule.covers(port)) is not False:
                yield all_of([covers, any_of(self._admits(rule, group, peer))])
        for rule in self._declared(way):
            if (covers := rule.covers(port)) is False or rule.direction not in (None, way):
                continue
            if (is_ours := rule.owner.includes(group)) is not False:
                yield all_of([covers, is_ours, any_of(self._admits(rule, group, peer))])

    def _inline(self, group: Resource, way: Direction) -> list[_Rule]:
        if (group.address, way) not in self._rules:
            given = group.node.get(way)
            unseen = [Cursor(unknown(given.reason), way, None)] if given.partial else []
            nodes = (*given.children(), *unseen)
            self._rules[group.address, way] = [_Rule(node, self._table) for node in nodes]
        return self._rules[group.address, way]

    def _declared(self, way: Direction) -> Iterator[_Rule]:
        for type in ("aws_security_group_rule", f"aws_vpc_security_group_{way}_rule"):
            if type not in self._rules:
                declared = self._table.of_type(type)
                self._rules[type] = [_Rule(rule.node, self._table) for rule in declared]
            yield from self._rules[type]

    def _admits(
        self, rule: _Rule, group: Resource, peer: Referents | None
    ) -> Iterator[bool | None]:
        yield rule.is_for_any_address
        if peer is not None:
            yield all_of([rule.is_for_self, peer.includes(group)])
            yield from map(peer.includes, rule.peers.sure)
            yield from [] if rule.peers.is_complete else [None]
        elif self._table.of_type("aws_vpc_endpoint"):
            yield None  # Another security group may be that of the endpoints.
