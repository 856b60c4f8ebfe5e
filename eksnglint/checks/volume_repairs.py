"""The advice and the fixes for what the storage rules find."""

from __future__ import annotations

import math

from eksnglint.data.amis import ami_type
from eksnglint.data.platform import GP3_BASELINE
from eksnglint.model.change import UNKNOWN_GIB, Advice, Proposal, ReplaceEntry
from eksnglint.model.dropped import Misplaced, RefusedValue, UnreadKey
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import ANY_AMAZON_LINUX
from eksnglint.model.setting import Setting, Whose
from eksnglint.model.storage import BlockDevice, Volume, VolumeWish

OS_VOLUME_GIB = 4  # Enough for every Bottlerocket variant.

Repair = tuple[str, Proposal | None]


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
        besides=advice.besides,
    )


def _malformed_volume_key(group: NodeGroup) -> str:
    """Returns the name of a malformed size or mapping key, which must be corrected before a fix."""
    keys = {group.keys.disk_size, group.keys.mappings} - {""}
    for dropped in group.dropped:
        # The editor handles unread keys of the group itself, as it may move them into the mapping.
        is_nested = isinstance(dropped.reason, UnreadKey) and dropped.reason.keys_read
        is_lost = is_nested or isinstance(dropped.reason, Misplaced | RefusedValue)
        if is_lost and any(step.name in keys for step in dropped.setting.place.lineage()):
            return dropped.setting.name
    return ""


def _lost_image_key(group: NodeGroup) -> str:
    """Returns the name of an ignored key that asks for an image with another data device."""
    for dropped in group.dropped:
        if (
            dropped.meant
            and dropped.meant.key == group.image.type.name
            and not dropped.meant.is_set_too
        ):
            image = ami_type(str(dropped.setting.value))
            if not (image and image.os in ANY_AMAZON_LINUX and group.os in ANY_AMAZON_LINUX):
                return dropped.setting.name
    return ""


def _wish(group: NodeGroup, volume: Volume) -> VolumeWish:
    """Collects the volume's other intended settings, so that one fix rolls the nodes only once."""
    unread = tuple(
        dropped.setting
        for dropped in group.dropped
        if isinstance(dropped.reason, UnreadKey)
        and not (dropped.reason.keys_read or dropped.serves_others)
    )
    return VolumeWish(volume.device, present_gib=volume.size.value, unread=unread)


def _key_beside(group: NodeGroup, volume: Volume) -> Setting[str] | None:
    """Returns a KMS key for a volume with none: the OS volume's, or the only one in use."""
    if volume.mapping and not volume.mapping.kms_key.unset:
        return None
    keyed = [
        volume for volume in group.volumes if volume.mapping and not volume.mapping.kms_key.unset
    ]
    chosen = [volume for volume in keyed if volume.role == "os"] or keyed
    keys = [volume.mapping.kms_key for volume in chosen if volume.mapping]
    is_one_key = len(keys) == 1 or (len({key.value for key in keys}) == 1 and keys[0].given)
    return keys[0] if is_one_key else None


def resize(group: NodeGroup, size: Setting[int]) -> Repair:
    """Returns the repair that gives the data volume the size that an ignored key asks for."""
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
    # A size set on the group takes precedence over an inherited one.
    is_inherited = all(step is not group.place for step in volume.mapping.place.lineage())
    if is_inherited and size.place.parent is group.place and size.given and volume.size.given:
        return ""
    return (
        f"{volume.device} also has a size in its block device mapping, so you must choose which "
        "to keep"
    )


def remove_spare_size(group: NodeGroup, size: Setting[int], feeds_mapping: bool) -> Repair:
    """Returns the repair for an ignored size that equals the volume's actual size."""
    if feeds_mapping or size.place.sites[-1].value.text.strip('"').isdigit():
        remedy = f"remove {size.name}"
        return remedy, Proposal(remedy, (ReplaceEntry(size.place, {}),), replaces_nodes=False)
    # An expression may give another size tomorrow, which removing it would hide.
    remedy, proposal = resize(group, size)
    if proposal and not proposal.held_back:
        reason = "the expression equals the volume's current size, but may give another size later"
        proposal = proposal._replace(held_back=reason, is_needless=True)
    return remedy, proposal


def _shrunk(group: NodeGroup, system: Volume) -> Advice:
    assert group.template.editor
    return group.template.editor.provide(VolumeWish(system.device, OS_VOLUME_GIB))


def _too_small_for_iops(system: Volume) -> str:
    if not system.mapping or (system.mapping.iops.value or 0) <= GP3_BASELINE["iops"]:
        return ""
    return f"; {system.device} is then too small for its {system.mapping.iops.name}"


def shrink_os_volume(group: NodeGroup, system: Volume, and_then: str = "") -> str:
    return _shrunk(group, system).text + and_then + _too_small_for_iops(system)


def move_size(group: NodeGroup, system: Volume, data: Volume) -> Repair:
    """Returns the repair that moves the size from Bottlerocket's OS volume to its data volume."""
    assert system.mapping
    advice = _moved_size(group, system.mapping, system, data)
    # Provisioned IOPS or a snapshot would not fit a small OS volume.
    keeps_iops = _too_small_for_iops(system) if data.mapping else ""
    is_plain = system.mapping.snapshot.unset and not keeps_iops
    held_back = "" if is_plain else "its snapshot or IOPS would not fit a small OS volume"
    description = f"put the size on {data.device}"
    proposal = _proposal(group, description, advice, system.size.value, held_back)
    return advice.text + keeps_iops, proposal


def _moved_size(group: NodeGroup, mapping: BlockDevice, system: Volume, data: Volume) -> Advice:
    editor = group.template.editor
    assert editor
    if data.mapping:
        shrink = _shrunk(group, system)
        grow = editor.provide(VolumeWish(data.device, system.size))
        return Advice(
            f"{grow.text}, and shrink {system.device} to {OS_VOLUME_GIB} GiB",
            grow.changes + shrink.changes,
            besides=(f"shrinks {system.device} to {OS_VOLUME_GIB} GiB",),
        )
    encrypted = (
        None if mapping.encrypted.unset or mapping.encrypted.value is False else mapping.encrypted
    )
    key = None if mapping.kms_key.unset else mapping.kms_key
    return editor.move(
        mapping, data.device, VolumeWish(system.device, OS_VOLUME_GIB, encrypted, key)
    )


def encrypt(group: NodeGroup, is_size_misplaced: bool) -> Repair:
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
    if is_size_misplaced:
        remedy = f"point the mapping that has the size at {volume.device}, and encrypt it"
        waits_for = "the size is set on the wrong device, which has to be corrected first"
    elif not (size := group.asked_disk_size).unset:
        is_too_small = (size.value or math.inf) < (volume.size.value or 0)
        remedy = (
            advice.text if is_too_small else template.editor.provide(wish._replace(size=size)).text
        )
        waits_for = f"the fix for {size.name} also encrypts the volume"
    else:
        return advice.text, proposal
    return remedy, proposal and proposal._replace(changes=(), held_back=waits_for)
