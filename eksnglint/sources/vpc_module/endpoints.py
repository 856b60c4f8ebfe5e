"""The VPC module's submodule for endpoints."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.resources.made import first, joined, or_default, supplied
from eksnglint.resources.resource import Resource
from eksnglint.sources.vpc_module.vpc import NetworkCall
from eksnglint.values.value import unknown


class EndpointsCall(NetworkCall):
    def of_type(self, type: str) -> Iterator[Resource]:
        if type != "aws_vpc_endpoint":
            return
        endpoints, region = self.node.get("endpoints"), unknown("the region")
        listed = [(None, endpoints)] if endpoints.unknown else endpoints.possible_children()
        for key, endpoint in listed:
            if endpoint.get("create").boolean().value is False:
                continue
            name = supplied(endpoint.get("service_name"))
            if not (service := endpoint.get("service")).unset:
                name = first(name, joined("com.amazonaws.", region, ".", supplied(service)))
            arguments = {
                "vpc_id": self.sent("vpc_id"),
                "service_name": name,
                "vpc_endpoint_type": or_default(endpoint.get("service_type"), "Interface"),
                "route_table_ids": supplied(endpoint.get("route_table_ids")),
                "private_dns_enabled": supplied(endpoint.get("private_dns_enabled")),
            }
            yield self.made(type, f'this["{key or "*"}"]', arguments, "", endpoint.place)
