"""Local NVMe disks: set up, counted and used."""

from __future__ import annotations

import re

from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.cluster.remedies import Remedy
from eksnglint.cluster.versions import karpenter_version
from eksnglint.data.instances import instance_type, smallest_local_disk_gb
from eksnglint.model.disk_pressure import data_gib
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory

_LARGE_GIB = 100
_DISK_SET_UP = re.compile(
    r"(?i)nvme|mdadm|\blvm|local[-_]?(?:disks|storage)|ephemeral-storage\W+init"
)
_FINDS_LOCAL_DISKS = r"(?i)instance.storage|local-disks"
# Karpenter writes its own bootstrap command over one of this name.
_KARPENTER_COMMAND = "000-mount-instance-storage"
_HOW_TO_USE = {
    OS.AL2023: "set spec.instance.localStorage.strategy: RAID0 in a NodeConfig",
    OS.AMAZON_LINUX: "on AL2023, set spec.instance.localStorage.strategy: RAID0 in a NodeConfig",
    OS.AL2: "pass --local-disks raid0 to bootstrap.sh",
    OS.BOTTLEROCKET: "run `apiclient ephemeral-storage init` and `bind` from a bootstrap command",
}


def _script_on_local_disks(group: NodeGroup) -> Place | None:
    """Returns where a script sets up local disks, or None if it may mean an extra EBS volume.

    EBS volumes are NVMe devices too, so the script must then name local disks explicitly.
    """
    has_extra = any(volume.role == "extra" for volume in group.volumes) and len(group.volumes) > 1
    is_sure = not has_extra or re.search(_FINDS_LOCAL_DISKS, group.template.user_data.text.chars)
    return group.boot.instance_store.scripted if is_sure else None


_PROVISIONER = Remedy(
    "a provisioner of local volumes",
    software=("local-static-provisioner", "local-volume-provisioner", "local-path-provisioner",
        "topolvm", "openebs", "lvm-localpv", "nvme-provisioner", "directpv", "longhorn",
        "rook-ceph"),
    words=("no-provisioner",),
)  # fmt: skip


def _policy_mounts(group: NodeGroup, inventory: Inventory) -> bool:
    """Whether instanceStorePolicy mounts the disks, and does not just change what is counted."""
    if group.instances.store_policy.value != "RAID0" or group.os not in _HOW_TO_USE:
        return False
    if group.os is not OS.BOTTLEROCKET:
        return True
    version = karpenter_version(inventory)
    return group.launcher.version != "v1beta1" and (version is None or version >= (1, 1))


def _set_up_is_lost(group: NodeGroup) -> bool:
    """Whether the disks are set up in user data that another rule reports as ignored."""
    return bool(group.boot.skipped_node_configs) or any(
        (dropped.setting.unknown and dropped.is_user_data)
        or _DISK_SET_UP.search(str(dropped.setting.value))
        for dropped in group.dropped
    )


@group_rule("instance-store-not-advertised")
def instance_store_not_advertised(group: NodeGroup, inventory: Inventory) -> Faults:
    place = group.boot.instance_store.built_in or _script_on_local_disks(group)
    if group.kind != "karpenter" or place is None or not group.instances.store_policy.unset:
        return
    types = [instance_type(name) for name in group.allowed_types]
    if not types or any(instance_type and instance_type.nvme_gb for instance_type in types):
        counted = f"the {data_gib(group)} GiB EBS volume" if data_gib(group) else "the EBS volume"
        message = f"user data moves pod storage to local NVMe, but Karpenter counts only {counted}"
        why = "Pods that would fit stay Pending, or Karpenter launches more nodes than they need."
        undo = ", and remove this disk setup from the user data" if group.os in _HOW_TO_USE else ""
        yield Fault(place, message, why, f"set instanceStorePolicy: RAID0{undo}")


@group_rule("instance-store-unused")
def instance_store_unused(group: NodeGroup, inventory: Inventory) -> Faults:
    boot, names = group.boot, group.allowed_types
    is_left_alone = (
        boot.complete and not boot.instance_store.mentioned and group.instances.store_policy.unset
    )
    if (
        not names
        or not is_left_alone
        or _set_up_is_lost(group)
        or group.os not in _HOW_TO_USE
        or group.image.custom is not False
    ):
        return
    # With a GPU or a Spot mix, the types were chosen for that, and the disk is incidental.
    is_spot_mix = len(names) > 1 and (
        group.instances.capacity_type.value == "SPOT" or group.instances.spot.given
    )
    smallest = smallest_local_disk_gb(names)
    if (
        not smallest
        or is_spot_mix
        or all(
            machine and (machine.gpu_maker or machine.accelerator)
            for machine in map(instance_type, names)
        )
    ):
        return
    message = (
        f"every allowed instance type has local NVMe ({smallest} GB or more), and nothing uses it"
    )
    is_karpenter = group.kind == "karpenter"
    remedy = "set instanceStorePolicy: RAID0" if is_karpenter else _HOW_TO_USE[group.os]
    why = "You pay for a disk that stays idle while pods fill the EBS volume."
    yield Fault(
        group.instances.types.place,
        message,
        why,
        f"{remedy}, or choose instance types without local NVMe",
        unless=(_PROVISIONER,),
    )


@group_rule("instance-store-configured-twice")
def instance_store_configured_twice(group: NodeGroup, inventory: Inventory) -> Faults:
    store, policy = group.boot.instance_store, group.instances.store_policy
    has_policy = _policy_mounts(group, inventory)
    first = policy.place if has_policy else store.built_in
    second = _script_on_local_disks(group) if store.builds_array else None
    if has_policy and group.os is OS.BOTTLEROCKET and (own := store.built_in):
        second = None if any(step.name == _KARPENTER_COMMAND for step in own.lineage()) else own
    if first and second:
        message = f"local disks are set up here, and again by {first.name}"
        why = "The second attempt finds the disks in use, which can stop the node from joining."
        yield Fault(
            second,
            message,
            why,
            f"keep only {first.name}",
            related=((first, "the disks are also set up here"),),
        )


@group_rule("ebs-unused-with-instance-store")
def ebs_unused_with_instance_store(group: NodeGroup, inventory: Inventory) -> Faults:
    store, volume = group.boot.instance_store, group.data_volume
    by_user_data = store.built_in or _script_on_local_disks(group)
    is_moved = store.holds_images if by_user_data else _policy_mounts(group, inventory)
    # Without the policy, Karpenter plans by this volume's size, so it must not shrink yet.
    if group.kind == "karpenter" and group.instances.store_policy.value != "RAID0":
        return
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
