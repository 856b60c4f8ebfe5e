"""What a group's nodes get, as a fact for each field of `show`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from eksnglint.cluster.pods import max_pods
from eksnglint.data import kubernetes
from eksnglint.data.ebs import volume_type
from eksnglint.data.instances import smallest_local_disk_gb
from eksnglint.data.platform import (
    BOTTLEROCKET_GP3_FROM,
    EKS_CAPACITY_TYPE,
    EKS_INSTANCE_TYPE,
    GP3_BASELINE,
    IMAGE_VOLUME_TYPES,
)
from eksnglint.model import disk_pressure
from eksnglint.model.boot import Label, Taint
from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.platform import OS, Tool
from eksnglint.model.quantity import GIB
from eksnglint.model.secrets import redact
from eksnglint.model.setting import UNSET, Place, Setting, Whose
from eksnglint.model.storage import BlockDevice, Volume
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory

T = TypeVar("T")

_KEPT_FREE_PERCENT = 10  # The default nodefs.available.
_RESERVED_GIB = 1  # The default kube-reserved ephemeral storage.
_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
}
_OWNERS = {
    Whose.EKS: "EKS",
    Whose.EC2: "EC2",
    Whose.IMAGE: "the image",
    Whose.KUBERNETES: "Kubernetes",
}


def facts_of(group: NodeGroup, inventory: Inventory, environment: str) -> Fact:
    return _Facts(group, inventory).of_group(environment)


def _unknown(why: str = "", place: Place | None = None) -> Fact:
    return Fact(None, place, note=why, unknown=True)


def _worked_out(value: Any, how: str) -> Fact:
    return _unknown() if value is None else Fact(value, note=how)


def _text(value: str | None, place: Place, key: str = "") -> Fact:
    if value is None or HOLE in value:
        return _unknown(place=place)
    if redact(f'{key}="{value}"') != f'{key}="{value}"':
        return _unknown("it looks secret", place)
    return Fact(value, place, is_typed=True)


class _Facts:
    def __init__(self, group: NodeGroup, inventory: Inventory) -> None:
        self._group, self._inventory = group, inventory

    def of_group(self, environment: str) -> Fact:
        group, of = self._group, self._of
        template, kubelet = group.template, group.boot.kubelet
        span = group.place.at_key().in_own_code().span
        volumes = [self._volume(volume) for volume in group.volumes]
        data = next((one for one in volumes if one.value["role"].value == "data"), None)
        storage = _node_storage(group)
        pod_storage = _pod_storage(group, storage)
        sees_devices = template.devices_known and not any(
            one.device.unknown for one in template.devices
        )
        fields = {
            "address": Fact(group.address),
            "key": Fact(group.key, unknown=group.key_unknown),
            "kind": Fact(group.kind),
            "source": Fact(str(group.launcher)),
            "root": Fact(self._inventory.root),
            "environment": Fact(environment or None),
            "path": Fact(span.path),
            "line": Fact(span.line),
            "os": self._os(),
            "ami_type": of(group.request.ami_type),
            "kubernetes_version": self._kubernetes_version(),
            **self._support(),
            "release_version": of(group.request.release_version),
            "instance_types": self._instance_types(),
            "capacity_type": self._capacity_type(),
            "min_size": of(group.scaling.min_size),
            "max_size": of(group.scaling.max_size),
            "desired_size": of(group.scaling.desired_size),
            "labels": self._labels(),
            "taints": self._taints(),
            "custom_launch_template": _unknown()
            if template.kind == "unknown"
            else Fact(template.attached),
            "imds_tokens": of(template.tokens),
            "imds_hop_limit": of(template.hop_limit),
            "monitoring": self._monitoring(),
            "disk_size": of(group.request.disk_size),
            "asked_disk_size": of(group.asked_disk_size),
            "block_devices": Fact(
                [self._device(one) for one in template.devices], unknown=not template.devices_known
            ),
            "volumes": Fact(volumes, unknown=not (data and sees_devices)),
            "data_volume": data or _unknown("its operating system is unknown"),
            "on_instance_store": Fact(disk_pressure.on_instance_store(group)),
            "node_storage_gib": _worked_out(storage and round(storage, 1), "worked out"),
            "pod_storage_gib": _worked_out(pod_storage and round(pod_storage, 1), "an estimate"),
            **self._max_pods(),
            "image_gc_high": self._threshold(kubelet.gc_high.value, kubelet.gc_high, storage),
            "image_gc_low": self._threshold(kubelet.gc_low.value, kubelet.gc_low, storage),
            "eviction": self._eviction(storage),
            "user_data": self._user_data(),
        }
        return Fact(fields, group.place)

    def _default(self, value: Any, whose: Whose | None, place: Place | None = None) -> Fact:
        launcher = self._group.launcher
        owner = whose and _OWNERS.get(whose, str(launcher))
        return Fact(value, place, note=f"default of {owner}" if owner else "a default")

    def _of(self, setting: Setting[Any]) -> Fact:
        place = setting.place if setting.place.written.sites else None
        if setting.unknown or (isinstance(setting.value, str) and HOLE in setting.value):
            return _unknown(setting.reason, place)
        if setting.value is None or setting.value == "":
            return Fact(None, place)
        if setting.given:
            return Fact(setting.value, place, is_typed=place is not None)
        return self._default(setting.value, setting.whose, place)

    def _or_default(self, setting: Setting[Any], value: Any, whose: Whose) -> Fact:
        fact = self._of(setting)
        is_unset = fact.value is None and not fact.unknown
        return self._default(value, whose, fact.place) if is_unset else fact

    def _os(self) -> Fact:
        image = self._group.image
        chosen = self._of(image.type)
        if image.os is None:
            return _unknown(chosen.note if chosen.unknown else "its image is not a known one")
        if chosen.value is None:
            return Fact(image.os.value, note="worked out")
        return chosen._replace(value=image.os.value)

    def _kubernetes_version(self) -> Fact:
        written, version = self._of(self._group.request.version), self._group.kubernetes_version
        if version is None:
            return _unknown(written.note or "no version is in view", written.place)
        dotted = "{}.{}".format(*version)
        is_typed = written.is_typed and written.value is not None
        return written._replace(value=dotted) if is_typed else Fact(dotted, note="the cluster's")

    def _support(self) -> dict[str, Fact]:
        version, written = self._group.kubernetes_version, self._kubernetes_version()
        if version is None:
            return {"kubernetes_minor": written, "support_ends": written}
        date = kubernetes.support_ends(version)
        ends = (
            Fact(date, note="EKS's standard support") if date else _unknown("it is not in the data")
        )
        return {"kubernetes_minor": written._replace(value=version[1]), "support_ends": ends}

    def _instance_types(self) -> Fact:
        group = self._group
        listed, single = self._of(group.instances.types), self._of(group.template.instance_type)
        if listed.unknown:
            is_from_pools = group.kind == "karpenter" and not listed.note
            return _unknown("its node pools do not settle them") if is_from_pools else listed
        if group.pools:
            return _pool_types(group.pools)
        if listed.value:
            return listed._replace(value=[_item(listed, name) for name in listed.value])
        if single.value or single.unknown:
            return single._replace(value=single.value and [single])
        is_left_to_eks = group.kind == "managed" and group.launcher.tool is not Tool.EKSCTL
        if is_left_to_eks and group.instances.capacity_type.value != "CAPACITY_BLOCK":
            default = self._default(EKS_INSTANCE_TYPE, Whose.EKS, listed.place)
            return default._replace(value=[default])
        return _unknown("no types are listed", listed.place)

    def _capacity_type(self) -> Fact:
        written = self._group.instances.capacity_type
        if self._group.kind == "managed":
            return self._or_default(written, EKS_CAPACITY_TYPE, Whose.EKS)
        if written.value is None:
            return _unknown("only a managed group has one capacity type")
        return self._of(written)

    def _monitoring(self) -> Fact:
        template = self._group.template
        if template.monitoring is UNSET and template.kind != "none":
            return _unknown("its launch template is not in view")
        return self._or_default(template.monitoring, False, Whose.EC2)

    def _max_pods(self) -> dict[str, Fact]:
        source = self._of(self._group.boot.kubelet.max_pods)
        least = most = source.value
        if least is None and (limit := max_pods(self._group, self._inventory)):
            least, most, source = limit.least, limit.most, self._default(None, limit.whose)
        if least is None:
            return dict.fromkeys(("max_pods", "max_pods_range"), source._replace(unknown=True))
        ends = {"least": source._replace(value=least), "most": source._replace(value=most)}
        varies = _unknown(f"it is {least} to {most}, by instance type")
        return {
            "max_pods": ends["least"] if least == most else varies,
            "max_pods_range": source._replace(value=ends),
        }

    def _user_data(self) -> Fact:
        user_data = self._group.template.user_data
        text, places = user_data.text, [place for place, text in user_data.inputs if text.chars]
        shown = redact(text.shown()) if text.chars not in ("", HOLE) else None
        place = next((one for one in places if one.sites), None)
        return Fact(shown, place, is_typed=bool(place), unknown=HOLE in text.chars)

    def _by_pool(self, own: list[T], of_pool: Callable[[NodePool], Sequence[T]]) -> list[list[T]]:
        """What the nodes of each pool get. A group with no pools counts as one."""
        return [[*own, *of_pool(pool)] for pool in self._group.pools] or [list(own)]

    def _why_more(self, pools_agree: bool) -> str:
        """Why nodes may have more labels or taints than those that are seen, if they may."""
        group = self._group
        if group.kind == "karpenter" and not (
            group.pools and all(pool.node_class for pool in group.pools)
        ):
            return "its node pools are not all in view"
        if not pools_agree:
            return "its node pools differ"
        return "" if group.boot.complete else "its user data may add more"

    def _labels(self) -> Fact:
        group = self._group
        own = [*group.boot.kubelet.labels, *group.labels]
        by_pool = [_label_map(one) for one in self._by_pool(own, lambda pool: pool.labels)]
        shown = {
            key: fact
            if all(key in other and other[key].value == fact.value for other in by_pool)
            else _unknown("its node pools differ", fact.place)
            for key, fact in by_pool[0].items()
            if HOLE not in key and all(key in other for other in by_pool)
        }
        hidden = [fact for one in by_pool for key, fact in one.items() if HOLE in key]
        if hidden:  # One that may not be there at all has no value.
            shown = {key: fact for key, fact in shown.items() if not fact.unknown}
        why = self._why_more(all(one.keys() == by_pool[0].keys() for one in by_pool))
        place = next((fact.place.parent for fact in shown.values() if fact.place), None)
        return Fact(shown, place, bool(place and place.sites), why, unknown=bool(why or hidden))

    def _taints(self) -> Fact:
        group = self._group
        own = [*group.taints, *group.boot.kubelet.taints]
        by_pool = self._by_pool(own, lambda pool: pool.taints)
        facts = [[self._taint(taint) for taint in one if taint.key != HOLE] for one in by_pool]
        plain = [[taint.plain() for taint in one] for one in facts]
        shown = [one for one in facts[0] if all(one.plain() in other for other in plain)]
        why = self._why_more(all(len(one) == len(shown) for one in facts))
        is_open = any(taint.key == HOLE for one in by_pool for taint in one)
        around = (step for one in shown if one.place for step in one.place.lineage())
        place = next((step for step in around if step.name == "taints" and step.sites), None)
        return Fact(shown, place, bool(place), why, unknown=bool(why or is_open))

    def _taint(self, taint: Taint) -> Fact:
        effect, value = self._of(taint.effect), self._of(taint.value)
        if taint.through_eks_api:
            effect = effect._replace(value=_EFFECTS.get(effect.value, effect.value))
        if value.value:
            value = _text(value.value, taint.value.place, taint.key or "")
        fields = {"key": _text(taint.key, taint.effect.place), "value": value, "effect": effect}
        return Fact(fields, effect.place, effect.is_typed)

    def _device(self, mapping: BlockDevice) -> Fact:
        fields: dict[str, Setting[Any]] = {
            "device": mapping.device,
            "size_gib": mapping.size,
            "type": mapping.type,
            "encrypted": mapping.encrypted,
        }
        return Fact({name: self._of(one) for name, one in fields.items()}, mapping.place)

    def _volume(self, volume: Volume) -> Fact:
        mapping, kind = volume.mapping, self._volume_type(volume)
        is_unseen = mapping is None and volume.encrypted.unknown
        encrypted = self._of(volume.encrypted)
        if self._inventory.encrypts_by_default and not encrypted.value:
            encrypted = Fact(True, note="the account's default encryption")
        key = self._of(mapping.kms_key if mapping else UNSET)
        if is_unseen or (mapping and key.value is None and not mapping.snapshot.unset):
            key = key if key.unknown else _unknown("a snapshot or template may decide it")
        fields = {
            "device": Fact(volume.device),
            "role": Fact(volume.role),
            "size_gib": self._of(volume.size),
            "type": kind,
            "iops": self._performance("iops", mapping.iops if mapping else UNSET, kind),
            "throughput": self._performance(
                "throughput", mapping.throughput if mapping else UNSET, kind
            ),
            "encrypted": encrypted,
            "kms_key": key,
        }
        return Fact(fields, mapping.place if mapping else None)

    def _volume_type(self, volume: Volume) -> Fact:
        group, mapping = self._group, volume.mapping
        written = self._of(mapping.type if mapping else UNSET)
        if written.value or written.unknown:
            return written
        if not mapping and volume.encrypted.whose is Whose.LAUNCHER:  # It maps the device itself.
            return self._default("gp3", Whose.LAUNCHER)
        if not mapping and volume.encrypted.unknown:
            return _unknown("its block devices are not all in view")
        if group.template.kind == "none" and volume.role == "data":
            return _unknown("EKS picks it, in a launch template of its own")
        if volume.role == "extra" or not (from_image := _image_volume_type(group)):
            return _unknown("it is left to the image or to EC2", written.place)
        return self._default(from_image, Whose.IMAGE, written.place)

    def _performance(self, name: str, setting: Setting[int], kind: Fact) -> Fact:
        if kind.value == "gp3":
            return self._or_default(setting, GP3_BASELINE[name], Whose.EC2)
        limits = volume_type(kind.value or "")
        if limits and getattr(limits, name) is None:
            return Fact(None)
        return (
            _unknown("the type is unknown") if kind.unknown and setting.unset else self._of(setting)
        )

    def _threshold(self, percent: float | None, setting: Setting[Any], disk: float | None) -> Fact:
        source = self._of(setting)
        if percent is None:
            return _unknown(source.note if source.unknown else "", source.place)
        gib = source._replace(value=round(disk * percent / 100, 1)) if disk else _unknown()
        return source._replace(
            value={"percent": source._replace(value=round(percent, 1)), "gib": gib}
        )

    def _eviction(self, disk: float | None) -> Fact:
        kubelet = self._group.boot.kubelet
        signals = [kubelet.eviction_hard.get(name) for name in disk_pressure.DISK_SIGNALS]
        unresolved = next((one for one in signals if one and one.unknown), None)
        if unresolved or not kubelet.eviction_known:
            return self._threshold(None, unresolved or UNSET, disk)
        if start := disk_pressure.eviction_start(self._group):
            return self._threshold(start.used_percent, start.setting, disk)
        # A threshold in bytes has no percentage on a disk of unknown size.
        is_off = all(one is None or (one.value or "%").endswith("%") for one in signals)
        return Fact(None, kubelet.eviction_replaced, unknown=not is_off)


def _label_map(labels: Sequence[Label]) -> dict[str, Fact]:
    return {label.key: _text(label.value, label.place, label.key) for label in labels}


def _item(listed: Fact, name: str) -> Fact:
    """One member of a list, on its own line where the list spells it out."""
    place = listed.place
    if place is None or not place.sites:
        return listed._replace(value=name)
    site = place.sites[0]
    if "\n" in site.entry.text and (at := site.entry.text.find(name)) >= 0:
        start = site.entry.start + at
        span = site.entry._replace(start=start, end=start + len(name))
        site = site._replace(entry=span)
    # Named after itself, so that a baseline which accepts one member does not hide the next.
    return listed._replace(value=name, place=Place(name, (site,), place))


def _pool_types(pools: Sequence[NodePool]) -> Fact:
    """Each type is blamed on the first pool that allows it, at what chooses that pool's types."""
    types: dict[str, Fact] = {}
    for pool in pools:
        terms = (term for term in pool.requirements if "/instance-" in (term.key.value or ""))
        place = next((term.values.place for term in terms), pool.place)
        for name in pool.instance_types or ():
            types.setdefault(name, Fact(name, place, is_typed=True))
    first = next(iter(types.values()), Fact(None))
    return first._replace(value=[types[name] for name in sorted(types)])


