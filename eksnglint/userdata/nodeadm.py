"""nodeadm's `NodeConfig` documents."""

from __future__ import annotations

import re
from typing import Any

from eksnglint.model.boot import Option, Taint, Unread, UserDataError
from eksnglint.model.setting import Place
from eksnglint.model.spelling import near_miss
from eksnglint.model.text import HOLE, LINE_WITH_LEADING_HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.values.convert import kind_of
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq
from eksnglint.values.yaml_reader import YamlError, read_documents

# What a template directive ending in `~}` leaves: unknown lines, run into the next one.
_LEADING_HOLE = rf"(?m)^{HOLE}++(?=.)"
_ENCODED = re.compile(r"\s*+[A-Za-z0-9+/]{40}[A-Za-z0-9+/\r\n]*+=*+\s*+")
# From awslabs/amazon-eks-ami 81fec2e8 (2026-07-23), nodeadm/api/v1alpha1. None takes anything.
_HEADER = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
_SPEC: dict[str, Any] = {
    "cluster": dict.fromkeys(
        ("name", "apiServerEndpoint", "certificateAuthority", "cidr", "id"), Text
    )
    | {"enableOutpost": bool},
    "containerd": {"config": Text, "baseRuntimeSpec": Map},
    "instance": {
        "localStorage": {"strategy": Text, "mountPath": Text, "disabledMounts": [Text]},
        "environment": Map,
        "network": {"nameservers": [Text], "domains": [Text]},
    },
    "kubelet": {"config": Map, "flags": [Text], "maxPodsExpression": Text},
    "featureGates": Map,
}
_MODEL = {"apiVersion": None, "kind": None, "metadata": None, "spec": _SPEC}
_HOMES = {name: f"spec.{name}" for name in _SPEC} | {
    "localStorage": "spec.instance.localStorage",
    "flags": "spec.kubelet.flags",
    "extraArgs": "spec.kubelet.flags",
    "config": "spec.kubelet.config or spec.containerd.config",
}
_KUBELET_FIELDS = ("maxPods", "clusterDNS", "registerWithTaints", "kubeReserved", "systemReserved",
    "evictionHard", "evictionSoft", "evictionSoftGracePeriod", "imageGCHighThresholdPercent",
    "imageGCLowThresholdPercent", "featureGates")  # fmt: skip
_SHAPES = {Map: "a map", Seq: "a list", Text: "a string", bool: "true or false"}


def read_node_configs(text: Text, found: Collector) -> None:
    if _ENCODED.fullmatch(text.chars):  # nodeadm decodes it, and unzips it too.
        found.complete = False
        return
    text = text.substitute(_LEADING_HOLE, f"{HOLE}\n")
    if re.search(LINE_WITH_LEADING_HOLE, text.chars):
        found.complete = False
    parent = found.input_of(text)
    try:
        documents = read_documents(text, parent.span)
    except YamlError as error:
        found.complete = False
        if not error.near_hole:
            place = found.place(error.span, "NodeConfig")
            found.syntax_errors.append(UserDataError(place, f"the NodeConfig is {error}"))
        return
    configs = [Cursor(one, "NodeConfig", parent) for one in documents if one.data is not None]
    is_whole = not re.search(LINE_WITH_LEADING_HOLE, text.chars)
    if is_whole and configs:
        _check_kind(configs[0], text, found)
    # A hole may hold a separator, or the condition that leaves one document.
    for config in configs[:1] if is_whole else configs:
        _read(config, found)
    for config in configs[1:] if is_whole else ():
        found.unread.append(Unread(_first_key(config), "later-document"))
        # Until it is merged, a default says nothing of what the author wants: rules would report
        # the same mistake again, and `show` would pass off the stock values as intended.
        found.kubelet.has_unknowns |= not config.get("spec", "kubelet").absent
        _note_cluster_details(config, found)


def _first_key(config: Cursor) -> Place:
    return config.get(config.names()[0]).place.at_key() if config.names() else config.place


def _check_kind(config: Cursor, text: Text, found: Collector) -> None:
    if config.partial:
        return
    remedy = "start it with " + " and ".join(f"{key}: {value}" for key, value in _HEADER.items())
    if not isinstance(config.data, Map):
        problem = "this is read as a NodeConfig, but is not a YAML map"
        remedy = "give a script a part of its own, of type text/x-shellscript"
        found.syntax_errors.append(UserDataError(found.input_of(text), problem, remedy=remedy))
        return
    for key, wanted in _HEADER.items():
        written = config.get(key)
        if written.unset or written.string().value not in (wanted, None):
            problem = f"this is read as a NodeConfig, but its {key} is not {wanted}"
            if config.get("spec").absent and config.get("kind").absent:
                remedy = "put it in a MIME archive, as a part of its own content type"
            place = _first_key(config) if written.absent else written.place
            found.syntax_errors.append(UserDataError(place, problem, remedy=remedy))
            return


