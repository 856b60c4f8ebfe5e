"""Volumes: their size, their device, their encryption and their EBS parameters."""

from __future__ import annotations

import math

from eksnglint.checks.registry import Fault, Faults, group_rule, stated
from eksnglint.data.amis import ami_type
from eksnglint.data.ebs import volume_type
from eksnglint.data.instances import smallest_local_disk_gb
from eksnglint.model.change import UNKNOWN_GIB, Advice, Proposal, ReplaceEntry
from eksnglint.model.disk_pressure import data_gib, on_instance_store
from eksnglint.model.dropped import Dropped, Misplaced, RefusedValue, SizeUnderTemplate, UnreadKey
from eksnglint.model.finding import Severity
from eksnglint.model.group import NodeGroup
from eksnglint.model.inventory import Inventory
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS
from eksnglint.model.setting import Place, Setting, Whose
from eksnglint.model.storage import BlockDevice, Volume, VolumeWish

_OS_VOLUME_LIMIT_GIB = 10
_OS_VOLUME_GIB = 4  # Enough for every Bottlerocket variant.
_CANNOT_BOOT = ("st1", "sc1")
_BASELINE_IOPS = 3000  # gp3 gives this at any size.


def _proposal(
    group: NodeGroup,
    description: str,
    advice: Advice,
    gib: int | None,
    held_back: str = "",
    any_image: bool = False,
) -> Proposal | None:
    if not advice.changes:
        return None
    first = _malformed_volume_key(group) or ("" if any_image else _lost_image_key(group))
    return Proposal(
        description,
        advice.changes,
        delivers_gib=gib,
        held_back=held_back or advice.held_back or (first and f"{first} has to be corrected first"),
        depends_on_image=not any_image,
    )


def _malformed_volume_key(group: NodeGroup) -> str:
    """While part of the size or of a mapping is lost, an edit would build on half the intent."""
    keys = {group.keys.disk_size, group.keys.mappings} - {""}
    for one in group.dropped:
        # Unread keys of the group itself are the editor's matter, as it may carry them along.
        is_nested = isinstance(one.reason, UnreadKey) and one.reason.keys_read
        is_lost = is_nested or isinstance(one.reason, Misplaced | RefusedValue)
        if is_lost and any(step.name in keys for step in one.setting.place.lineage()):
            return one.setting.name
    return ""


def _lost_image_key(group: NodeGroup) -> str:
    """A dead key that asks for an image which may keep its data on another device."""
    for one in group.dropped:
        if one.meant and one.meant.key == group.image.type.name and not one.meant.is_set_too:
            image = ami_type(str(one.setting.value))
            if not (image and image.os in ANY_AMAZON_LINUX and group.os in ANY_AMAZON_LINUX):
                return one.setting.name
    return ""


def _wish(group: NodeGroup, volume: Volume) -> VolumeWish:
    """All else that the author has said of this volume, so that nodes roll only once."""
    unread = tuple(
        one.setting
        for one in group.dropped
        if isinstance(one.reason, UnreadKey) and not (one.reason.keys_read or one.serves_others)
    )
    return VolumeWish(volume.device, present_gib=volume.size.value, unread=unread)


def _key_beside(group: NodeGroup, volume: Volume) -> Setting[str] | None:
    """The key of the OS volume, or the only one in use, for a volume that has none."""
    if volume.mapping and not volume.mapping.kms_key.unset:
        return None
    keyed = [one for one in group.volumes if one.mapping and not one.mapping.kms_key.unset]
    chosen = [one for one in keyed if one.role == "os"] or keyed
    keys = [one.mapping.kms_key for one in chosen if one.mapping]
    is_one_key = len(keys) == 1 or (len({key.value for key in keys}) == 1 and keys[0].given)
    return keys[0] if is_one_key else None


def _resize(group: NodeGroup, size: Setting[int]) -> tuple[str, Proposal | None]:
    """How to get the size that a dropped key asks for."""
    volume, editor = group.data_volume, group.template.editor
    if volume is None or editor is None:
        return "map the data volume: /dev/xvdb on Bottlerocket, /dev/xvda on Amazon Linux", None
    key = None if volume.mapping else _key_beside(group, volume)
    wish = _wish(group, volume)._replace(size=size, kms_key=key)
    advice = editor.provide(wish, replacing=size.place)
    held_back = _size_conflict(group, volume, size)
    proposal = _proposal(
        group, "size the data volume instead", advice, size.value or UNKNOWN_GIB, held_back
    )
    least = volume.size.value if volume.size.whose is Whose.IMAGE else None
    if least and size.value and size.value < least:
        # A volume that is smaller than its snapshot fails the launch.
        where = group.keys.mappings or "the launch template"
        remedy = f"remove {size.name}, or in {where} give {volume.device} {least} GiB or more"
        return remedy, proposal and proposal._replace(changes=())
    return advice.text, proposal


