"""The subnets and routes of a call of the VPC module. One subnet stands for all of its kind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, partial

from eksnglint.model.constraint import reaches_major
from eksnglint.resources.made import Arguments, choice, joined, merged, truth
from eksnglint.resources.modelled import ModelledCall
from eksnglint.resources.resource import Resource
from eksnglint.values.value import NULL, Value, mapping, sequence, string, unknown

_ROUTED = ("public", "private", "intra")
# The routes of these subnets depend on several inputs, and are left unknown.
_FOR_OTHER_SERVICES = ("database", "elasticache", "redshift", "outpost")
_FIRST_WITHOUT_PUBLIC_ADDRESSES = 4
_OUTPUT = r"([a-z]+)_(subnets|route_table_ids)"


class NetworkCall(ModelledCall):
    """A module call whose whole effect on the nodes' network is modelled."""


class VpcCall(NetworkCall):
    def __init__(self, call: Resource, constraint: str | None) -> None:
        super().__init__(call)
        self._constraint = constraint

    def behind(self, output: str) -> Resource | None:
        if output == "vpc_id":
            return self._vpc
        if found := re.fullmatch(_OUTPUT, output):
            return (self._subnets if found[2] == "subnets" else self._tables).get(found[1])
        return self._nat_gateway if output == "natgw_ids" else None

    def of_type(self, type: str) -> Iterator[Resource]:
        if type == "aws_subnet":
            for kind, subnet in self._subnets.items():
                yield from [] if self.node.get(f"{kind}_subnets").unset else [subnet]
        elif type == "aws_route_table":
            yield from self._tables.values()
        elif type == "aws_route_table_association":
            yield from map(self._association, _ROUTED)
        elif type == "aws_vpc_endpoint":  # Before v3 the module created endpoints itself.
            for name in self.node.names():
                service = re.fullmatch(r"enable_(\w+)_endpoint", name)
                if service and truth(self.sent(name)) is not False:
                    yield self.made(type, service[1], {"vpc_id": self._vpc_id}, name)

    @cached_property
    def _vpc(self) -> Resource:
        arguments: Arguments = {
            "cidr_block": lambda: choice(
                self.sent("use_ipam_pool"), lambda: NULL, partial(self.sent, "cidr")
            )
        }
        return self.made("aws_vpc", "this[0]", arguments, self.address)

    def _vpc_id(self) -> Value:
        return self._vpc.attribute("id")

    @cached_property
    def _subnets(self) -> dict[str, Resource]:
        return {kind: self._subnet(kind) for kind in (*_ROUTED, *_FOR_OTHER_SERVICES)}

    def _subnet(self, kind: str) -> Resource:
        arguments: Arguments = {
            "vpc_id": self._vpc_id,
            "availability_zone": partial(self._zones, kind),
            "map_public_ip_on_launch": self._maps_public_ip if kind == "public" else NULL,
            "tags": partial(self._tags, kind),
        }
        return self.made("aws_subnet", f"{kind}[*]", arguments, f"{self.address}.{kind}_subnets")

    def _zones(self, kind: str) -> Value:
        """Returns the list of zones, one for each subnet of this kind."""
        ranges, zones = self.node.get(f"{kind}_subnets"), self.node.get("azs")
        if ranges.partial or zones.partial:
            return unknown("the subnets' zones are known only at plan time")
        return sequence(zone.value or NULL for zone in zones.children()[: len(ranges.children())])

    def _maps_public_ip(self) -> Value:
        is_off = reaches_major(self._constraint, _FIRST_WITHOUT_PUBLIC_ADDRESSES)
        if is_off is None and self.node.get("map_public_ip_on_launch").absent:
            return unknown("the module's version is unknown")
        return self.sent("map_public_ip_on_launch", not is_off)

    def _tags(self, kind: str) -> Value:
        varies = unknown("it differs from subnet to subnet")
        suffix = self.sent(f"{kind}_subnet_suffix", "db" if kind == "database" else kind)
        is_named = not self.node.get(f"{kind}_subnet_names").unset
        name = varies if is_named else joined(self.sent("name"), "-", suffix, "-", varies)
        by_zone = NULL if self.node.get(f"{kind}_subnet_tags_per_az").unset else varies
        own = self.sent(f"{kind}_subnet_tags")
        return merged(mapping({"Name": name}), self.sent("tags"), own, by_zone)

    @cached_property
    def _tables(self) -> dict[str, Resource]:
        return {kind: self._table(kind) for kind in self._subnets}

    def _table(self, kind: str) -> Resource:
        arguments: Arguments = {
            "route": partial(self._routes, kind),
            "propagating_vgws": partial(self.sent, f"propagate_{kind}_route_tables_vgw"),
        }
        title = f"the {kind} route table of {self.address}"
        return self.made("aws_route_table", f"{kind}[*]", arguments, title)

    def _association(self, kind: str) -> Resource:
        arguments: Arguments = {
            "subnet_id": lambda: self._subnets[kind].attribute("id"),
            "route_table_id": lambda: self._tables[kind].attribute("id"),
        }
        return self.made("aws_route_table_association", f"{kind}[*]", arguments, "")

    @cached_property
    def _nat_gateway(self) -> Resource:
        arguments: Arguments = {"subnet_id": lambda: self._subnets["public"].attribute("id")}
        title = f"the NAT gateway of {self.address}"
        return self.made("aws_nat_gateway", "this[*]", arguments, title)

    def _routes(self, kind: str) -> Value:
        """Returns the routes. If an input disables them, the null is located at that input."""
        if kind not in _ROUTED:
            return unknown(f"the routes of {kind} subnets are not worked out")
        if kind == "intra":
            return NULL
        if kind == "public":
            title = f"the internet gateway of {self.address}"
            gateway = self.made("aws_internet_gateway", "this[0]", {}, title)
            switches = [self.sent("create_igw", True)]
            route = {"gateway_id": gateway.attribute("id"), "cidr_block": string("0.0.0.0/0")}
        else:
            switches = [
                self.sent("enable_nat_gateway", False),
                self.sent("create_private_nat_gateway_route", True),
            ]
            route = {
                "nat_gateway_id": self._nat_gateway.attribute("id"),
                "cidr_block": self.sent("nat_gateway_destination_cidr_block", "0.0.0.0/0"),
            }
        if off := next((switch for switch in switches if truth(switch) is False), None):
            return NULL._replace(supplied=off.supplied)
        is_sure = all(map(truth, switches))
        return sequence([mapping(route)]) if is_sure else unknown("a switch of the VPC is unknown")
