"""Local NVMe disks: set up, counted and used."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.data.instances import instance_type, smallest_local_disk_gb
from eksnglint.model.disk_pressure import data_gib
from eksnglint.model.estate import Estate, Sign
from eksnglint.model.group import NodeGroup

_LARGE_GIB = 100
_HOW_TO_USE = {
    "al2023": "set spec.instance.localStorage.strategy: RAID0 in a NodeConfig",
    "amazon-linux": "on AL2023, set spec.instance.localStorage.strategy: RAID0 in a NodeConfig",
    "al2": "pass --local-disks raid0 to bootstrap.sh",
    "bottlerocket": "run `apiclient ephemeral-storage init` and `bind` from a bootstrap command",
}


@group_rule("instance-store-not-advertised")
def instance_store_not_advertised(group: NodeGroup, estate: Estate) -> Faults:
    store = group.boot.instance_store
    place = store.built_in or store.scripted
    if group.kind != "karpenter" or place is None or not group.instance_store_policy.unset:
        return
    types = [instance_type(name) for name in group.allowed_types]
    if not types or any(one and one.nvme_gb for one in types):
        counted = f"the {data_gib(group)} GiB EBS volume" if data_gib(group) else "the EBS volume"
        message = f"user data moves pod storage to local NVMe, but Karpenter counts only {counted}"
        why = "Pods that would fit stay Pending, or Karpenter launches more nodes than they need."
        undo = ", and remove this set-up" if group.os in _HOW_TO_USE else ""
        yield Fault(place, message, why, f"set instanceStorePolicy: RAID0{undo}")


@group_rule("instance-store-unused")
def instance_store_unused(group: NodeGroup, estate: Estate) -> Faults:
    boot, names = group.boot, group.allowed_types
    is_left_alone = (
        boot.complete and not boot.instance_store.mentioned and group.instance_store_policy.unset
    )
    if (
        not names
        or not is_left_alone
        or group.os not in _HOW_TO_USE
        or group.image.custom is not False
    ):
        return
    # On these the disk comes with what the author was really after: a GPU, or more Spot pools.
    is_spot_mix = len(names) > 1 and (group.capacity_type.value == "SPOT" or group.spot.given)
    smallest = smallest_local_disk_gb(names)
    if (
        not smallest
        or is_spot_mix
        or all(one and (one.gpu_maker or one.accelerator) for one in map(instance_type, names))
    ):
        return
    if not estate.shows(Sign.LOCAL_VOLUME_PROVISIONER):
        message = (
            f"every allowed instance type has local NVMe ({smallest} GB "
            "or more), and nothing uses it"
        )
        is_karpenter = group.kind == "karpenter"
        remedy = "set instanceStorePolicy: RAID0" if is_karpenter else _HOW_TO_USE[group.os or ""]
        why = "The disk is paid for and idle, while pods fill the EBS volume."
        yield Fault(
            group.instance_types.place, message, why, f"{remedy}, or choose types without one"
        )


@group_rule("instance-store-configured-twice")
def instance_store_configured_twice(group: NodeGroup, estate: Estate) -> Faults:
    store, policy = group.boot.instance_store, group.instance_store_policy
    has_policy = policy.value == "RAID0" and group.os in _HOW_TO_USE
    first = policy.place if has_policy else store.built_in
    second = store.scripted if store.builds_array else None
    if has_policy and group.os == "bottlerocket" and group.origin.endswith("v1"):
        second = None if estate.shows(Sign.KARPENTER_BEFORE_1_1) else store.built_in
    if first and second:
        message = f"local disks are set up here, and again by {first.name}"
        why = "The second attempt finds the disks in use, which can stop the node from joining."
        yield Fault(
            second, message, why, f"keep only {first.name}", related=((first, "the other set-up"),)
        )


@group_rule("ebs-unused-with-instance-store")
def ebs_unused_with_instance_store(group: NodeGroup, estate: Estate) -> Faults:
    store, volume = group.boot.instance_store, group.data_volume
    has_policy = group.instance_store_policy.value == "RAID0" and group.os in _HOW_TO_USE
    is_moved = has_policy or ((store.built_in or store.scripted) and store.holds_images)
    if not (
        is_moved and volume and volume.size.given and (size := volume.size.value or 0) >= _LARGE_GIB
    ):
        return
    if (volume.mapping is None or volume.mapping.snapshot.unset) and smallest_local_disk_gb(
        group.allowed_types
    ):
        message = (
            f"pods and images use local NVMe, so about {size - 20} GiB of this {size} "
            "GiB volume is idle on each node"
        )
        yield Fault(volume.size.place, message, help="shrink it to about 20 GiB")
