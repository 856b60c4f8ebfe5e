"""Volumes: their size, their device, their encryption and their EBS parameters."""

from __future__ import annotations

from eksnglint.checks import volume_repairs as repairs
from eksnglint.checks.registry import Fault, Faults, group_rule, stated
from eksnglint.checks.volume_repairs import OS_VOLUME_GIB
from eksnglint.data.ebs import volume_type
from eksnglint.data.instances import smallest_local_disk_gb
from eksnglint.data.platform import GP3_BASELINE
from eksnglint.model.change import ReplaceEntry
from eksnglint.model.disk_pressure import data_gib, on_instance_store
from eksnglint.model.dropped import Dropped, Misplaced, RefusedValue, SizeUnderTemplate, UnreadKey
from eksnglint.model.finding import Severity
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS
from eksnglint.model.setting import Place, Setting, Whose
from eksnglint.model.storage import BlockDevice
from eksnglint.resources.inventory import Inventory

_OS_VOLUME_LIMIT_GIB = 10
_CANNOT_BOOT = ("st1", "sc1")


@group_rule("disk-size-ignored")
def disk_size_ignored(group: NodeGroup, inventory: Inventory) -> Faults:
    for dropped in group.dropped:
        if not isinstance(dropped.reason, SizeUnderTemplate):
            continue
        size, actual, volume = dropped.setting, data_gib(group), group.data_volume
        template = "its own" if group.template.kind == "generated" else "a"
        why = f"The module ignores {size.name} when it attaches {template} launch template."
        if dropped.reason.reference:
            why = f"The module ignores {size.name} when {dropped.reason.reference} is set."
        mapped = volume.size.place.sites if volume else ()
        same_words = [s.value.text for s in mapped] == [s.value.text for s in size.place.sites]
        if (actual is not None and size.value == actual) or same_words:
            # If the value also feeds the mapping, point at the redundant key, as the value is
            # correct.
            place = size.place.at_key() if mapped[:1] == size.place.sites[:1] else size.place
            message = f"{stated(size)} has no effect, though the data volume has that size anyway"
            remedy, proposal = repairs.remove_spare_size(group, size, feeds_mapping=same_words)
            yield Fault(place, message, why, remedy, proposal, "note")
            continue
        outcome = f"; nodes get a {actual} GiB data volume" if actual else ""
        fault = Fault(
            size.place, f"{stated(size)} has no effect{outcome}", why, *repairs.resize(group, size)
        )
        yield fault._replace(severity="note") if _may_get(group, size) else fault


def size_that_carries(key: Dropped, group: NodeGroup, inventory: Inventory) -> Place | None:
    """Returns the place of the ignored size whose fix also moves this ignored key, if any."""
    for fault in disk_size_ignored(group, inventory):
        changes = fault.proposal.changes if fault.proposal and fault.severity is None else ()
        removed = [change.place for change in changes if isinstance(change, ReplaceEntry)]
        if any(place.at_key().span == key.setting.place.span for place in removed):
            return fault.place
    return None


def _may_get(group: NodeGroup, size: Setting[int]) -> bool:
    """Whether some block device mapping may give the data volume this size."""
    template, volume = group.template, group.data_volume
    if volume and volume.mapping:
        return volume.size.unknown or (size.unknown and volume.size.given)
    if template.kind == "generated" and not template.devices_known:
        return True
    mapped_sizes = [
        mapping.size for mapping in template.devices if volume is None or mapping.device.unknown
    ]
    return any(
        mapped_size.asked and (mapped_size.unknown or size.value in (None, mapped_size.value))
        for mapped_size in mapped_sizes
    )


@group_rule("bottlerocket-wrong-volume")
def bottlerocket_wrong_volume(group: NodeGroup, inventory: Inventory) -> Faults:
    system = next((volume for volume in group.volumes if volume.role == "os"), None)
    data, editor = group.data_volume, group.template.editor
    if not (system and system.mapping and data and editor and system.size.given):
        return
    size, actual = system.size.value or 0, data.size.value
    is_open = not group.template.devices_known or (data.mapping and data.size.unknown)
    if (
        size <= _OS_VOLUME_LIMIT_GIB
        or is_open
        or any(d.device.unknown for d in group.template.devices)
    ):
        return
    if data.size.given and (actual or 0) >= size:
        return
    place = system.mapping.device.place
    gets = f"{actual} GiB" if actual else "only the image's default"
    message = (
        f"{size} GiB goes to Bottlerocket's OS volume, {system.device}; "
        f"containers get {gets} on {data.device}"
    )
    why = (
        f"Bottlerocket keeps images and pod storage on {data.device}; its "
        f"OS needs {OS_VOLUME_GIB} GiB."
    )
    related = ((system.size.place, "the size"),)
    fault = Fault(place, message, why, repairs.shrink_os_volume(group, system), related=related)
    if on_instance_store(group):
        # The space is wasted all the same, but containers are not short of it.
        message = f"{size} GiB goes to Bottlerocket's OS volume, {system.device}, and is never used"
        why = "The OS needs little space, and containers use the instance store."
        yield fault._replace(message=message, why=why, severity="warning")
    elif actual and size <= actual:
        remedy = repairs.shrink_os_volume(group, system, f", and size {data.device} for containers")
        yield fault._replace(help=remedy, severity="note")
    else:
        remedy, proposal = repairs.move_size(group, system, data)
        yield fault._replace(help=remedy, proposal=proposal)


