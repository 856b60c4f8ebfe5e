"""Image clean-up and eviction thresholds."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.model.boot import Kubelet
from eksnglint.model.disk_pressure import data_gib, eviction_start, on_instance_store
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Setting
from eksnglint.resources.inventory import Inventory

_HEADROOM_POINTS = 10


def _in_gib(group: NodeGroup, percent: float) -> str:
    size = None if on_instance_store(group) else data_gib(group)
    return f" ({round(size * percent / 100, 1):g} GiB of {size})" if size else ""


def _latest_start(group: NodeGroup) -> int:
    """The high threshold that still leaves headroom before eviction."""
    eviction = eviction_start(group)
    return int(eviction.used_percent) - _HEADROOM_POINTS if eviction else 100


def _out_of_range(kubelet: Kubelet) -> list[Setting[int]]:
    return [s for s in (kubelet.gc_high, kubelet.gc_low) if s.value and not 0 <= s.value <= 100]


def _is_inverted(kubelet: Kubelet) -> bool:
    high, low = kubelet.gc_high.value, kubelet.gc_low.value
    return high is not None and low is not None and low >= high


@group_rule("image-gc-thresholds")
def image_gc_thresholds(group: NodeGroup, inventory: Inventory) -> Faults:
    kubelet = group.boot.kubelet
    high, low = kubelet.gc_high, kubelet.gc_low
    why = "The kubelet refuses to start, so the node never joins."
    for setting in _out_of_range(kubelet):
        message = f"{setting.name} is {setting.value}, which is not a percentage"
        fix = kubelet.speller.gc_thresholds(setting.place, 75, 65)
        yield Fault(setting.place, message, why, f"set {fix}")
    if _is_inverted(kubelet) and not _out_of_range(kubelet):
        culprit = low if low.given else high
        low_text, high_text = (
            f"{s.value}" if s.given else f"{s.value} by default" for s in (low, high)
        )
        message = (
            f"the low threshold for image garbage collection ({low_text}) is not below the high "
            f"threshold ({high_text})"
        )
        wanted = max(min(high.value or 0, _latest_start(group)), _HEADROOM_POINTS)
        fix = kubelet.speller.gc_thresholds(culprit.place, wanted, wanted - _HEADROOM_POINTS)
        yield Fault(
            culprit.place,
            message,
            why,
            f"set {fix}, to start garbage collection at {wanted}% full{_in_gib(group, wanted)}",
        )


@group_rule("image-gc-eviction-gap")
def image_gc_eviction_gap(group: NodeGroup, inventory: Inventory) -> Faults:
    kubelet, eviction = group.boot.kubelet, eviction_start(group)
    high = kubelet.gc_high
    if eviction is None or high.value is None or high.value >= 100 or _is_inverted(kubelet):
        return
    start = eviction.used_percent
    # The defaults may already be equal, so equality counts only if the author set the high
    # threshold.
    if high.value >= start if high.given else high.value > start and eviction.setting.given:
        culprit = high if high.given else eviction.setting
        message = (
            f"pods are evicted at {start:.3g}% full{_in_gib(group, start)}, but image garbage "
            f"collection starts only at {high.value}%{_in_gib(group, high.value)}"
        )
        why = "A burst of image pulls causes DiskPressure before any unused image is deleted."
        wanted = max(_latest_start(group), _HEADROOM_POINTS)
        fix = kubelet.speller.gc_thresholds(culprit.place, wanted, wanted - _HEADROOM_POINTS)
        headroom = f"{_HEADROOM_POINTS}% of headroom{_in_gib(group, _HEADROOM_POINTS)}"
        related = (
            ((eviction.setting.place, "eviction threshold"),) if eviction.setting.given else ()
        )
        yield Fault(culprit.place, message, why, f"set {fix}, for {headroom}", related=related)


@group_rule("eviction-defaults-dropped")
def eviction_defaults_dropped(group: NodeGroup, inventory: Inventory) -> Faults:
    kubelet = group.boot.kubelet
    place, listed = kubelet.eviction_replaced, kubelet.eviction_hard
    if place is None or not kubelet.eviction_known or not listed:
        return
    missing = {} if "memory.available" in listed else {"memory.available": "100Mi"}
    if not any(name.startswith(("nodefs.", "imagefs.", "containerfs.")) for name in listed):
        missing |= {"nodefs.available": "10%", "nodefs.inodesFree": "5%"}
    if missing:
        lost = " or ".join(
            dict.fromkeys("memory" if "memory" in name else "disk" for name in missing)
        )
        additions = ", ".join(
            kubelet.speller.hard_eviction(place, signal, threshold)
            for signal, threshold in missing.items()
        )
        kept = (
            f", which keeps 10% free{_in_gib(group, 10)}" if "nodefs.available" in missing else ""
        )
        message = (
            f"{place.name} replaces the default eviction signals, so no pod is evicted when the "
            f"node runs out of {lost}"
        )
        yield Fault(
            place,
            message,
            "A signal that is not listed has a threshold of zero.",
            f"add {additions}{kept}",
        )


@group_rule("eviction-soft-without-grace")
def eviction_soft_without_grace(group: NodeGroup, inventory: Inventory) -> Faults:
    kubelet = group.boot.kubelet
    for signal, setting in kubelet.eviction_soft.items():
        is_off = setting.unset or setting.value in ("0%", "100%")  # The kubelet skips these.
        if not is_off and kubelet.soft_grace is not None and signal not in kubelet.soft_grace:
            fix = kubelet.speller.grace_period(setting.place, signal, "1m30s")
            message = f"the soft eviction signal {signal} has no grace period"
            yield Fault(
                setting.place, message, "The kubelet refuses to start without one.", f"add {fix}"
            )
