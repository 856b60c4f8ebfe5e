"""Whether the VPC CNI has an address for each pod that a node admits."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.cluster import addons, pods
from eksnglint.cluster.addons import PREFIX_DELEGATION, REPLACEMENT_CNI, Cni
from eksnglint.cluster.remedies import Remedy
from eksnglint.data import instances
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS, Tool
from eksnglint.resources.inventory import Inventory

_STUCK = "further pods are scheduled and then stay in ContainerCreating"


def _remedies(cni: Cni) -> tuple[Remedy, ...]:
    return (REPLACEMENT_CNI,) if cni.says_whether_prefixes else (REPLACEMENT_CNI, PREFIX_DELEGATION)


def _short_types(group: NodeGroup, cni: Cni, max_pods: int) -> list[tuple[int, str]]:
    """Returns (addresses, type) for each instance type with too few addresses, fewest first."""
    lost = group.instances.efa_only_interfaces + bool(cni.custom_networking.value)
    limits = {
        name: instances.pod_addresses(name, lost_interfaces=lost)
        for name in group.launched_types
        if not (cni.uses_prefixes and instances.takes_prefixes(name))
    }
    return sorted((limit, name) for name, limit in limits.items() if limit and limit < max_pods)


@group_rule("max-pods-exceeds-addresses")
def max_pods_exceeds_addresses(group: NodeGroup, inventory: Inventory) -> Faults:
    asked = group.boot.kubelet.max_pods
    if not asked.value or group.os is OS.WINDOWS or pods.max_pods(group, inventory) is None:
        return
    cni = addons.cni(group, inventory)
    if cni is None or cni.uses_prefixes is None:
        return
    short = _short_types(group, cni, asked.value)
    if not short:
        return
    limit, name = short[0]
    allowed = len(group.launched_types)
    others = f" ({len(short)} of the {allowed} allowed types have too few)" * (len(short) > 1)
    why = f"vpc-cni has no prefix delegation here, so {_STUCK}."
    remedy = 'set ENABLE_PREFIX_DELEGATION to "true" in the env of vpc-cni, or leave max pods unset'
    if cni.uses_prefixes:
        why = f"Only Nitro instances support prefix delegation, and {name} is not one, so {_STUCK}."
        remedy = "allow only Nitro instance types, or leave max pods unset"
    elif cni.custom_networking.value:
        why += " With custom networking, the first network interface serves no pods."
    yield Fault(
        asked.place,
        f"max pods is {asked.value}, but {name} has IP addresses for only {limit} pods{others}",
        why,
        remedy,
        related=((cni.place, "vpc-cni"),),
        unless=_remedies(cni),
    )


@group_rule("max-pods-exceeds-addresses")
def interface_not_reserved(group: NodeGroup, inventory: Inventory) -> Faults:
    kubelet = group.boot.kubelet
    is_left_to_karpenter = (
        group.launcher.tool is Tool.KARPENTER
        and group.os not in (None, OS.WINDOWS)
        and kubelet.max_pods.unset
        and all(option.name != "podsPerCore" for option in kubelet.options)
    )
    cni = addons.cni(group, inventory) if is_left_to_karpenter else None
    if cni is None or not cni.custom_networking.value or cni.uses_prefixes is not False:
        return
    if karpenter := addons.karpenter_reserving_no_interface(inventory.resources):
        yield Fault(
            karpenter,
            "vpc-cni uses custom networking, but Karpenter reserves no network interface for it",
            "The first interface then serves no pods, while Karpenter counts its addresses in "
            f"max pods. On a full node, {_STUCK}.",
            'set settings.reservedENIs to "1" in the chart\'s values',
            related=((cni.custom_networking.place, "custom networking"),),
            unless=_remedies(cni),
        )
