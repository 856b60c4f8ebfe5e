"""The settings that are parsed from a group's user data, which `diff` names in place of it."""

from __future__ import annotations

from typing import Any

from eksnglint.changes.contents import Contents
from eksnglint.model.boot import Boot
from eksnglint.model.content import NOTHING, Content, record
from eksnglint.model.setting import Place, Setting
from eksnglint.values.convert import from_plain


def parsed_settings(boot: Boot | None, contents: Contents) -> Content:
    if boot is None or boot.format == "none":
        return NOTHING

    def written(name: str, value: object, place: Place) -> Content | None:
        content = contents.of(from_plain(value), name) if place.written.sites else None
        return content and content._replace(origins=(contents.origin(place.span),))

    kubelet = boot.kubelet
    settings: dict[str, Setting[Any]] = {
        "max pods": kubelet.max_pods,
        "image GC high threshold": kubelet.gc_high,
        "image GC low threshold": kubelet.gc_low,
        **{f"hard eviction {signal}": limit for signal, limit in kubelet.eviction_hard.items()},
        **{f"soft eviction {signal}": limit for signal, limit in kubelet.eviction_soft.items()},
        **{f"taint {taint.key}": taint.effect for taint in kubelet.taints if taint.key},
    }
    parts = {
        name: written(name, setting.value, setting.place)
        for name, setting in settings.items()
        if setting.given
    }
    for label in kubelet.labels:
        parts[f"label {label.key}"] = written(label.key, label.value, label.place)
    return record(parts)
