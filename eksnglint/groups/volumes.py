"""The disks that a node ends up with: the image's own, with mappings laid over them by name."""

from __future__ import annotations

import math
from collections.abc import Mapping

from eksnglint.data.platform import eks_disk_size
from eksnglint.model.group import Image, Template
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS, Role
from eksnglint.model.quantity import GIB, parse_bytes
from eksnglint.model.setting import UNSET, Place, Presence, Setting, State, Whose, fixed, unresolved
from eksnglint.model.storage import BlockDevice, Volume
from eksnglint.values.cursor import Cursor

OS_DEVICE = "/dev/xvda"


def data_device(os: OS | None) -> str | None:
    """The device that holds images and pod storage."""
    if os is None:
        return None
    return (
        OS_DEVICE
        if os in ANY_AMAZON_LINUX
        else "/dev/xvdb"
        if os is OS.BOTTLEROCKET
        else "/dev/sda1"
    )


def image_sizes(image: Image) -> dict[str, int | None]:
    """Returns the AMI's volume sizes in GiB by device. Those of a custom AMI are unknown."""
    if (device := data_device(image.os)) is None:
        return {}
    sizes: dict[str, int | None] = {
        device: None if image.os is OS.UBUNTU else 50 if image.os is OS.WINDOWS else 20
    }
    if image.os is OS.BOTTLEROCKET:
        is_nvidia = "NVIDIA" in (image.type.value or "")
        sizes = {OS_DEVICE: 4 if is_nvidia else 2, device: 18 if is_nvidia else 20}
    return sizes if image.is_stock or not image.custom else dict.fromkeys(sizes)


def effective_volumes(
    image: Image,
    template: Template,
    group: Place,
    disk_size: Setting[int] = UNSET,
    launcher_sizes: Mapping[str, int] | None = None,
    launcher_encrypts: bool = False,
) -> tuple[Volume, ...]:
    """Returns the volumes that a node ends up with.

    `launcher_sizes` and `launcher_encrypts` describe the devices that the launcher maps by default.
    """
    data = data_device(image.os)
    known = template.devices_known and not any(device.device.unknown for device in template.devices)
    mapped = {device.device.value: device for device in template.devices if device.device.value}
    sizes = image_sizes(image) | dict(launcher_sizes or {})
    volumes = []
    for device in dict.fromkeys([*sizes, *mapped]):
        default = sizes.get(device)
        whose = Whose.LAUNCHER if device in (launcher_sizes or {}) else Whose.IMAGE
        size: Setting[int] = fixed(default, group, whose=whose) if default else unresolved(group)
        encrypted: Setting[bool] = fixed(
            launcher_encrypts, group, whose=Whose.LAUNCHER if launcher_encrypts else Whose.EC2
        )
        if mapping := mapped.get(device):
            size, encrypted = _mapped_size(mapping, default), _mapped_encryption(mapping)
        elif not known:
            size, encrypted = unresolved(group), unresolved(group)
        elif template.kind == "none" and device == data:
            from_eks = eks_disk_size(image.os)
            size = disk_size if disk_size.value else disk_size.otherwise(from_eks, Whose.EKS)
            size = size if size.place.parent else fixed(size.value, group, whose=size.whose)
        role: Role = "data" if device == data else "os" if device in sizes else "extra"
        volumes.append(Volume(device, role, size, encrypted, mapping))
    return tuple(volumes)


def _mapped_size(mapping: BlockDevice, default: int | None) -> Setting[int]:
    if mapping.size.value is not None or mapping.size.unknown:
        return mapping.size
    from_image = default and mapping.snapshot.unset
    return mapping.size.otherwise(default, Whose.IMAGE) if from_image else unresolved(mapping.ebs)


def _mapped_encryption(mapping: BlockDevice) -> Setting[bool]:
    if mapping.encrypted.value is not None or mapping.encrypted.unknown:
        return mapping.encrypted
    # A volume made from an encrypted snapshot is encrypted whatever the mapping says.
    return (
        mapping.encrypted.otherwise(False, Whose.EC2)
        if mapping.snapshot.unset
        else unresolved(mapping.ebs)
    )


def size_in_gib(node: Cursor) -> Setting[int]:
    """Reads a Kubernetes quantity as GiB, rounded up."""
    written = node.string()
    amount = parse_bytes(written.value or "") if str(written.value)[-1:] in "iGT" else None
    if written.given and amount is None:
        return Setting(None, State.UNKNOWN, node.place, Presence.MAYBE)
    return Setting(
        math.ceil(amount / GIB) if amount else None, written.state, node.place, written.presence
    )
