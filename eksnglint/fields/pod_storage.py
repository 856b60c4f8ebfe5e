"""Getters for the storage that pods get, and for the kubelet's disk thresholds."""

from __future__ import annotations

from typing import Any

from eksnglint.data.instances import smallest_local_disk_gb
from eksnglint.data.platform import KUBELET_KEPT_FREE_PERCENT, KUBELET_RESERVED_GIB
from eksnglint.fields.subject import Subject, unknown
from eksnglint.fields.types import NUMBER, Field, record
from eksnglint.model import disk_pressure
from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import GIB
from eksnglint.model.setting import UNSET, Setting

THRESHOLD = record(
    Field("percent", NUMBER, lambda usage: usage[0], "The disk usage, as a percentage"),
    Field("gib", NUMBER, lambda usage: usage[1], "The same in GiB"),
    summary="{percent}%, {gib} GiB".format_map,
)


def node_storage_gib(subject: Subject) -> Fact:
    return _worked_out(_node_storage(subject.group), "worked out")


def pod_storage_gib(subject: Subject) -> Fact:
    return _worked_out(_pod_storage(subject.group, _node_storage(subject.group)), "an estimate")


def image_gc_high(subject: Subject) -> Fact:
    setting = subject.group.boot.kubelet.gc_high
    return _threshold(subject, setting.value, setting)


def image_gc_low(subject: Subject) -> Fact:
    setting = subject.group.boot.kubelet.gc_low
    return _threshold(subject, setting.value, setting)


def eviction(subject: Subject) -> Fact:
    kubelet = subject.group.boot.kubelet
    signals = [kubelet.eviction_hard.get(name) for name in disk_pressure.DISK_SIGNALS]
    unresolved = next((signal for signal in signals if signal and signal.unknown), None)
    if unresolved or not kubelet.eviction_known:
        return _threshold(subject, None, unresolved or UNSET)
    if start := disk_pressure.eviction_start(subject.group):
        return _threshold(subject, start.used_percent, start.setting)
    # A threshold in bytes has no percentage on a disk of unknown size.
    is_off = all(signal is None or (signal.value or "%").endswith("%") for signal in signals)
    return Fact(None, kubelet.eviction_replaced, unknown=not is_off)


def _worked_out(gib: float | None, how: str) -> Fact:
    return unknown() if gib is None else Fact(round(gib, 1), note=how)


def _threshold(subject: Subject, percent: float | None, setting: Setting[Any]) -> Fact:
    source, disk = subject.fact(setting), _node_storage(subject.group)
    if percent is None:
        return unknown(source.note if source.unknown else "", source.place)
    gib = source._replace(value=round(disk * percent / 100, 1)) if disk else unknown()
    usage = source._replace(value=round(percent, 1)), gib
    return source._replace(value=THRESHOLD.facts_of(usage))


def _kept_free(group: NodeGroup, disk_gib: float | None) -> float:
    """The percentage that eviction holds back from pods."""
    kubelet = group.boot.kubelet
    threshold = kubelet.eviction_hard.get("nodefs.available")
    if threshold is None:  # Karpenter counts the default even where the node has dropped it.
        return (
            0 if kubelet.eviction_known and group.kind != "karpenter" else KUBELET_KEPT_FREE_PERCENT
        )
    if threshold.value == "100%":  # It turns the signal off.
        return 0
    percent = disk_pressure.free_percent(threshold.value, disk_gib)
    return KUBELET_KEPT_FREE_PERCENT if percent is None else percent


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
    return counted and max(
        counted * (1 - _kept_free(group, counted) / 100) - KUBELET_RESERVED_GIB, 0
    )
