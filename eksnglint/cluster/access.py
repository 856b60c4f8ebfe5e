"""How nodes reach the API server, and how they authenticate to it and to AWS."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.data import modules
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.setting import UNSET, Place, Setting
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.eks_module.group import calls_in, inputs_of
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.sources.shared.manifest import manifests_of


class PublicEndpoint(NamedTuple):
    """The API server can be reached only over the internet."""

    ranges: Setting[tuple[str, ...]]
    private: Setting[bool]  # The setting that turns the private endpoint off.
    remedy: str


class AutoModeRole(NamedTuple):
    """A node role that the module makes for Auto Mode, and never hands to EKS."""

    address: str
    place: Place
    remedy: str


def _is_by_eksctl(cluster: Resource) -> bool:
    launcher = cluster.declaration.launcher
    return launcher is not None and launcher.tool is Tool.EKSCTL


def public_endpoint(cluster: Resource) -> PublicEndpoint | None:
    config = cluster.node.block("vpc_config")
    private = config.get("endpoint_private_access").boolean().otherwise(False)
    if (
        private.value is not False
        or not config.get("endpoint_public_access").boolean().otherwise(True).value
    ):
        return None
    remedy = f"set {private.name} = true" + " in vpc_config" * (not cluster.title)
    if _is_by_eksctl(cluster):
        remedy = "set vpc.clusterEndpoints.privateAccess: true"
    return PublicEndpoint(config.get("public_access_cidrs").strings(), private, remedy)


def uses_access_entries(cluster: Resource) -> bool:
    """Whether the authentication mode allows access entries.

    eksctl has no such argument: it creates the entries itself, and knows each group's OS.
    """
    mode = cluster.node.block("access_config").get("authentication_mode").string()
    return mode.value in ("API", "API_AND_CONFIG_MAP")


def may_have_access_entry(table: ResourceTable, type: str) -> bool:
    types = (entry.node.get("type").string() for entry in table.of_type("aws_eks_access_entry"))
    return any(given.unknown or given.value == type for given in types)


def auto_mode_roles(table: ResourceTable) -> Iterator[AutoModeRole]:
    named = [found.spec.get("role").string().value for found in manifests_of(table, "NodeClass")]
    calls = (call for call in calls_in(table) if _may_use_its_role(call, named))
    return filter(None, map(_auto_mode_role, calls))


def _may_use_its_role(call: ModuleCall, named: list[str | None]) -> bool:
    """Whether a NodeClass may use the module's role. `named` has each one's role, None if
    unknown.
    """
    if not named or None in named:
        return True
    # The module's role has a predictable name only if it uses no name prefix.
    is_fixed = call.node.get("node_iam_role_use_name_prefix").boolean().value is False
    return is_fixed and call.node.get("node_iam_role_name").string().value in (None, *named)


def _auto_mode_role(call: ModuleCall) -> AutoModeRole | None:
    config = call.input("compute_config")
    if call.submodule or config.name not in modules.inputs(call.release.version, "arguments"):
        return None
    if not config.get("enabled").boolean().value or not config.get("node_pools").unset:
        return None
    if not call.node.get("create_node_iam_role").boolean().otherwise(True).value:
        return None
    remedy = (
        'add node_pools = ["system"], or an aws_eks_access_entry of type "EC2" for the '
        "module's node_iam_role_arn with AmazonEKSAutoNodePolicy"
    )
    return AutoModeRole(call.address, config.place.at_key(), remedy)


def withheld_cni_policy(group: NodeGroup, inventory: Inventory) -> Setting[bool]:
    """Returns the switch that leaves the CNI policy off a node role that has no extra policies."""
    if (inputs := inputs_of(inventory.resource_of(group))) is None:
        return UNSET
    if inputs.traits.has_worker_groups:
        argument = inputs.call.node.get
        attaches, creates = argument("attach_worker_cni_policy"), "manage_worker_iam_resources"
        makes_role = argument(creates).boolean().otherwise(True).value
        makes_role = makes_role and inputs.node("iam_role_arn").unset
        others = argument("workers_additional_policies")
    else:
        attaches = inputs.node("iam_role_attach_cni_policy")
        makes_role = creates_role(inputs)
        others = inputs.node("iam_role_additional_policies")
    if attaches.boolean().value is not False or not makes_role or not others.unset:
        return UNSET
    return attaches.boolean() if inputs.node("iam_role_policy_statements").unset else UNSET


def creates_role(inputs: GroupInputs) -> bool:
    switch = "create_iam_role" if inputs.kind == "managed" else "create_iam_instance_profile"
    return bool(inputs.node(switch).boolean().otherwise(True).value)