def _is_size_misplaced(group: NodeGroup, inventory: Inventory) -> bool:
    wrong_volume = bottlerocket_wrong_volume(group, inventory)
    return any(root_device_name_mismatch(group, inventory)) or any(
        fault.severity is None for fault in wrong_volume
    )


def _asks_for_encryption(value: object) -> bool:
    if isinstance(value, dict):
        return value.get("encrypted") in (True, "true") or _asks_for_encryption([*value.values()])
    return isinstance(value, list | tuple) and any(map(_asks_for_encryption, value))


def _encryption_is_lost(group: NodeGroup) -> bool:
    """Whether a malformed mapping asks for encryption. Another rule reports that mapping."""
    if any(
        mapping.device.unset
        and not mapping.device.value
        and mapping.encrypted.value
        and mapping.size.asked
        for mapping in group.template.devices
    ):
        return True
    for dropped in group.dropped:
        reason, written = dropped.reason, {dropped.setting.name: dropped.setting.value}
        if isinstance(reason, UnreadKey) and reason.keys_read:
            written = (
                {reason.instead.key: dropped.setting.value, **written}
                if reason.instead
                else written
            )
            if "encrypted" in reason.companions or _asks_for_encryption(written):
                return True
        elif isinstance(reason, Misplaced | RefusedValue) and _asks_for_encryption(written):
            return True
    return False


def _is_the_launchers_own(device: BlockDevice) -> bool:
    """Whether eksctl added this mapping by default, with no setting from the group."""
    settings = (
        device.device,
        device.size,
        device.type,
        device.encrypted,
        device.iops,
        device.throughput,
    )
    return device.size.whose is Whose.LAUNCHER and all(setting.unset for setting in settings)


def _images_are_on_local_disks(group: NodeGroup) -> bool:
    is_moved = (
        group.boot.instance_store.holds_images or group.instances.store_policy.value == "RAID0"
    )
    return is_moved and smallest_local_disk_gb(group.allowed_types) > 0


@group_rule("unencrypted-data-volume")
def unencrypted_data_volume(group: NodeGroup, inventory: Inventory) -> Faults:
    volume, template = group.data_volume, group.template
    is_opaque = group.image.custom and not group.image.is_stock and group.os is not OS.BOTTLEROCKET
    if is_opaque and volume and not volume.mapping and template.devices:
        volume = None  # A custom image may have its root on any of the mapped devices.
    maps_nothing = template.devices_known and not template.devices and group.kind != "karpenter"
    # If the image is unknown, the finding is certain only when no volume at all is encrypted.
    encrypts_none = (
        template.devices_known
        and bool(template.devices)
        and all(
            mapping.snapshot.unset and not mapping.encrypted.unknown and not mapping.encrypted.value
            for mapping in template.devices
        )
    )
    is_plain = volume.encrypted.value is False if volume else maps_nothing or encrypts_none
    if inventory.encrypts_by_default or not is_plain or _encryption_is_lost(group):
        return
    remedy, proposal = repairs.encrypt(group, _is_size_misplaced(group, inventory))
    place, message = group.call, "this configuration does not encrypt the nodes' data volume"
    why = "There is no block device mapping, so encryption depends on the account's default."
    if volume is None and encrypts_none:
        place, why = (
            template.devices[0].encrypted.place,
            "No block device mapping enables encryption.",
        )
    elif volume and not maps_nothing:
        message = f"this configuration does not encrypt {volume.device}, which holds container data"
        place = (
            volume.encrypted.place
            if volume.mapping
            else template.devices[0].place.parent or group.place
        )
        why = (
            "Its block device mapping does not enable encryption."
            if volume.mapping
            else "It has no block device mapping."
        )
        if group.kind == "karpenter":
            why += " Setting blockDeviceMappings replaces all of Karpenter's encrypted defaults."
    is_unspoken = bool(template.devices) and all(map(_is_the_launchers_own, template.devices))
    if is_unspoken:
        why = "The group has no volume settings, so encryption depends on the account's default."
    severity: Severity | None = "note" if maps_nothing or is_unspoken else None
    if _images_are_on_local_disks(group):
        message, severity = "this configuration does not encrypt the nodes' EBS volume", "note"
        why += " Container data is on local NVMe, which EC2 always encrypts."
    why += " If the account encrypts by default, set ebs-encryption-by-default in .eksnglint.yaml."
    yield Fault(place, message, why, remedy, proposal, severity)


