"""What eksctl's validation refuses by comparing one field with another.

From eksctl-io/eksctl 99984adb6 (2026-08-21): validation.go, and nodebootstrap for user data.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.model.group import Image
from eksnglint.model.platform import OS
from eksnglint.model.setting import as_list
from eksnglint.model.text import HOLE
from eksnglint.schema.scalars import is_placeholder
from eksnglint.sources.shared.validation import BrokenLimit, conflicts, is_on, outside
from eksnglint.values.cursor import Cursor

SSH_KEYS = ("publicKeyName", "publicKeyPath", "publicKey")

_RESERVATION = "capacityReservation.capacityReservation"
_EXCLUSIVE = (
    ("availabilityZones", "subnets"),
    ("localZones", "availabilityZones"),
    (f"{_RESERVATION}Preference", f"{_RESERVATION}Target"),
    (
        f"{_RESERVATION}Target.capacityReservationID",
        f"{_RESERVATION}Target.capacityReservationResourceGroupARN",
    ),
    ("ssh.publicKeyPath", "ssh.publicKeyName"),
    ("ssh.publicKey", "ssh.publicKeyName"),
    ("ssh.publicKey", "ssh.publicKeyPath"),
    *(
        (f"iam.{key}", f"iam.{existing}")
        for existing in ("instanceRoleARN", "instanceProfileARN")
        for key in (
            "instanceRoleName",
            "attachPolicy",
            "attachPolicyARNs",
            "instanceRolePermissionsBoundary",
        )
    ),
)
_EXCLUSIVE_IF_MANAGED = (
    ("instanceType", "instanceTypes"),
    ("instanceType", "instanceSelector"),
    ("updateConfig.maxUnavailable", "updateConfig.maxUnavailablePercentage"),
)
_EXCLUSIVE_IF_SELF_MANAGED = (
    ("containerRuntime", "overrideBootstrapCommand"),
    ("iam.withAddonPolicies.albIngress", "iam.withAddonPolicies.awsLoadBalancerController"),
    *((key, "outpostARN") for key in ("instanceSelector", "availabilityZones", "localZones")),
)
_NOT_IF_MANAGED = (
    "iam.instanceProfileARN",
    "outpostARN",
    "securityGroups.withLocal",
    "securityGroups.withShared",
)
_NOT_WITH_A_CUSTOM_AMI = ("maxPodsPerNode", "releaseVersion", "ssh.enableSsm")
# eksctl's ranges are narrower than those of EBS.
_VOLUME_RANGES = {
    "gp3": {"volumeIOPS": (3000, 16_000), "volumeThroughput": (125, 1000)},
    "io1": {"volumeIOPS": (100, 64_000)},
    "io2": {"volumeIOPS": (100, 256_000)},
}
_OWN_KUBELET_FIELDS = ("kind", "apiVersion", "address", "clusterDomain", "authentication",
    "authorization", "serverTLSBootstrap")  # fmt: skip
# Bottlerocket settings that eksctl or EKS writes, with the group's key for each.
_OWN_SETTINGS = {"node-labels": "labels", "node-taints": "taints"}
_FROM_EKS = ("cluster-certificate", "api-server", "cluster-name", "cluster-dns-ip")
_STARTS_AS_YAML = r"""(?:\s|---|#.*+)*+(?:\{|["']?(?:apiVersion|kind|metadata|spec)["']?:)"""


def is_node_config(override: Cursor) -> bool:
    return bool(re.match(_STARTS_AS_YAML, override.text().chars))


def refusals(
    node: Cursor, image: Image, is_managed: bool, calls_bootstrap: bool
) -> Iterator[BrokenLimit]:
    yield from conflicts(node, _EXCLUSIVE)
    yield from _managed(node, image) if is_managed else _self_managed(node, image)
    yield from _addon_policies(node)
    if image.os is OS.BOTTLEROCKET:
        yield from _bottlerocket(node, is_managed)
    family, override = node.get("amiFamily"), node.get("overrideBootstrapCommand")
    if image.custom and family.unset:
        yield node.get("ami"), "needs amiFamily", "add the amiFamily that the image is built from"
    is_seen = override.string().given and not override.text().chars.lstrip().startswith(HOLE)
    # A call of bootstrap.sh has a finding of its own.
    if image.os is OS.AL2023 and is_seen and not is_node_config(override) and not calls_bootstrap:
        yield override, "must be a NodeConfig on AL2023", "move the script to preBootstrapCommands"
    if (ssm := node.get("ssh", "enableSsm")).boolean().value is False:
        yield ssm, "cannot be false, as the agent is built in", "remove it"
    if is_on(node.get("instanceMarketOptions")) and node.get("capacityReservation").absent:
        yield node.get("instanceMarketOptions"), "needs capacityReservation", "add it, or use spot"
    for spread in (node.get("availabilityZones"), node.get("subnets")):
        if len(spread.children()) > 1 and node.get("efaEnabled").boolean().value:
            yield spread, "must have one entry with efaEnabled", "make a group for each zone"


def volume_refusals(node: Cursor) -> Iterator[BrokenLimit]:
    volume_type = node.get("volumeType").string().otherwise("gp3").value
    yield from outside(node, _VOLUME_RANGES.get(volume_type or "", {}))
    key = node.get("volumeKmsKeyID")
    if is_on(key) and node.get("volumeEncrypted").boolean().otherwise(False).value is False:
        yield key, "needs volumeEncrypted", "set volumeEncrypted: true"


def _addon_policies(node: Cursor) -> Iterator[BrokenLimit]:
    policies = node.get("iam", "withAddonPolicies")
    if not any(policy.boolean().value for policy in policies.children()):
        return
    for other in (
        node.get("disablePodIMDS"),
        node.get("iam", "instanceRoleARN"),
        node.get("iam", "instanceProfileARN"),
    ):
        if is_on(other):
            yield policies, f"cannot be used with {other.name}", "keep one of the two"
            return


def _managed(node: Cursor, image: Image) -> Iterator[BrokenLimit]:
    for key in _NOT_IF_MANAGED:
        if is_on(written := node.get(*key.split("."))):
            yield written, "is not supported on a managed group", "remove it, or use nodeGroups"
    limit, most = node.get("updateConfig", "maxUnavailable"), node.get("maxSize").integer().value
    if most is not None and (limit.integer().value or 0) > most:
        yield limit, f"is above maxSize of {most}", f"use at most {most}"
    template = node.get("launchTemplate")
    if not template.absent:  # Keys that conflict with launchTemplate are reported elsewhere.
        yield from conflicts(node, _EXCLUSIVE_IF_MANAGED[2:])
        return
    yield from conflicts(node, _EXCLUSIVE_IF_MANAGED)
    override = node.get("overrideBootstrapCommand")
    if image.custom:
        yield from conflicts(node, ((key, "ami") for key in _NOT_WITH_A_CUSTOM_AMI))
    if image.os is OS.WINDOWS:
        for written in filter(is_on, (override, node.get("ami"))):
            yield written, "is not supported on a managed Windows group", "remove it"
    elif is_on(override) and image.os in (OS.AL2, OS.UBUNTU) and node.get("ami").unset:
        yield override, "needs a custom ami", "set ami, or use preBootstrapCommands"


def _self_managed(node: Cursor, image: Image) -> Iterator[BrokenLimit]:
    kubelet = node.get("kubeletExtraConfig")
    if image.os in (OS.BOTTLEROCKET, OS.WINDOWS) and kubelet.names():
        remedy = (
            "use bottlerocket.settings.kubernetes" if image.os is OS.BOTTLEROCKET else "remove it"
        )
        yield kubelet, f"is not supported on {image.os.label}", remedy
    else:
        for name in (name for name in kubelet.names() if name in _OWN_KUBELET_FIELDS):
            yield kubelet.get(name), "is set by eksctl, and cannot be overridden", "remove it"
    if image.os not in (OS.BOTTLEROCKET, None) and node.get("bottlerocket").names():
        yield node.get("bottlerocket"), "needs amiFamily: Bottlerocket", "set that, or remove it"
    mixed = node.get("instancesDistribution")
    if node.get("instanceType").string().value not in ("mixed", None):
        pairs = (("instanceType", "instancesDistribution"), ("instanceType", "instanceSelector"))
        yield from conflicts(node, pairs)
    if (mixed.get("spotAllocationStrategy").string().value or "").startswith("capacity-optimized"):
        yield from conflicts(mixed, (("spotInstancePools", "spotAllocationStrategy"),))
    yield from _instance_types(node)
    yield from conflicts(node, _EXCLUSIVE_IF_SELF_MANAGED)


def in_cluster(
    config: Cursor, node: Cursor, image: Image, version: tuple[int, int] | None
) -> Iterator[BrokenLimit]:
    """Yields the refusals that depend on the rest of the file."""
    runtime, name = node.get("containerRuntime"), node.get("name")
    has_no_docker = image.os is OS.AL2023 or (version is not None and version >= (1, 24))
    if has_no_docker and runtime.string().value in ("dockerd", "docker"):
        yield runtime, "can only be containerd on AL2023, and from Kubernetes 1.24", "remove it"
    lists = (config.get("nodeGroups"), config.get("managedNodeGroups"))
    # Unknown lines may be template conditions that keep only one of two groups with the same name.
    if name.string().value and not any(groups.partial for groups in lists):
        namesakes = (
            group
            for groups in lists
            for group in groups.children()
            if group.get("name").string().value == name.string().value
        )
        if next(namesakes).place.sites != node.place.sites:
            yield (
                name,
                "is already used by another group in this file",
                "give each group its own name",
            )


def _instance_types(node: Cursor) -> Iterator[BrokenLimit]:
    mixed, credits = node.get("instancesDistribution"), node.get("cpuCredits")
    listed = mixed.get("instanceTypes")
    if mixed.names() and node.get("instanceSelector").unset:
        if listed.unset:
            yield mixed, "needs instanceTypes", "list them, or add an instanceSelector"
        elif len(set(listed.strings().value or ())) > 20:
            yield listed, "may have at most 20 instance types", "remove some"
    types = listed.strings() if mixed.names() else as_list(node.get("instanceType").string())
    may_burst = any(name.startswith("t") or is_placeholder(name) for name in types.value or ())
    if is_on(credits) and types.value and not may_burst:
        yield credits, "needs a burstable instance type", "remove it, or use a type such as t3"


def _bottlerocket(node: Cursor, is_managed: bool) -> Iterator[BrokenLimit]:
    kubernetes = node.get("bottlerocket", "settings", "kubernetes")
    owned = dict(_OWN_SETTINGS)
    if is_managed:
        owned |= dict.fromkeys(_FROM_EKS, "")
    else:
        owned["max-pods"] = "maxPodsPerNode"
        owned |= {"cluster-dns-ip": "clusterDNS"} if is_on(node.get("clusterDNS")) else {}
    for name in (name for name in kubernetes.names() if name in owned):
        remedy = f"use the group's {owned[name]}" if owned[name] else "remove it"
        yield kubernetes.get(name), "is written by eksctl or EKS, and cannot be set", remedy
    admin = "bottlerocket.settings.host-containers.admin.enabled"
    switch = node.get("bottlerocket", "enableAdminContainer")
    if switch.boolean().given and node.get(*admin.split(".")).boolean().given:
        yield switch, "cannot be used with host-containers.admin.enabled", "keep one of the two"
