"""Writes volume settings in each source's own spelling, for advice and fixes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from eksnglint.model.change import (
    AddEntries,
    AddItem,
    Advice,
    Change,
    NewValue,
    RenameKey,
    ReplaceEntry,
    SetValue,
)
from eksnglint.model.setting import Place, Setting
from eksnglint.model.storage import BlockDevice, VolumeWish
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq


class Spelling(NamedTuple):
    device: str
    size: str
    type: str
    kms_key: str
    equals: str
    unit: str = ""


TERRAFORM = Spelling("device_name", "volume_size", "volume_type", "kms_key_id", " = ")
KARPENTER = Spelling("deviceName", "volumeSize", "volumeType", "kmsKeyID", ": ", "Gi")

# Keys from earlier releases and other modules, by the field of a mapping that each one means.
_STRAY_KEYS = {
    key: field
    for field, keys in {
        "volume_size": ("disk_size", "volume_size", "root_volume_size"),
        "volume_type": ("disk_type", "volume_type", "root_volume_type"),
        "iops": ("disk_iops", "iops", "root_iops"),
        "throughput": ("disk_throughput", "throughput", "root_volume_throughput"),
        "encrypted": ("disk_encrypted", "encrypted", "root_encrypted"),
        "kms_key_id": ("disk_kms_key_id", "kms_key_id", "root_kms_key_id"),
    }.items()
    for key in keys
}
_OF_A_VOLUME = r"(?i)disk|volume|block_?device|(?<![a-z])ebs(?!.?(?:opt|csi))|kms"
_USUAL_GIB = 20


def _said(fields: Mapping[str, NewValue], equals: str) -> str:
    def shown(content: NewValue) -> str:
        if isinstance(content, Setting):
            return "<that value>" if content.value is None else shown(content.value)
        if isinstance(content, str) and equals == " = ":
            return f'"{content}"'
        return str(content).lower() if isinstance(content, bool) else str(content)

    return ", ".join(f"{key}{equals}{shown(content)}" for key, content in fields.items())


def _copy(node: Cursor) -> NewValue:
    """Copies a value for a fix. Nulls are kept, as their expressions may later give a value."""
    if isinstance(node.data, Map):
        written = [child for child in map(node.get, node.names()) if child.place.sites]
        return {child.name: _copy(child) for child in written}
    return list(map(_copy, node.children())) if isinstance(node.data, Seq) else node.anything()


def set_key(container: Place, current: Place, content: NewValue) -> Change:
    return (
        SetValue(current, content)
        if current.sites
        else AddEntries(container, {current.name: content})
    )


class MappingEditor(NamedTuple):
    """Edits a collection of mappings, each with a device name and an `ebs` section."""

    spelling: Spelling
    owner: Cursor  # The group, launch template or node class.
    mappings: Cursor
    devices: Sequence[BlockDevice]
    # Defaults that the module rejects, and that have yet to be merged into the group.
    refused_defaults: Cursor | None = None

    def provide(self, wish: VolumeWish, replacing: Place | None = None) -> Advice:
        existing = next(
            (mapping for mapping in self.devices if mapping.device.value == wish.device), None
        )
        # A group's own mappings replace the inherited ones whole, so those are restated.
        restates = replacing and replacing.parent == self.owner.place != self.mappings.place.parent
        is_first = existing is None and self.mappings.absent
        home = replacing.parent if replacing and (restates or is_first) else None
        home = home or self.mappings.place.parent
        strays = _strays(wish, existing)
        fields = self._ebs_fields(wish, existing, strays)
        said = _said(fields, self.spelling.equals)
        text = f"in {self.mappings.name}, set {said} under ebs for {wish.device}"
        if self.mappings.partial:
            return Advice(text)
        if replacing and restates:
            changes: list[Change] = [
                ReplaceEntry(replacing, self._restated(wish, existing, fields))
            ]
        elif replacing and is_first:
            entries = {self.mappings.name: self._collection(wish.device, fields)}
            changes = [ReplaceEntry(replacing, entries)]
        else:
            changes = self._join(existing, fields) if existing else [self._add(wish.device, fields)]
            changes += [ReplaceEntry(replacing, {})] if replacing else []
        # An inherited key stays for the other groups, unless they inherit the mapping too.
        moved = [
            stray for stray in strays.values() if stray.place.parent in (home, self.owner.place)
        ]
        changes += [ReplaceEntry(setting.place, {}) for setting in moved]
        besides = [] if existing else [self._new_mapping(wish.device, fields)]
        if strays:
            besides.append(f"makes {', '.join(key.name for key in strays.values())} take effect")
        held_back = "" if existing else self._why_too_early(wish)
        return Advice(text, tuple(changes), held_back, tuple(besides))

    def _new_mapping(self, device: str, fields: Mapping[str, NewValue]) -> str:
        """Describes a new mapping, with the values that it gets without the author having asked."""
        own = {key: content for key, content in fields.items() if not isinstance(content, Setting)}
        return f"maps {device}" + (f" with {_said(own, self.spelling.equals)}" if own else "")

    def move(self, mapping: BlockDevice, device: str, leaving: VolumeWish) -> Advice:
        text = (
            f"change this mapping to {_said({self.spelling.device: device}, self.spelling.equals)}"
        )
        changes: list[Change] = [SetValue(mapping.device.place, device)]
        old, new = _short(leaving.device), _short(device)
        names = self.mappings.names()
        is_keyed_by_device = mapping.place.name in (old, "root", "os") and new not in names
        if is_keyed_by_device and mapping.place.name in names:
            changes.append(RenameKey(mapping.place, new))
        if leaving.encrypted is not None or leaving.kms_key is not None:
            key = mapping.place.name if is_keyed_by_device else None
            changes.append(self._add(leaving.device, self._ebs_fields(leaving, None, {}), key))
            text += f", and keep {leaving.device} encrypted with a small mapping of its own"
            besides = (f"keeps {leaving.device} encrypted with a small mapping of its own",)
            return Advice(text, tuple(changes), besides=besides)
        return Advice(text, tuple(changes))

    def _why_too_early(self, wish: VolumeWish) -> str:
        """Returns why the fix must wait for another volume key to be corrected, or "".

        A mapping that lacks that key would roll the nodes twice, or block the key's rename.
        """
        left = [
            setting.name
            for setting in wish.unread
            if not setting.unset and setting.name not in _STRAY_KEYS
        ]
        if defaults := self.refused_defaults:
            left += [name for name in defaults.names() if self.owner.get(name).absent]
        name = next((name for name in left if re.search(_OF_A_VOLUME, name)), "")
        return name and f"{name} seems meant for this volume, and has to be corrected first"

    def _ebs_fields(
        self, wish: VolumeWish, existing: BlockDevice | None, strays: Mapping[str, NewValue]
    ) -> dict[str, NewValue]:
        """Returns the `ebs` fields. The wish outranks an ignored key, which outranks the
        defaults.
        """
        spelling = self.spelling
        order = (spelling.size, spelling.type, "iops", "throughput", "encrypted", spelling.kms_key)
        fields: dict[str, NewValue] = dict.fromkeys(order)
        if existing is None:
            # Karpenter takes no mapping without a size.
            size = wish.present_gib or (_USUAL_GIB if spelling.unit else None)
            fields[spelling.size] = size and max(size, _USUAL_GIB)
            fields |= {spelling.type: "gp3", "encrypted": True}
        fields |= {spelling.kms_key: wish.kms_key, **strays}
        wished = {spelling.size: wish.size, "encrypted": wish.encrypted}
        fields |= {key: content for key, content in wished.items() if content is not None}
        if spelling.unit and isinstance(asked := fields[spelling.size], Setting):
            text = None if asked.value is None else f"{asked.value}{spelling.unit}"
            fields[spelling.size] = asked._replace(value=text)
        elif spelling.unit and asked:
            fields[spelling.size] = f"{asked}{spelling.unit}"
        return {key: content for key, content in fields.items() if content is not None}

    def _entry(self, device: str, fields: dict[str, NewValue]) -> NewValue:
        return {self.spelling.device: device, "ebs": fields}

    def _collection(self, device: str, fields: dict[str, NewValue]) -> NewValue:
        entry = self._entry(device, fields)
        return [entry] if self.spelling is KARPENTER else {_short(device): entry}

    def _free_key(self, device: str) -> str:
        key = _short(device)
        while key in self.mappings.names():
            key += "_volume"
        return key

    def _add(self, device: str, fields: dict[str, NewValue], key: str | None = None) -> Change:
        entry = self._entry(device, fields)
        if isinstance(self.mappings.data, Map):
            return AddEntries(self.mappings.place, {key or self._free_key(device): entry})
        if self.mappings.data is not None:
            return AddItem(self.mappings.place, entry)
        return set_key(self.owner.place, self.mappings.place, self._collection(device, fields))

    def _join(self, existing: BlockDevice, fields: dict[str, NewValue]) -> list[Change]:
        if existing.ebs.body is None:
            return [self._new_ebs(existing, fields)]
        written = {s.name: s.place for s in _settings(existing) if s.place.sites}
        changes: list[Change] = [SetValue(written[k], v) for k, v in fields.items() if k in written]
        added = {key: content for key, content in fields.items() if key not in written}
        return [*changes, *([AddEntries(existing.ebs, added)] if added else [])]

    def _new_ebs(self, existing: BlockDevice, fields: dict[str, NewValue]) -> Change:
        if existing.ebs.sites:  # Built by an expression: the edit cannot be placed.
            return AddEntries(existing.ebs, fields)
        return AddEntries(existing.place, {"ebs": fields})

    def _restated(
        self, wish: VolumeWish, existing: BlockDevice | None, fields: dict[str, NewValue]
    ) -> dict[str, NewValue]:
        in_order = [*map(self.mappings.get, self.mappings.names())] or self.mappings.children()
        copied = {child.name: _copy(child) for child in in_order}
        if existing and isinstance(ebs := copied[existing.place.name].setdefault("ebs", {}), dict):
            ebs.update(fields)
        else:
            copied[self._free_key(wish.device)] = self._entry(wish.device, fields)
        is_list = isinstance(self.mappings.data, Seq)
        return {self.mappings.name: list(copied.values()) if is_list else copied}


class BlockEditor(MappingEditor):
    """Edits an `aws_launch_template`, where each mapping is a block of the resource."""

    def _add(self, device: str, fields: dict[str, NewValue], key: str | None = None) -> Change:
        in_json = self.owner.place.body and self.owner.place.body.syntax == "json"
        if in_json and not self.mappings.absent:
            return AddItem(self.mappings.place, self._entry(device, fields))
        return AddEntries(self.owner.place, {self.mappings.name: self._entry(device, fields)})

    def provide(self, wish: VolumeWish, replacing: Place | None = None) -> Advice:
        advice = super().provide(wish._replace(unread=()))
        removal = (ReplaceEntry(replacing, {}),) if replacing and advice.changes else ()
        text = f"in {self.owner.name}, {advice.text[3:]}"
        return Advice(text, advice.changes + removal, besides=advice.besides)


class KeyEditor(NamedTuple):
    """Edits a source whose plain keys describe one fixed device."""

    device: str | None
    owner: Cursor
    size: Setting[int]
    encrypted: Setting[bool]
    equals: str
    otherwise: str  # What to do about any other device.

    def provide(self, wish: VolumeWish, replacing: Place | None = None) -> Advice:
        if wish.device != self.device:
            return Advice(self.otherwise)
        wanted = [(self.size.place, wish.size), (self.encrypted.place, wish.encrypted)]
        fields = [(place, content) for place, content in wanted if content is not None]
        changes = tuple(set_key(self.owner.place, place, content) for place, content in fields)
        said = _said({place.name: content for place, content in fields}, self.equals)
        return Advice(f"set {said}", changes)

    def move(self, mapping: BlockDevice, device: str, leaving: VolumeWish) -> Advice:
        return Advice(self.otherwise)


class AdviceOnly(NamedTuple):
    """Gives only advice, for volumes that cannot be edited here. `text` may use `{device}`."""

    text: str

    def provide(self, wish: VolumeWish, replacing: Place | None = None) -> Advice:
        return Advice(self.text.replace("{device}", wish.device))

    def move(self, mapping: BlockDevice, device: str, leaving: VolumeWish) -> Advice:
        return self.provide(VolumeWish(device))


def _settings(mapping: BlockDevice) -> tuple[Setting[Any], ...]:
    return (
        mapping.size,
        mapping.type,
        mapping.iops,
        mapping.throughput,
        mapping.encrypted,
        mapping.kms_key,
    )


def _strays(wish: VolumeWish, existing: BlockDevice | None) -> dict[str, Setting[Any]]:
    """Returns the ignored keys that can move into the mapping, by the field that each means.

    A field that the mapping already sets is kept. Of two keys for a field, the group's own wins.
    """
    taken = (
        {setting.name for setting in _settings(existing) if not setting.unset}
        if existing
        else set()
    )
    taken |= {TERRAFORM.size} if wish.size is not None else set()
    found: dict[str, Setting[Any]] = {}
    for setting in wish.unread:
        field = _STRAY_KEYS.get(setting.name)
        # On Bottlerocket the root volume is not the data volume.
        is_other_device = setting.name.startswith("root_") and wish.device == "/dev/xvdb"
        is_blank = setting.value in (0, "") and setting.value is not False
        if field and field not in taken and not (setting.unset or is_blank or is_other_device):
            found.setdefault(field, setting)
    return found


def _short(device: str) -> str:
    return re.sub(r"\W", "_", device.removeprefix("/dev/"))
