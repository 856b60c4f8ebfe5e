"""Validates Bottlerocket settings against its model, and reads the kubelet's from them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from eksnglint.data.bottlerocket import fixed_keys, settings_model
from eksnglint.data.kubelet import control_plane_advice
from eksnglint.model.boot import InstanceStore, Label, Option
from eksnglint.model.dropped import Dropped, MistypedSetting, UnknownSetting
from eksnglint.model.secrets import redact
from eksnglint.model.spelling import near_miss
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq

Path = tuple[str, ...]

KEY_OF_KUBELET_FIELD = {
    "imageGCHighThresholdPercent": "image-gc-high-threshold-percent",
    "imageGCLowThresholdPercent": "image-gc-low-threshold-percent",
    "maxPods": "max-pods",
    "evictionHard": "eviction-hard",
    "evictionSoft": "eviction-soft",
    "evictionSoftGracePeriod": "eviction-soft-grace-period",
    "mergeDefaultEvictionSettings": "merge-default-eviction-settings",
}
# Kubelet names that differ too much from Bottlerocket's to be detected as typos.
_ALIASES = {
    "image-gc-high-threshold": "image-gc-high-threshold-percent",
    "image-gc-low-threshold": "image-gc-low-threshold-percent",
    "clusterDNS": "cluster-dns-ip",
    "cluster-dns": "cluster-dns-ip",
    "labels": "node-labels",
    "taints": "node-taints",
    "register-with-taints": "node-taints",
    "cpuCFSQuota": "cpu-cfs-quota-enforced",
    "registryPullQPS": "registry-qps",
    "eventRecordQPS": "event-qps",
}
_KINDS = {
    bool: "boolean",
    int: "integer",
    float: "float",
    Text: "string",
    Seq: "array",
    Map: "table",
}


def read_document(document: Cursor, doubtful: frozenset[Path], found: Collector) -> None:
    strays = []
    for name in document.names():
        if name != "settings":
            node = document.get(name)
            meant = near_miss(name, ["settings"])
            home = meant or next(_homes(name, settings_model(), ("settings",)), None)
            unknown = UnknownSetting(name, home or "settings", meant)
            strays.append((node, unknown))
    found.dropped += _one_for_each_header(strays)
    read_settings(document.get("settings"), doubtful, found)


def _one_for_each_header(strays: list[tuple[Cursor, UnknownSetting]]) -> Iterator[Dropped]:
    """Merges the misplaced settings that all lack the same table header into one report."""
    by_header: dict[object, list[tuple[Cursor, UnknownSetting]]] = {}
    for node, unknown in strays:
        header = "" if unknown.respelt else (unknown.nearest or "").rpartition(".")[0]
        by_header.setdefault(header or node, []).append((node, unknown))
    for (node, unknown), *others in by_header.values():
        companions = tuple(other.name for other, _ in others)
        yield Dropped(node.anything(), unknown._replace(companions=companions))


def read_settings(settings: Cursor, doubtful: frozenset[Path], found: Collector) -> None:
    _validate(settings, settings_model(), ("settings",), doubtful, found)
    kubernetes = settings.get("kubernetes")
    found.kubernetes_settings = {key: kubernetes.get(key).anything() for key in kubernetes.names()}
    joining = (kubernetes.get("api-server"), kubernetes.get("standalone-mode"))
    found.may_join = any(
        not node.absent for node in (*joining, settings.get("bootstrap-containers"))
    )
    found.kubelet.add_config(
        lambda name: kubernetes.get(KEY_OF_KUBELET_FIELD[name]), "bottlerocket", True
    )
    for label in kubernetes.get("node-labels").children():
        found.kubelet.labels.append(Label(label.name, label.string().value, label.place))
    for taint in kubernetes.get("node-taints").children():
        for entry in taint.children() or [taint]:
            found.kubelet.add_taints(entry.text(), taint.name, found.place)
    _read_instance_store(settings, found)


def _read_instance_store(settings: Cursor, found: Collector) -> None:
    disk_command = None
    for command in settings.get("bootstrap-commands").children():
        commands, mode = command.get("commands"), command.get("mode").string().value
        arguments = (word.text().chars for line in commands.children() for word in line.children())
        if mode in ("always", "once") and "ephemeral-storage" in arguments:
            disk_command = commands.place
        words = str(to_plain(commands.value)) if commands.value else ""
        if "ephemeral-storage" in words and mode != "off":
            binds_all = "bind" in words and "--dirs" not in words
            moves_pods = binds_all or "/var/lib/kubelet" in words
            holds_images = binds_all or "/var/lib/containerd" in words
            place = commands.place if moves_pods else found.store.built_in
            found.store = InstanceStore(place, None, holds_images or found.store.holds_images, True)
        elif HOLE in words:
            found.store = found.store._replace(mentioned=True)
    found.store = found.store._replace(disk_command=disk_command)
    # Before bootstrap commands existed, a bootstrap container set up the disks.
    if not settings.get("bootstrap-containers").absent:
        found.store = found.store._replace(mentioned=True)


def _as_written(scalar: Cursor) -> str:
    """Returns a scalar as it was typed, since parsing would change `1.30` or `007`."""
    typed = scalar.place.sites[0].value.text if scalar.place.sites else ""
    return typed if re.fullmatch(r"[-+]?\d[\w.+-]*", typed) else scalar.text().chars


def _validate(
    node: Cursor, model: Any, path: Path, doubtful: frozenset[Path], found: Collector
) -> None:
    kind = _KINDS.get(type(node.data))
    if kind is None:
        return
    accepted = ["table"] if isinstance(model, dict) else model.split("|")
    if kind not in accepted and "any" not in accepted and path not in doubtful:
        is_scalar = kind in ("boolean", "integer", "float") and "string" in accepted
        quoted = _as_written(node) if is_scalar else None
        if (line := f'{path[-1]} = "{quoted}"') != redact(line):
            # Offer no fix: the value alone in an edit would not be redacted as a secret.
            quoted = None
        mistyped = MistypedSetting(".".join(path), " or ".join(accepted), kind, quoted)
        found.dropped.append(Dropped(node.anything(), mistyped))
    strays, choices = [], fixed_keys(".".join(path[1:]))
    for name in node.names() if isinstance(model, dict) else []:
        child, inner = node.get(name), (*path, name)
        # A table here comes from an unquoted key with dots, which is reported as a wrong type.
        if choices and name not in choices and HOLE not in name and not child.names():
            respelt = near_miss(name, choices)
            unknown = UnknownSetting(".".join(inner), respelt, respelt, choices=choices)
            is_sure = respelt or inner not in doubtful
            strays += [(child, _unknown_choice(unknown))] if is_sure else []
        elif name in model or "*" in model:
            _validate(child, model.get(name, model.get("*")), inner, doubtful, found)
        elif control_plane_advice(name):
            found.kubelet.options.append(Option(name, False, child.place))
        elif (unknown := _unknown(model, inner)).respelt or inner not in doubtful:
            strays.append((child, unknown))
    found.dropped += _one_for_each_header(strays)


def _unknown_choice(unknown: UnknownSetting) -> UnknownSetting:
    """Points an invalid key to settings.kubernetes if it is a valid setting there."""
    name = unknown.path.rpartition(".")[2]
    if unknown.respelt or name not in settings_model()["kubernetes"]:
        return unknown
    return unknown._replace(nearest=f"settings.kubernetes.{name}", choices=())


def _unknown(model: dict[str, Any], path: Path) -> UnknownSetting:
    name = path[-1]
    alias = _ALIASES.get(name)
    respelt = alias if alias in model else near_miss(name, model)
    homes = list(_homes(name, settings_model(), ("settings",)))
    elsewhere = homes[0] if len(homes) == 1 else None
    nearest = ".".join((*path[:-1], respelt)) if respelt else elsewhere
    return UnknownSetting(".".join(path), nearest, respelt)


def _homes(name: str, model: dict[str, Any], path: Path) -> Iterator[str]:
    """The tables in which a key of this name is a setting."""
    for key, inner in model.items():
        if key == name:
            yield ".".join((*path, key))
        elif isinstance(inner, dict) and key != "*":
            yield from _homes(name, inner, (*path, key))
