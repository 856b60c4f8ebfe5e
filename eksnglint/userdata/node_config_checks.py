"""What nodeadm refuses or ignores in a NodeConfig.

The rules beside the schema are from awslabs/amazon-eks-ami 81fec2e8, nodeadm/internal.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.data.schemas import schema
from eksnglint.model.boot import Unread, UserDataError
from eksnglint.model.change import Advice
from eksnglint.model.text import HOLE, Text
from eksnglint.schema.scalars import is_placeholder
from eksnglint.schema.validate import violations
from eksnglint.userdata.collector import Collector
from eksnglint.userdata.toml_reader import TomlError, read_toml
from eksnglint.values.cursor import Cursor

_BASE64 = r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
# What people carry over from bootstrap.sh and kubeadm.
_FLAG_NAMES = ("extraArgs", "kubeletExtraArgs")


def check_node_config(config: Cursor, found: Collector) -> None:
    """Checks a NodeConfig as Go decodes it: a wrong type fails, and an unknown key is ignored."""
    fields = schema("nodeadm", "NodeConfig")
    assert fields
    for violation in violations(config, fields):
        place, advice = violation.node.place, violation.advice
        if violation.problem == "unknown-key":
            is_flags = violation.node.name in _FLAG_NAMES
            advice = Advice("use spec.kubelet.flags") if is_flags else advice
            # Other rules know the kubelet's retired fields, and those of other components.
            if violation.is_sure or violation.path != ("spec", "kubelet", "config"):
                is_sure = violation.is_sure or is_flags
                found.unread.append(Unread(place.at_key(), "unknown-key", advice, is_sure))
        elif "disabledMounts" in violation.path[-2:-1] and isinstance(violation.node.data, Text):
            found.unread.append(Unread(place, "unknown-mount", advice))
        else:
            message = f"in the NodeConfig, {violation.subject} {violation.demand}"
            found.syntax_errors.append(UserDataError(place, message, remedy=advice.text))
    found.syntax_errors += _cluster(config.get("spec", "cluster"))
    found.syntax_errors += _containerd(config.get("spec", "containerd", "config"), found)


def _literal(node: Cursor) -> str:
    """Returns the string, or "" if it is not a string or has unknowns or placeholders."""
    text = node.data.chars if isinstance(node.data, Text) else ""
    return "" if HOLE in text or is_placeholder(text) else text


def _cluster(cluster: Cursor) -> Iterator[UserDataError]:
    authority, cidr = cluster.get("certificateAuthority"), cluster.get("cidr")
    is_pem = authority.text().chars.lstrip().startswith("-----BEGIN")
    if is_pem or not re.fullmatch(_BASE64, re.sub(r"[\r\n]", "", _literal(authority))):
        problem = "the NodeConfig needs certificateAuthority in base64"
        remedy = "pass the cluster's certificate data as EKS gives it, without decoding it"
        yield UserDataError(authority.place, problem + ", not as PEM text" * is_pem, remedy=remedy)
    if _literal(cidr) and not _is_cidr(_literal(cidr)):
        remedy = "give the cluster's service range, such as 172.20.0.0/16"
        yield UserDataError(cidr.place, "in the NodeConfig, cidr is not a CIDR", remedy=remedy)
    outpost = cluster.get("enableOutpost")
    # Without a name, the cluster's details are in another NodeConfig.
    if outpost.data is True and cluster.get("id").unset and not cluster.get("name").unset:
        problem = "in the NodeConfig, enableOutpost needs the cluster's id"
        yield UserDataError(outpost.place, problem, remedy="add id")


def _is_cidr(text: str) -> bool:
    from ipaddress import ip_network

    try:
        ip_network(text, strict=False)
    except ValueError:
        return False
    return "/" in text


def _containerd(config: Cursor, found: Collector) -> Iterator[UserDataError]:
    if not isinstance(config.data, Text):
        return
    try:
        read_toml(config.data)
    except TomlError as error:
        place = found.place(error.span, "config") if error.span else config.place
        yield UserDataError(place, f"the NodeConfig's containerd config is not valid TOML: {error}")
