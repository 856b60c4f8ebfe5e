"""Where a subnet's default route leads, and which VPC endpoints stand in for one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from eksnglint.cluster.placement import label, vpc_of
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE
from eksnglint.resources.referents import referents
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor

_DESTINATIONS = ("cidr_block", "destination_cidr_block", "destination_prefix_list_id")
_MAIN_TABLE = ("aws_main_route_table_association", "aws_default_route_table")


class Route(NamedTuple):
    """The way from a subnet to the internet over IPv4."""

    kind: Literal["nat", "internet", "none", "unknown"]
    words: str = ""  # The gateway, or for "none" a clause that says what is missing.
    place: Place | None = None
    remedy: str = ""


_UNKNOWN = Route("unknown")


def route_of(subnet: Resource, table: ResourceTable, is_for_nat: bool = False) -> Route:
    if subnet.type != "aws_subnet" or not (subnet.title or subnet in table.of_type("aws_subnet")):
        return _UNKNOWN  # The other resources of the subnet's module are not read.
    route_tables: list[Resource | None] = []
    for association in table.of_type("aws_route_table_association"):
        given, node = association.node.get("subnet_id"), association.node
        if not node.get("gateway_id").unset:
            continue
        if given.unset or (is_ours := referents(given, table).includes(subnet)) is None:
            return _UNKNOWN
        if is_ours:
            route_tables.append(referents(node.get("route_table_id"), table).only)
    if not route_tables:
        return _UNKNOWN if subnet.title else _by_main_table(subnet, table)
    routes = [_by_table(found, table, is_for_nat) if found else _UNKNOWN for found in route_tables]
    return routes[0] if len({route.kind for route in routes}) == 1 else _UNKNOWN


def _by_main_table(subnet: Resource, table: ResourceTable) -> Route:
    """Returns the route through the main route table, which in a new VPC has only the local
    route.
    """
    vpc = vpc_of(subnet, table)
    if vpc is None or vpc.type != "aws_vpc" or table.of_type(*_MAIN_TABLE):
        return _UNKNOWN
    for route in table.of_type("aws_route"):
        if referents(route.node.get("route_table_id"), table).includes(vpc) is not False:
            return _UNKNOWN
    words = "no route table is associated with them"
    return Route(
        "none", words, subnet.node.place, "associate them with a table that has a NAT route"
    )


def _by_table(route_table: Resource, table: ResourceTable, is_for_nat: bool) -> Route:
    inline, propagated = route_table.node.get("route"), route_table.node.get("propagating_vgws")
    is_propagated = not propagated.unset and propagated.boolean().value is not False
    if route_table.type != "aws_route_table" or inline.partial or is_propagated:
        return _UNKNOWN
    routes = inline.children()
    for route in table.of_type("aws_route"):
        given = route.node.get("route_table_id")
        if given.unset or (is_ours := referents(given, table).includes(route_table)) is None:
            return _UNKNOWN
        routes += [route.node] if is_ours else []
    ways = [way for route in routes for way in _ways(route, table, is_for_nat)]
    if ways:
        return next((way for way in ways if way.kind == "unknown"), ways[0])
    if route_table.title and inline.name != "route":  # A switch of the VPC module.
        call = route_table.declaration.address
        return Route(
            "none", f"{inline.name} is off", inline.place, f"set {inline.name} = true in {call}"
        )
    words = f"{label(route_table)} has no route to a NAT gateway"
    if route_table.title:
        return Route("none", words, None, "use private_subnets with enable_nat_gateway = true")
    return Route(
        "none", words, route_table.node.place, "add a route for 0.0.0.0/0 to a NAT gateway"
    )


def _ways(route: Cursor, table: ResourceTable, is_for_nat: bool) -> Iterator[Route]:
    """Yields where an IPv4 route leads. An unrecognised one may lead to a proxy or to endpoints."""
    destinations = [route.get(name) for name in _DESTINATIONS if not route.get(name).unset]
    if not destinations:
        return
    targets = [route.get(name) for name in ("nat_gateway_id", "gateway_id")]
    gateway = next((referents(node, table).only for node in targets if not node.unset), None)
    if gateway is None or destinations[0].string().value != "0.0.0.0/0":
        yield _UNKNOWN
    elif gateway.type == "aws_internet_gateway":
        yield Route("internet", label(gateway), route.place)
    elif gateway.type == "aws_nat_gateway" and not (is_for_nat or gateway.title):
        yield _through_nat(gateway, table)
    elif gateway.type == "aws_nat_gateway":
        yield Route("nat", label(gateway), route.place)
    else:
        yield _UNKNOWN


def _through_nat(gateway: Resource, table: ResourceTable) -> Route:
    given = gateway.node.get("subnet_id")
    subnet = referents(given, table).only
    onward = route_of(subnet, table, is_for_nat=True) if subnet else _UNKNOWN
    if subnet and onward.kind in ("none", "nat") and gateway.node.get("connectivity_type").unset:
        words = f"{label(gateway)} is in {label(subnet)}, with no route to an internet gateway"
        return Route("none", words, given.place, "put the NAT gateway in a public subnet")
    return Route("nat", label(gateway), gateway.node.place)


def endpoints_for(subnet: Resource, table: ResourceTable) -> dict[str, Resource] | None:
    """Returns the VPC's endpoints by service, such as `ecr.api`, or None if any is unknown."""
    vpc, found = vpc_of(subnet, table), {}
    for endpoint in table.of_type("aws_vpc_endpoint"):
        given = endpoint.node.get("vpc_id")
        if vpc and not given.unset and referents(given, table).includes(vpc) is False:
            continue
        name = endpoint.node.get("service_name").text().chars
        service = name.partition("com.amazonaws.")[2].partition(".")[2]
        if not service or HOLE in service:
            return None
        if not _is_on_no_route_table(endpoint, table):
            found[service] = endpoint
    return found


def _is_on_no_route_table(endpoint: Resource, table: ResourceTable) -> bool:
    """Whether this is a gateway endpoint with no route table, which then serves no subnet."""
    type = endpoint.node.get("vpc_endpoint_type").string().otherwise("Gateway").value
    is_bare = type == "Gateway" and endpoint.node.get("route_table_ids").unset
    return is_bare and not table.of_type("aws_vpc_endpoint_route_table_association")
