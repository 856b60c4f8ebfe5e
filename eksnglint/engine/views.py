"""Makes the view of a group: its facts as plain data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.engine.facts import facts_of
from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.view import (
    DeviceView,
    GroupView,
    Origin,
    Range,
    TaintView,
    Threshold,
    VolumeView,
)
from eksnglint.resources.inventory import Inventory

_THRESHOLDS = ("image_gc_high", "image_gc_low", "eviction")
# These name the group, or repeat what other fields say.
_WITHOUT_ORIGIN = ("address", "key", "kind", "source", "root", "environment", "path", "line",
    "block_devices", "data_volume", "max_pods_range", "kubernetes_minor")  # fmt: skip


def view_of(group: NodeGroup, inventory: Inventory, environment: str) -> GroupView:
    facts = facts_of(group, inventory, environment)
    fields: dict[str, Any] = facts.plain()
    data_volume = facts.member("data_volume")
    fields |= {name: fields[name] and Threshold(**fields[name]) for name in _THRESHOLDS}
    fields |= {
        "os": group.os,
        # These two say what is sent, without what a template or EKS fills in.
        "instance_types": group.instances.types.value,
        "capacity_type": group.instances.capacity_type.value,
        "max_pods_range": fields["max_pods_range"] and Range(**fields["max_pods_range"]),
        "taints": tuple(TaintView(**one) for one in fields["taints"]),
        "block_devices": tuple(DeviceView(**one) for one in fields["block_devices"]),
        "volumes": tuple(map(_volume, facts.member("volumes").members)),
        "data_volume": data_volume.value and _volume(data_volume),
    }
    origins = (
        origin
        for name, fact in facts.value.items()
        if name not in _WITHOUT_ORIGIN
        for origin in _origins(name, fact)
    )
    return GroupView(**fields, unknown=_unknown(group, facts), origins=tuple(origins))


def _volume(fact: Fact) -> VolumeView:
    unknown = tuple(name for name, member in fact.value.items() if member.unknown)
    return VolumeView(**fact.plain(), unknown=unknown)


def _unknown(group: NodeGroup, facts: Fact) -> tuple[str, ...]:
    unknown = {name: bool(fact.unknown_parts) for name, fact in facts.value.items()}
    unknown |= {name: facts.member(name).unknown for name in (*_THRESHOLDS, "data_volume")}
    unknown |= {
        "instance_types": group.instances.types.unknown,
        "capacity_type": group.instances.capacity_type.unknown,
        "user_data": unknown["user_data"] and facts.member("user_data").value is None,
        # Each volume lists its other unknown parts itself.
        "volumes": not group.data_volume
        or any(
            volume.member(part).unknown
            for volume in facts.member("volumes").members
            for part in ("size_gib", "encrypted")
        ),
    }
    parts = facts.member("data_volume").value or {}
    unknown |= {f"data_volume.{name}": part.unknown for name, part in parts.items()}
    return tuple(name for name, is_unknown in unknown.items() if is_unknown)


def _origins(name: str, fact: Fact) -> Iterator[Origin]:
    if name == "volumes":
        for volume in fact.members:
            role, device = volume.member("role").value, volume.member("device").value
            prefix = "data_volume" if role == "data" else f"volumes[{device}]"
            for part, member in volume.value.items():
                if part != "role" and (part != "device" or role == "data"):
                    yield _origin(f"{prefix}.{part}", member)
    elif name == "labels":
        yield from (_origin(f"{name}.{key}", member) for key, member in fact.value.items())
    elif name == "taints":
        yield from (_origin(name, member) for member in fact.members)
    else:
        yield _origin(name, fact)
        return
    if fact.unknown or not fact.value:
        yield _origin(name, fact._replace(value=None))


def _origin(name: str, fact: Fact) -> Origin:
    is_written = fact.place is not None and (fact.is_typed or (fact.unknown and fact.place.sites))
    span = fact.place.span if fact.place and is_written else None
    path, line = (span.path, span.line) if span else (None, None)
    return Origin(name, fact.plain(), fact.unknown, path, line, fact.note or None)
