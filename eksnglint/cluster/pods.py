"""The pod limit of a node whose author set none."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from eksnglint.cluster import addons
from eksnglint.cluster.remedies import Remedy, find
from eksnglint.data import instances
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS, Tool
from eksnglint.model.setting import Whose
from eksnglint.resources.inventory import Inventory

_KUBELET_DEFAULT = 110
# The EKS user guide, "Create a managed node group".
_EKS_CAP, _EKS_CAP_WHEN_LARGE, _LARGE_VCPU = 110, 250, 30
_ADDRESSES_IN_A_PREFIX, _HOST_NETWORK_PODS = 16, 2


_RESERVED_INTERFACES = Remedy(
    "a reserved network interface",
    words=("CUSTOM_NETWORK_CFG", "reservedENIs", "RESERVED_ENIS"),
    opaque_types=("aws_eks_addon",),
)


class MaxPods(NamedTuple):
    """The range of pod limits. Its ends differ if each instance type gets a limit of its own."""

    least: int
    most: int
    whose: Whose | None  # None when the user set it.


def max_pods(group: NodeGroup, inventory: Inventory) -> MaxPods | None:
    def uses_prefixes() -> bool | None:
        cni = addons.cni(group, inventory)
        if not (cni and cni.says_whether_prefixes) and find(inventory, addons.PREFIX_DELEGATION):
            return None
        return cni.uses_prefixes if cni else addons.is_ipv6(inventory.cluster_of(group))

    limit = _limit(group, uses_prefixes)
    return None if limit and limit.whose and find(inventory, _RESERVED_INTERFACES) else limit


def _limit(group: NodeGroup, uses_prefixes: Callable[[], bool | None]) -> MaxPods | None:
    kubelet, image = group.boot.kubelet, group.image
    is_computed = any(option.name in ("podsPerCore", "pods-per-core") for option in kubelet.options)
    if is_computed or "maxPodsExpression" in group.template.user_data.text.chars:
        return None
    if kubelet.max_pods.value:
        return MaxPods(kubelet.max_pods.value, kubelet.max_pods.value, None)
    if kubelet.max_pods.unknown or group.launcher.tool is Tool.AUTO_MODE:
        return None
    if group.kind == "karpenter" and group.os is OS.WINDOWS:
        return MaxPods(_KUBELET_DEFAULT, _KUBELET_DEFAULT, Whose.LAUNCHER)
    if group.os not in (*ANY_AMAZON_LINUX, OS.BOTTLEROCKET):
        return None
    if group.kind == "managed" and image.custom is False:
        return _set_by_eks(group, uses_prefixes())
    lost = group.instances.efa_only_interfaces
    limits = [
        instances.pod_addresses(name, lost_interfaces=lost) or 0 for name in group.allowed_types
    ]
    is_stock = image.custom is False or image.is_stock or group.kind == "karpenter"
    if not is_stock or not limits or not all(limits):
        return None
    whose = Whose.LAUNCHER if group.kind == "karpenter" else Whose.IMAGE
    return MaxPods(min(limits), max(limits), whose)


def _set_by_eks(group: NodeGroup, uses_prefixes: bool | None) -> MaxPods | None:
    """EKS gives every node of a group the limit of its smallest type."""
    limits = []
    for name in group.launched_types:
        known, limit = instances.instance_type(name), instances.pod_addresses(name)
        if known is None or limit is None or uses_prefixes is None:
            return None
        if uses_prefixes and instances.takes_prefixes(name):
            limit = (limit - _HOST_NETWORK_PODS) * _ADDRESSES_IN_A_PREFIX + _HOST_NETWORK_PODS
        limits.append(min(limit, _EKS_CAP_WHEN_LARGE if known.vcpu > _LARGE_VCPU else _EKS_CAP))
    return MaxPods(min(limits), min(limits), Whose.EKS) if limits else None