def _suits_gp3(device: BlockDevice) -> bool:
    gp3 = volume_type("gp3")
    assert gp3
    asked = ((device.iops.value, gp3.iops), (device.throughput.value, gp3.throughput))
    return all(allowed and allowed[0] <= value <= allowed[1] for value, allowed in asked if value)


@group_rule("ebs-parameter-mismatch")
def ebs_parameter_mismatch(group: NodeGroup, inventory: Inventory) -> Faults:
    for device in group.template.devices:
        if (limits := volume_type(device.type.value or "")) is None:
            continue
        if limits.iops_required and not device.iops.value and not device.iops.unknown:
            yield Fault(
                device.type.place,
                f"{limits.name} volumes need {device.iops.name}",
                help="set it, or use gp3",
            )
        bounds = (limits.iops, limits.throughput, limits.size_gib)
        for setting, allowed in zip(
            (device.iops, device.throughput, device.size), bounds, strict=True
        ):
            if not setting.given or not setting.value:
                continue
            if allowed is None:
                message = (
                    f"{setting.name} is not allowed on {limits.name} volumes, so the launch fails"
                )
                remedy = f"remove {setting.name}"
                if _suits_gp3(device):
                    remedy = f"use gp3, or {remedy}"
                yield Fault(setting.place, message, help=remedy)
            elif not allowed[0] <= setting.value <= allowed[1]:
                message = (
                    f"{stated(setting)} is outside {allowed[0]} to {allowed[1]}, "
                    f"the range of {limits.name}"
                )
                # AWS raises its limits from time to time.
                yield Fault(
                    setting.place, message, help="choose a value in that range", severity="warning"
                )
        iops, size, ratio = device.iops.value or 0, device.size.value, limits.max_iops_per_gib
        is_in_range = (
            limits.iops
            and iops <= limits.iops[1]
            and (iops > GP3_BASELINE["iops"] or limits.iops_required)
        )
        if size and ratio and is_in_range and iops > size * ratio:
            message = f"{stated(device.iops)} is over {ratio} per GiB, the limit of {limits.name}"
            yield Fault(
                device.iops.place, message, help=f"use at most {size * ratio}, or a larger volume"
            )


@group_rule("ebs-parameter-mismatch")
def volume_cannot_boot(group: NodeGroup, inventory: Inventory) -> Faults:
    role = "os" if group.os is OS.BOTTLEROCKET else "data"
    for volume in group.volumes:
        if volume.role == role and volume.mapping and volume.mapping.type.value in _CANNOT_BOOT:
            type = volume.mapping.type
            message = f"{volume.device} is the boot volume, which cannot be of type {type.value}"
            yield Fault(type.place, message, help="use gp3")


@group_rule("root-device-name-mismatch")
def root_device_name_mismatch(group: NodeGroup, inventory: Inventory) -> Faults:
    devices = group.template.devices
    sized = [device for device in devices if device.size.asked]
    data, is_opaque = (
        group.data_volume,
        group.image.custom is not False and not group.image.is_stock,
    )
    if len(sized) != 1 or data is None or data.mapping or not group.template.devices_known:
        return
    name = sized[0].device.value or ""
    mounts = any(word in group.template.user_data.text.chars for word in ("mount", "mkfs", "-Disk"))
    is_root_name = (
        name in ("/dev/xvda", "/dev/sda1", "/dev/sda") and group.os is not OS.BOTTLEROCKET
    )
    lacks_prefix = name in ("xvda", "sda1", data.device.removeprefix("/dev/"))
    is_read = group.boot.complete or group.boot.format == "powershell"
    is_doubtful = is_opaque and group.os in ANY_AMAZON_LINUX
    if (is_root_name or lacks_prefix) and not (is_doubtful or mounts) and is_read:
        system = group.os.label if group.os else "the image"
        outcome = "lacks its /dev/ prefix" if lacks_prefix else "only adds a spare disk"
        message = f"{name} {outcome}: {system} keeps its data on {data.device}"
        yield Fault(sized[0].device.place, message, help=f"use {data.device}")