def _check_fields(node: Cursor, model: Any, found: Collector) -> None:
    """Go's decoder fails on a value of another type, and passes over a key that it lacks."""
    if node.value is None or node.data is None or node.unknown or model is None:
        return
    shape = Map if isinstance(model, dict) else Seq if isinstance(model, list) else model
    if not isinstance(node.data, shape):
        if shape is not Text or isinstance(node.data, Map | Seq):
            name = (
                f"each of {node.place.parent.name}"
                if node.name.isdecimal() and node.place.parent
                else node.name
            )
            message = f"the NodeConfig needs {_SHAPES[shape]} for {name}, not {kind_of(node.value)}"
            found.syntax_errors.append(UserDataError(node.place, message))
    elif isinstance(model, list):
        for item in node.children():
            _check_fields(item, model[0], found)
    elif isinstance(model, dict):
        for child in map(node.get, node.names()):
            if child.name in model:
                _check_fields(child, model[child.name], found)
            elif HOLE not in child.name and (meant := _meant(child.name, model)):
                found.unread.append(Unread(child.place.at_key(), "unknown-key", meant))


def _meant(name: str, model: dict[str, Any]) -> str | None:
    """None for a key that is near nothing, which a newer nodeadm may know."""
    if model is _SPEC["kubelet"] and name in _KUBELET_FIELDS:
        return f"spec.kubelet.config.{name}"
    return near_miss(name, model) or _HOMES.get(name)


def _note_cluster_details(config: Cursor, found: Collector) -> None:
    cluster, missing = config.get("spec", "cluster"), found.missing_cluster_details
    found.missing_cluster_details = [key for key in missing if cluster.get(key).unset]


def _read(config: Cursor, found: Collector) -> None:
    found.node_config = found.node_config or config.place
    spec = config.get("spec")
    _note_cluster_details(config, found)
    if config.names():
        _check_fields(config, _MODEL, found)
    if spec.get("cluster").names():
        found.node_config = spec.get("cluster").place
    authority = spec.get("cluster", "certificateAuthority")
    if authority.text().chars.lstrip().startswith("-----BEGIN"):
        problem = "the NodeConfig needs certificateAuthority in base64, not as PEM text"
        remedy = "pass the cluster's certificate data as EKS gives it, without decoding it"
        found.syntax_errors.append(UserDataError(authority.place, problem, remedy=remedy))
    kubelet, flags = spec.get("kubelet", "config"), spec.get("kubelet", "flags")
    found.node_config_fields |= {name: kubelet.get(name).anything() for name in kubelet.names()}
    read_kubelet_config(kubelet, found, replaces_eviction=False)
    found.kubelet.has_unknowns |= flags.partial
    for flag in flags.children():
        found.kubelet.add_flags(flag.text(), found.place)
    storage = spec.get("instance", "localStorage")
    if not (strategy := storage.get("strategy")).unset:
        is_raid = strategy.text().chars.upper() in ("RAID0", "RAID10")  # nodeadm takes any case.
        disabled = storage.get("disabledMounts").strings()
        holds_images = not disabled.unknown and "Containerd" not in (disabled.value or ())
        built_in = strategy.place if is_raid else None
        found.store = found.store._replace(
            built_in=built_in, holds_images=holds_images, mentioned=True
        )


def read_kubelet_config(config: Cursor, found: Collector, replaces_eviction: bool) -> None:
    """Fields of the kubelet's own configuration file, wherever a source takes them."""
    found.kubelet.add_config(config.get, "kubelet-config", replaces_eviction)
    found.kubelet.options += [
        Option(name, False, config.get(name).place) for name in config.names()
    ]
    for taint in config.get("registerWithTaints").children():
        found.kubelet.taints.append(
            Taint(
                taint.get("key").string().value,
                taint.get("effect").string(),
                value=taint.get("value").string(),
            )
        )


def is_yaml_map(text: Text, found: Collector) -> bool:
    try:
        documents = read_documents(text, found.input_of(text).span)
    except YamlError:
        return False
    return bool(documents) and isinstance(documents[0].data, Map)