def _size_conflict(group: NodeGroup, volume: Volume, size: Setting[int]) -> str:
    present = volume.size.value
    if size.value and present and size.value < present:
        return f"it would shrink {volume.device} from {present} to {size.value} GiB"
    if volume.mapping is None or volume.mapping.size.unset:
        return ""
    # A group's own size plainly outranks one that it only inherits.
    is_inherited = all(step is not group.place for step in volume.mapping.place.lineage())
    if is_inherited and size.place.parent is group.place and size.given and volume.size.given:
        return ""
    return f"{volume.device} is mapped with a size too, and only one can stand"


@group_rule("disk-size-ignored")
def disk_size_ignored(group: NodeGroup, inventory: Inventory) -> Faults:
    for dropped in group.dropped:
        if not isinstance(dropped.reason, SizeUnderTemplate):
            continue
        size, actual, volume = dropped.setting, data_gib(group), group.data_volume
        template = "its own" if group.template.kind == "generated" else "a"
        why = f"The module attaches {template} launch template, and then drops {size.name}."
        if dropped.reason.reference:
            why = f"With {dropped.reason.reference}, the module drops {size.name}."
        mapped = volume.size.place.sites if volume else ()
        same_words = [s.value.text for s in mapped] == [s.value.text for s in size.place.sites]
        if (actual is not None and size.value == actual) or same_words:
            # A value that also feeds the mapping is right where it is typed; the key is spare.
            place = size.place.at_key() if mapped[:1] == size.place.sites[:1] else size.place
            message = f"{stated(size)} has no effect, though the data volume has that size anyway"
            fault = Fault(place, message, why, f"remove {size.name}", severity="note")
            # An expression may give another size tomorrow, which removing it would hide.
            if same_words or size.place.sites[-1].value.text.strip('"').isdigit():
                yield fault._replace(
                    proposal=Proposal(fault.help, (ReplaceEntry(size.place, {}),), False)
                )
            else:
                advice, proposal = _resize(group, size)
                if proposal and not proposal.held_back:
                    reason = "the expression gives the size that the volume has anyway, for now"
                    proposal = proposal._replace(held_back=reason, is_needless=True)
                yield fault._replace(help=advice, proposal=proposal)
            continue
        outcome = f"; nodes get a {actual} GiB data volume" if actual else ""
        fault = Fault(
            size.place, f"{stated(size)} has no effect{outcome}", why, *_resize(group, size)
        )
        yield fault._replace(severity="note") if _may_get(group, size) else fault


def size_that_carries(key: Dropped, group: NodeGroup, inventory: Inventory) -> Place | None:
    """The ignored size beside a dead key, if the one edit that mends it moves the key too."""
    for fault in disk_size_ignored(group, inventory):
        changes = fault.proposal.changes if fault.proposal and fault.severity is None else ()
        removed = [change.place for change in changes if isinstance(change, ReplaceEntry)]
        if any(place.at_key().span == key.setting.place.span for place in removed):
            return fault.place
    return None


def _may_get(group: NodeGroup, size: Setting[int]) -> bool:
    """Whether a mapping, for all that is known of it, gives the data volume this size."""
    template, volume = group.template, group.data_volume
    if volume and volume.mapping:
        return volume.size.unknown or (size.unknown and volume.size.given)
    if template.kind == "generated" and not template.devices_known:
        return True
    candidates = [one.size for one in template.devices if volume is None or one.device.unknown]
    return any(one.asked and (one.unknown or size.value in (None, one.value)) for one in candidates)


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
        f"OS needs {_OS_VOLUME_GIB} GiB."
    )
    shrink = editor.provide(VolumeWish(system.device, _OS_VOLUME_GIB))
    has_more_iops = (system.mapping.iops.value or 0) > _BASELINE_IOPS
    no_iops = (
        f"; {system.device} is then too small for its {system.mapping.iops.name}" * has_more_iops
    )
    fault = Fault(
        place, message, why, shrink.text + no_iops, related=((system.size.place, "the size"),)
    )
    if on_instance_store(group):
        # The space is wasted all the same, but containers are not short of it.
        message = f"{size} GiB goes to Bottlerocket's OS volume, {system.device}, and is never used"
        why = "Its OS needs little, and containers use the instance store."
        yield fault._replace(message=message, why=why, severity="warning")
    elif actual and size <= actual:
        remedy = f"{shrink.text}, and size {data.device} for containers{no_iops}"
        yield fault._replace(help=remedy, severity="note")
    else:
        advice = _move_size(group, system.mapping, system, data, shrink)
        # Provisioned IOPS or a snapshot would not fit a small OS volume.
        keeps_iops = data.mapping and has_more_iops
        is_plain = system.mapping.snapshot.unset and not keeps_iops
        held_back = "" if is_plain else "its snapshot or IOPS would not fit a small OS volume"
        proposal = _proposal(group, f"put the size on {data.device}", advice, size, held_back)
        yield fault._replace(help=advice.text + no_iops * bool(keeps_iops), proposal=proposal)


