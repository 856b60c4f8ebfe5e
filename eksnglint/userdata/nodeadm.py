"""nodeadm's `NodeConfig` documents."""

from __future__ import annotations

import re

from eksnglint.model.boot import Option, Taint, Unread, UserDataError
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE, LINE_WITH_LEADING_HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.userdata.node_config_checks import check_node_config
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map
from eksnglint.values.yaml_reader import YamlError, read_documents

# A template directive ending in `~}` leaves unknown lines joined to the start of the next line.
_LEADING_HOLE = rf"(?m)^{HOLE}++(?=.)"
_ENCODED = re.compile(r"\s*+[A-Za-z0-9+/]{40}[A-Za-z0-9+/\r\n]*+=*+\s*+")
_HEADER = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}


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
    configs = [
        Cursor(document, "NodeConfig", parent)
        for document in documents
        if document.data is not None
    ]
    is_whole = not re.search(LINE_WITH_LEADING_HOLE, text.chars)
    if is_whole and configs:
        _check_kind(configs[0], text, found)
    # Unknown text may hold a `---`, or a condition that keeps only one document.
    for config in configs[:1] if is_whole else configs:
        _read(config, found)
    for config in configs[1:] if is_whole else ():
        found.unread.append(Unread(_first_key(config), "later-document"))
        # The ignored document's kubelet settings show what the author wants, so treat them as
        # unknown. Otherwise rules would report the same mistake again, and `show` would present the
        # defaults as intended.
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
        remedy = "put a script in a separate MIME part of type text/x-shellscript"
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


def _note_cluster_details(config: Cursor, found: Collector) -> None:
    cluster, missing = config.get("spec", "cluster"), found.missing_cluster_details
    found.missing_cluster_details = [key for key in missing if cluster.get(key).unset]


def _read(config: Cursor, found: Collector) -> None:
    found.node_config = found.node_config or config.place
    spec = config.get("spec")
    _note_cluster_details(config, found)
    if config.names():
        check_node_config(config, found)
    if spec.get("cluster").names():
        found.node_config = spec.get("cluster").place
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
    """Reads fields of the kubelet's configuration file, from any source that accepts them."""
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