def _image_volume_type(group: NodeGroup) -> str | None:
    """What AWS's own images are registered with."""
    if group.image.custom is not False and not group.image.is_stock:
        return None
    if group.os is OS.BOTTLEROCKET and group.kubernetes_version:
        return "gp3" if group.kubernetes_version >= BOTTLEROCKET_GP3_FROM else "gp2"
    return IMAGE_VOLUME_TYPES.get(group.os)


def _kept_free(group: NodeGroup, disk_gib: float | None) -> float:
    """The percentage that eviction holds back from pods."""
    kubelet = group.boot.kubelet
    threshold = kubelet.eviction_hard.get("nodefs.available")
    if threshold is None:  # Karpenter counts the default even where the node has dropped it.
        return 0 if kubelet.eviction_known and group.kind != "karpenter" else _KEPT_FREE_PERCENT
    if threshold.value == "100%":  # It turns the signal off.
        return 0
    percent = disk_pressure.free_percent(threshold.value, disk_gib)
    return _KEPT_FREE_PERCENT if percent is None else percent


def _node_storage(group: NodeGroup) -> float | None:
    if disk_pressure.on_instance_store(group):
        return smallest_local_disk_gb(group.allowed_types) * 10**9 / GIB or None
    return disk_pressure.data_gib(group)


def _pod_storage(group: NodeGroup, node_storage: float | None) -> float | None:
    counted = node_storage
    # Karpenter plans from its own estimate, before any node reports what it has.
    if group.kind == "karpenter" and group.instances.store_policy.value != "RAID0":
        roots = [d for d in group.template.devices if d.holds_kubelet] or (
            [] if group.os else group.template.devices[-1:]
        )
        counted = roots[0].size.value if roots else disk_pressure.data_gib(group)
    return counted and max(counted * (1 - _kept_free(group, counted) / 100) - _RESERVED_GIB, 0)
