"""Getters for block devices as they are sent, and for volumes as a node gets them."""

from __future__ import annotations

from typing import NamedTuple, get_args

from eksnglint.data.ebs import volume_type
from eksnglint.data.platform import (
    BOTTLEROCKET_GP3_FROM,
    GP3_BASELINE,
    IMAGE_VOLUME_TYPES,
    KARPENTER_VOLUME_TYPE,
)
from eksnglint.data.tables import load
from eksnglint.fields.subject import Subject, unknown
from eksnglint.fields.types import BOOLEAN, NUMBER, TEXT, Field, one_of, record
from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS, Role
from eksnglint.model.setting import UNSET, Whose
from eksnglint.model.storage import BlockDevice, Volume


class _Mapped(NamedTuple):
    subject: Subject
    mapping: BlockDevice


class _Disk(NamedTuple):
    subject: Subject
    volume: Volume

    def type(self) -> Fact:
        subject, volume = self
        group, mapping = subject.group, volume.mapping
        written = subject.fact(mapping.type if mapping else UNSET)
        if written.value or written.unknown:
            return written
        if not mapping and volume.encrypted.whose is Whose.LAUNCHER:  # It maps the device itself.
            return subject.default(KARPENTER_VOLUME_TYPE, Whose.LAUNCHER)
        if not mapping and volume.encrypted.unknown:
            return unknown("not all of its block devices could be read")
        if group.template.kind == "none" and volume.role == "data":
            return unknown("EKS picks it, in a launch template of its own")
        if volume.role == "extra" or not (from_image := _image_volume_type(group)):
            return unknown("it is left to the image or to EC2", written.place)
        return subject.default(from_image, Whose.IMAGE, written.place)

    def performance(self, name: str) -> Fact:
        setting, type = getattr(self.volume.mapping, name, UNSET), self.type()
        if type.value == "gp3":
            return self.subject.or_default(setting, GP3_BASELINE[name], Whose.EC2)
        limits = volume_type(type.value or "")
        if limits and getattr(limits, name) is None:
            return Fact(None)
        if type.unknown and setting.unset:
            return unknown("the type is unknown")
        return self.subject.fact(setting)

    def encrypted(self) -> Fact:
        written = self.subject.fact(self.volume.encrypted)
        if self.subject.inventory.encrypts_by_default and not written.value:
            return Fact(True, note="the account's default encryption")
        return written

    def kms_key(self) -> Fact:
        mapping = self.volume.mapping
        key = self.subject.fact(mapping.kms_key if mapping else UNSET)
        is_unseen = mapping is None and self.volume.encrypted.unknown
        has_snapshot = mapping and key.value is None and not mapping.snapshot.unset
        if (is_unseen or has_snapshot) and not key.unknown:
            return unknown("a snapshot or template may decide it")
        return key


_VOLUME_TYPE = one_of(*load("ebs")["types"])

# fmt: off
DEVICE = record(
    Field("device", TEXT, lambda m: m.subject.fact(m.mapping.device), "The device name"),
    Field("size_gib", NUMBER, lambda m: m.subject.fact(m.mapping.size), "As it is sent"),
    Field("type", _VOLUME_TYPE, lambda m: m.subject.fact(m.mapping.type), "As it is sent"),
    Field("encrypted", BOOLEAN, lambda m: m.subject.fact(m.mapping.encrypted), "As it is sent"),
)
VOLUME = record(
    Field("device", TEXT, lambda disk: Fact(disk.volume.device), "The device name"),
    Field("role", one_of(*get_args(Role)), lambda disk: Fact(disk.volume.role),
        "The data volume is the one that holds images and pod storage"),
    Field("size_gib", NUMBER, lambda disk: disk.subject.fact(disk.volume.size),
        "The mapping's size, or else the launcher's or the image's"),
    Field("type", _VOLUME_TYPE, _Disk.type,
        "The mapping's type, or else the launcher's or the image's. That of the image is unknown "
        "on a custom image, on Windows, and where EKS makes the launch template."),
    Field("iops", NUMBER, lambda disk: disk.performance("iops"),
        f"On gp3, {GP3_BASELINE['iops']:,} unless it is set. Null for a type that takes none."),
    Field("throughput", NUMBER, lambda disk: disk.performance("throughput"),
        f"In MiB/s. On gp3, {GP3_BASELINE['throughput']} unless it is set. Null for other types."),
    Field("encrypted", BOOLEAN, _Disk.encrypted,
        "Also true where the account encrypts by default, as the configuration or an "
        "`aws_ebs_encryption_by_default` says"),
    Field("kms_key", TEXT, _Disk.kms_key,
        "As written. Null if none is named; an encrypted volume then has the account's default "
        "key."),
    lists_unknown=True,
)
# fmt: on


def block_devices(subject: Subject) -> Fact:
    template = subject.group.template
    devices = [
        Fact(DEVICE.facts_of(_Mapped(subject, mapping)), mapping.place)
        for mapping in template.devices
    ]
    return Fact(devices, unknown=not template.devices_known)


def volumes(subject: Subject) -> Fact:
    group = subject.group
    sees_devices = group.template.devices_known and not any(
        mapping.device.unknown for mapping in group.template.devices
    )
    facts = [_volume(subject, volume) for volume in group.volumes]
    return Fact(facts, unknown=not (group.data_volume and sees_devices))


def data_volume(subject: Subject) -> Fact:
    volume = subject.group.data_volume
    return _volume(subject, volume) if volume else unknown("its operating system is unknown")


def lacks_size_or_encryption(volumes: Fact) -> bool:
    """Each volume lists its other unknown parts itself."""
    has_data_volume = any(volume.member("role").value == "data" for volume in volumes.members)
    return not has_data_volume or any(
        volume.member(part).unknown
        for volume in volumes.members
        for part in ("size_gib", "encrypted")
    )


def _volume(subject: Subject, volume: Volume) -> Fact:
    place = volume.mapping.place if volume.mapping else None
    return Fact(VOLUME.facts_of(_Disk(subject, volume)), place)


def _image_volume_type(group: NodeGroup) -> str | None:
    """What AWS's own images are registered with."""
    if group.image.custom is not False and not group.image.is_stock:
        return None
    if group.os is OS.BOTTLEROCKET and group.kubernetes_version:
        return "gp3" if group.kubernetes_version >= BOTTLEROCKET_GP3_FROM else "gp2"
    return IMAGE_VOLUME_TYPES.get(group.os)
