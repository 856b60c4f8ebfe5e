"""Whether a group's nodes can reach the registries and the AWS APIs that they need to join."""

from __future__ import annotations

from typing import NamedTuple

from eksnglint.cluster.placement import class_of, labels, subnets_of, template_of
from eksnglint.cluster.remedies import Remedy
from eksnglint.cluster.routes import Route, endpoints_for, route_of
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.setting import UNSET, Place, Setting, unresolved
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.shared.manifest import manifests_of

# The EKS user guide, "Deploy private clusters with limited internet access".
_FOR_IMAGES = ("ecr.api", "ecr.dkr", "s3")
OTHER_EGRESS = Remedy(
    "another way out",
    software=("vpc-endpoint", "transit-gateway", "nat-instance", "fck-nat", "alternat"),
    types=("aws_ec2_transit_gateway_vpc_attachment", "aws_vpc_peering_connection",
        "aws_networkmanager_vpc_attachment"),
    # The closing quote keeps this from matching longer type names that start the same.
    words=("aws_route\"", "route-table", "nat-gateway", "privatelink", "private-link", "http_proxy",
        "https_proxy"),
    opaque_types=("aws_eks_node_group", "aws_launch_template", "eks module"),
)  # fmt: skip


class Egress(NamedTuple):
    is_open: bool | None  # None if unknown.
    place: Place  # Where the group is given its subnets.
    subnets: str = ""
    words: str = ""  # A clause that says how they get out, or why they do not.
    cause: Place | None = None
    remedy: str = ""


def egress_of(group: NodeGroup, inventory: Inventory) -> Egress:
    """Returns the group's outbound access, which counts as closed if it is in any one subnet."""
    if group.launcher.tool is Tool.EKSCTL:
        return _by_eksctl(group, inventory.resources)
    found, place = subnets_of(group, inventory)
    answers = {subnet: _from(subnet, group, inventory, place) for subnet in found.sure}
    for verdict in (False, None, True):
        alike = tuple(subnet for subnet, answer in answers.items() if answer.is_open is verdict)
        if alike and (found.is_complete or not verdict):
            return answers[alike[0]]._replace(subnets=labels(alike))
    return Egress(None, place)


def _from(subnet: Resource, group: NodeGroup, inventory: Inventory, place: Place) -> Egress:
    table = inventory.resources
    route = inventory.once(("route", subnet), lambda: route_of(subnet, table))
    if route.kind == "internet":
        route = _with_public_address(route, subnet, group, inventory)
    if route.kind != "none":
        is_open = None if route.kind == "unknown" else True
        return Egress(is_open, place, "", f"the route leads through {route.words}", route.place)
    if (endpoints := endpoints_for(subnet, table)) is None:
        return Egress(None, place)
    needed = _FOR_IMAGES if group.launcher.tool is Tool.AUTO_MODE else ("ec2", *_FOR_IMAGES)
    missing = [service for service in needed if service not in endpoints]
    if not missing:
        return _by_endpoints([endpoints[service] for service in needed], group, inventory, place)
    words, listed = route.words, ", ".join(missing)
    if len(missing) < len(needed):
        words += f", and no VPC endpoint for {listed} serves them"
    remedy = f"{route.remedy}, or add VPC endpoints for {listed}"
    return Egress(False, place, "", words, route.place, remedy)


def _by_endpoints(
    endpoints: list[Resource], group: NodeGroup, inventory: Inventory, place: Place
) -> Egress:
    if cluster := inventory.cluster_of(group):
        private = cluster.node.block("vpc_config").get("endpoint_private_access").boolean()
        if private.otherwise(False).value is False:
            words = "only VPC endpoints lead out, and the cluster's private endpoint is off"
            return Egress(False, place, "", words, private.place, f"set {private.name} = true")
    words = "VPC endpoints lead to ECR, S3 and EC2, and no route to other registries"
    return Egress(True, place, "", words, endpoints[0].node.place)


def _with_public_address(
    route: Route, subnet: Resource, group: NodeGroup, inventory: Inventory
) -> Route:
    """An internet gateway serves only the nodes that have a public address."""
    asked = _asks_for_public_address(group, inventory)
    by_subnet = subnet.node.get("map_public_ip_on_launch").boolean().otherwise(False)
    deciding = by_subnet if asked.unset else asked
    if deciding.value is not False:
        return route if deciding.value else Route("unknown")
    words = f"the route leads to an internet gateway, but {deciding.name} is off"
    return Route(
        "none", words, deciding.place, f"use private subnets or set {deciding.name} to true"
    )


def _asks_for_public_address(group: NodeGroup, inventory: Inventory) -> Setting[bool]:
    if node_class := class_of(group, inventory.resources):
        spec = node_class.spec
        within = spec.get("advancedNetworking") if node_class.kind == "NodeClass" else spec
        return within.get("associatePublicIPAddress").boolean()
    if group.template.kind == "none" or group.launcher.tool is Tool.AUTO_MODE:
        return UNSET
    if (template := template_of(group, inventory)) is None:
        return unresolved(group.place)
    interface = template.block("network_interfaces")
    return (template if interface.unset else interface).get("associate_public_ip_address").boolean()


def _by_eksctl(group: NodeGroup, table: ResourceTable) -> Egress:
    """Returns an eksctl group's outbound access, which is known only if eksctl creates the VPC."""
    for config in manifests_of(table, "ClusterConfig"):
        if not any(step is config.node.place for step in group.place.lineage()):
            continue
        vpc, lists = config.node.get("vpc"), ("managedNodeGroups", "nodeGroups")
        members = (node for key in lists for node in config.node.get(key).children())
        node = next(node for node in members if node.place.span == group.place.span)
        is_private, nat = (
            node.get("privateNetworking").boolean(),
            vpc.get("nat", "gateway").string(),
        )
        has_endpoints = config.node.get("privateCluster", "enabled").boolean().otherwise(False)
        is_own_vpc = all(
            given.unset for given in (vpc.get("id"), vpc.get("subnets"), node.get("subnets"))
        )
        if not is_own_vpc or is_private.unknown or nat.unknown or has_endpoints.value is not False:
            break
        if not is_private.value:
            words = "the route leads through eksctl's internet gateway"
            return Egress(True, group.place, "eksctl's public subnets", words)
        subnets = "eksctl's private subnets"
        if nat.value != "Disable":
            words = "the route leads through eksctl's NAT gateway"
            return Egress(True, is_private.place, subnets, words)
        remedy = "set vpc.nat.gateway to Single, or turn on privateCluster"
        return Egress(False, is_private.place, subnets, "NAT is disabled", nat.place, remedy)
    return Egress(None, group.place)
