"""The cluster and add-ons that eksctl creates, as Terraform AWS provider resources."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.data.auto_mode import defaults
from eksnglint.model.platform import Launcher, Tool
from eksnglint.resources.made import Arguments, Made, block, or_default, supplied
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.resources.table import CLUSTER
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value


def cluster_of(config: Manifest) -> Resource:
    node, declaration = config.node, Declaration(config.address, config.node.place)
    declaration.launcher = Launcher(Tool.EKSCTL)
    vpc, auto_mode = node.get("vpc"), node.get("autoModeConfig")
    network = node.get("kubernetesNetworkConfig")
    arguments: Arguments = {
        "name": lambda: supplied(node.get("metadata", "name")),
        "version": lambda: supplied(node.get("metadata", "version")),
        "vpc_config": lambda: _block(
            vpc,
            endpoint_private_access=supplied(vpc.get("clusterEndpoints", "privateAccess")),
            endpoint_public_access=supplied(vpc.get("clusterEndpoints", "publicAccess")),
            public_access_cidrs=supplied(vpc.get("publicAccessCIDRs")),
        ),
        "kubernetes_network_config": lambda: _block(
            network, ip_family=supplied(network.get("ipFamily"))
        ),
        "compute_config": lambda: _block(
            auto_mode,
            enabled=supplied(auto_mode.get("enabled")),
            node_pools=or_default(auto_mode.get("nodePools"), defaults()["built_in_pools"]),
            node_role_arn=supplied(auto_mode.get("nodeRoleARN")),
        ),
    }
    cluster = declaration.cluster = Made(CLUSTER, config.address, declaration, arguments)
    return cluster


def _block(written: Cursor, **arguments: Value) -> Value:
    return block(written.place, arguments)


def addons_of(config: Manifest, cluster: Resource) -> Iterator[Resource]:
    for addon in config.node.get("addons").children():
        declaration = Declaration(config.address, addon.place)
        declaration.cluster, declaration.launcher = cluster, Launcher(Tool.EKSCTL)
        arguments = {
            "addon_name": supplied(addon.get("name")),
            "addon_version": supplied(addon.get("version")),
            "configuration_values": supplied(addon.get("configurationValues")),
        }
        yield Made("aws_eks_addon", f"{config.address}/{addon.name}", declaration, arguments)
