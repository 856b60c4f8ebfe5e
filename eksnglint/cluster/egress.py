"""Subnets of terraform-aws-modules/vpc that have no route out."""

from __future__ import annotations

import re
from typing import NamedTuple

from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place, Setting
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.makers import outputs_within
from eksnglint.values.cursor import Cursor

_SOURCES = ("terraform-aws-modules/vpc", "terraform-aws-modules/terraform-aws-vpc")
_OTHER_WAYS_OUT = re.compile(r"enable_ipv6|enable_\w+_endpoint|propagate_private_route_tables_vgw")


class ClosedSubnets(NamedTuple):
    """Subnets to which the VPC module gives no route out."""

    place: Place  # Where the group is given them.
    vpc: str
    output: str
    nat: Setting[bool]
    could_have_nat: bool


def _is_closed(vpc: Cursor, output: str) -> bool:
    """NAT never serves the intra subnets."""
    switches = list(filter(_OTHER_WAYS_OUT.fullmatch, vpc.names()))
    if output == "private_subnets":
        switches.append("enable_nat_gateway")
    elif output != "intra_subnets":
        return False
    return all(vpc.get(name).boolean().otherwise(False).value is False for name in switches)


def closed_subnets(group: NodeGroup, inventory: Inventory) -> ClosedSubnets | None:
    if (resource := inventory.resource_of(group)) is None:
        return None
    subnets = resource.node.get("subnet_ids" if group.kind == "managed" else "vpc_zone_identifier")
    for call, output in outputs_within(subnets):
        is_vpc = any(source in call.node.get("source").text().chars for source in _SOURCES)
        if is_vpc and _is_closed(call.node, output):
            nat, place = call.node.get("enable_nat_gateway").boolean(), subnets.place.at_key()
            return ClosedSubnets(place, call.address, output, nat, output == "private_subnets")
    return None