def _move_size(
    group: NodeGroup, mapping: BlockDevice, system: Volume, data: Volume, shrink: Advice
) -> Advice:
    editor = group.template.editor
    assert editor
    if data.mapping:
        grow = editor.provide(VolumeWish(data.device, system.size))
        return Advice(
            f"{grow.text}, and {system.device} {_OS_VOLUME_GIB} GiB", grow.changes + shrink.changes
        )
    encrypted = (
        None if mapping.encrypted.unset or mapping.encrypted.value is False else mapping.encrypted
    )
    key = None if mapping.kms_key.unset else mapping.kms_key
    return editor.move(
        mapping, data.device, VolumeWish(system.device, _OS_VOLUME_GIB, encrypted, key)
    )


def _encrypt(group: NodeGroup, inventory: Inventory) -> tuple[str, Proposal | None]:
    volume, template, description = group.data_volume, group.template, "encrypt the data volume"
    if volume is None or template.editor is None:
        return "map the data volume with encrypted = true", None
    wish = _wish(group, volume)._replace(encrypted=True, kms_key=_key_beside(group, volume))
    advice = template.editor.provide(wish)
    proposal = _proposal(group, description, advice, None, any_image=bool(volume.mapping))
    if volume.mapping:
        return advice.text, proposal
    if not template.attached:
        access = group.access.block if group.access.ssh_key.asked else None
        if access and access.name not in advice.text:
            return f"{advice.text}; use {group.keys.key_pair} in place of {access.name}", proposal
        return advice.text, proposal
    # A new mapping of the image's size would have to be changed again, or would hide the mistake.
    misplaced = [
        *root_device_name_mismatch(group, inventory),
        *(one for one in bottlerocket_wrong_volume(group, inventory) if one.severity is None),
    ]
    if misplaced:
        remedy = f"point the mapping that has the size at {volume.device}, and encrypt it"
        waits_for = "the size is on another device, which has to be mended first"
    elif not (size := group.asked_disk_size).unset:
        is_too_small = (size.value or math.inf) < (volume.size.value or 0)
        remedy = (
            advice.text if is_too_small else template.editor.provide(wish._replace(size=size)).text
        )
        waits_for = f"it comes with the fix for {size.name}"
    else:
        return advice.text, proposal
    return remedy, proposal and proposal._replace(changes=(), held_back=waits_for)


def _asks_for_encryption(value: object) -> bool:
    if isinstance(value, dict):
        return value.get("encrypted") in (True, "true") or _asks_for_encryption([*value.values()])
    return isinstance(value, list | tuple) and any(map(_asks_for_encryption, value))


def _encryption_is_lost(group: NodeGroup) -> bool:
    """A mapping asks for it, but is malformed, and another rule says how."""
    if any(
        one.device.unset and not one.device.value and one.encrypted.value and one.size.asked
        for one in group.template.devices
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
    """eksctl maps the data volume even if the group says nothing of it."""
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
        volume = None  # Such an image may have its root on any of the mapped devices.
    maps_nothing = template.devices_known and not template.devices and group.kind != "karpenter"
    # With the image unknown, it takes no guess to say so only if no volume at all is encrypted.
    encrypts_none = (
        template.devices_known
        and bool(template.devices)
        and all(
            one.snapshot.unset and not one.encrypted.unknown and not one.encrypted.value
            for one in template.devices
        )
    )
    is_plain = volume.encrypted.value is False if volume else maps_nothing or encrypts_none
    if inventory.encrypts_by_default or not is_plain or _encryption_is_lost(group):
        return
    remedy, proposal = _encrypt(group, inventory)
    place, message = group.call, "this configuration does not encrypt the nodes' data volume"
    why = "No volume is mapped, so the account's default decides."
    if volume is None and encrypts_none:
        place, why = template.devices[0].encrypted.place, "No mapping asks for encryption."
    elif volume and not maps_nothing:
        message = f"this configuration does not encrypt {volume.device}, which holds container data"
        place = (
            volume.encrypted.place
            if volume.mapping
            else template.devices[0].place.parent or group.place
        )
        why = "Its mapping does not ask for encryption." if volume.mapping else "It is not mapped."
        if group.kind == "karpenter":
            why += " Any blockDeviceMappings replaces Karpenter's encrypted defaults."
    is_unspoken = bool(template.devices) and all(map(_is_the_launchers_own, template.devices))
    if is_unspoken:
        why = "The group says nothing of its volumes, so the account's default decides."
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
            and (iops > _BASELINE_IOPS or limits.iops_required)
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
