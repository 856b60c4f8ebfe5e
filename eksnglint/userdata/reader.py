"""Reads user data as the node will, whatever its format."""

from __future__ import annotations

import re

from eksnglint.model.boot import Boot, Format, Kubelet, UserDataError
from eksnglint.model.group import UserData
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.values.cursor import Cursor

# Four times what EC2 takes. The library parsers need superlinear time on some longer texts.
_LONGEST = 65_536
# Matches from the first line, so that a script which writes a NodeConfig does not count as one.
_NODE_CONFIG = (
    rf"""\A(?:[\s{{{HOLE}]|---|#(?!!|cloud).*+)*+(?=["']?(?:apiVersion|kind|metadata|spec)["']?:)"""
    r"""(?s:.*?)(\bkind["']?:\s*+["']?NodeConfig\b)"""
)
_SIGNATURES: tuple[tuple[Format, str], ...] = (
    ("mime", r"(?i)\A\s*+(?:[\w-]++:.*+\n){0,5}?(?:MIME-Version|Content-Type):"),
    ("shell", r"\A\s*+(?:#!|--[a-z])"),
    ("powershell", r"(?i)<powershell>"),
    ("toml", r"""(?m)^[ \t]*+(?:\[++ *+["']?settings\b|settings\.)"""),
    ("unknown", rf"\A\s*+{HOLE}"),
    ("nodeconfig", _NODE_CONFIG),
    ("shell", r"(?m)^[ \t]*+(?:echo|export|set|yum|dnf|sudo|mkdir|/etc/eks/\S+) [^=]"),
)


def read(
    user_data: UserData,
    os: OS | None,
    group: Place,
    kubelet_config: Cursor | None = None,
    bottlerocket_settings: Cursor | None = None,
    config_replaces_eviction: bool = False,
    quotes_numbers: bool = False,
    config_comes_first: bool = False,
    maps_are_node_configs: bool = False,
) -> Boot:
    """Reads user data into the settings that the node boots with.

    `kubelet_config` and `bottlerocket_settings` are settings that a source takes as data, and are
    merged in last. With `config_comes_first`, the user data is merged over `kubelet_config`
    instead.

    `quotes_numbers` means that the launcher reads Bottlerocket's thresholds as strings, and
    `maps_are_node_configs` that it gives nodeadm any user data that is a YAML map.
    """
    found = Collector(user_data, group)
    text = user_data.text
    format = _sniff(text.chars)
    if config_comes_first:
        _read_config(kubelet_config, os, config_replaces_eviction, found)
    if len(text.chars) > _LONGEST:
        found.complete = False
        problem = f"the user data is {len(text.chars) // 1024} KB, and EC2 accepts at most 16 KB"
        found.syntax_errors.append(UserDataError(found.input_of(text), problem, confirmed=False))
    elif os is OS.BOTTLEROCKET or (format == "toml" and os not in ANY_AMAZON_LINUX):
        format = _read_toml(text, format, found)
    elif format == "mime":
        from eksnglint.userdata import archive

        for content_type, content in archive.parts(text, os, found):
            _read_part(content_type, content, os, found)
    elif format == "nodeconfig" or (maps_are_node_configs and _is_map(text, found)):
        _read_part("application/node.eks.aws", text, os, found)
    elif format in ("shell", "other", "unknown"):
        _read_part(None, text, os, found)
    elif format == "powershell":
        found.complete, found.may_join = False, "bootstrap" in text.chars.lower()
    if bottlerocket_settings and not bottlerocket_settings.unset:
        from eksnglint.userdata.bottlerocket import read_settings

        read_settings(bottlerocket_settings, frozenset(), found)
    if not config_comes_first:
        _read_config(kubelet_config, os, config_replaces_eviction, found)
    return _summary(
        format, found.kubelet.effective(os, found.complete, group, quotes_numbers), found
    )


def _read_config(
    config: Cursor | None, os: OS | None, replaces_eviction: bool, found: Collector
) -> None:
    if config and not config.unset:
        from eksnglint.userdata.nodeadm import read_kubelet_config

        # Karpenter passes these settings to no image outside the families that it knows.
        found.kubelet.has_unknowns |= os is None
        read_kubelet_config(config, found, replaces_eviction)


def _is_map(text: Text, found: Collector) -> bool:
    is_certain = HOLE not in text.chars or text.chars.startswith("#cloud-config")
    if ":" not in text.chars or not is_certain:
        return False
    from eksnglint.userdata.nodeadm import is_yaml_map

    return is_yaml_map(text, found)


def _sniff(chars: str) -> Format:
    if not chars.strip():
        return "none"
    return next((format for format, pattern in _SIGNATURES if re.search(pattern, chars)), "other")


def _read_toml(text: Text, format: Format, found: Collector) -> Format:
    from eksnglint.userdata.bottlerocket import read_document
    from eksnglint.userdata.toml_reader import TomlError, read_toml

    if format == "none":
        return format
    try:
        document = read_toml(text)
    except TomlError as error:
        found.complete = False
        if format not in ("toml", "other", "unknown"):
            return format
        cause = (
            f"[{error.reopens}] is already declared in the TOML that is generated before yours"
            if error.reopens
            else error
        )
        invalid = UserDataError(
            found.place(error.span, "TOML"),
            f"the rendered TOML is invalid: {cause}",
            reopens_table=bool(error.reopens),
        )
        found.syntax_errors.append(invalid)
        return "toml"
    found.complete = document.complete
    root = Cursor(document.value, "TOML", found.input_of(text))
    read_document(root, document.doubtful, found)
    return "toml"


def _read_part(content_type: str | None, content: Text, os: OS | None, found: Collector) -> None:
    is_node_config = re.match(_NODE_CONFIG, content.chars)
    if content_type == "application/node.eks.aws" or (content_type is None and is_node_config):
        from eksnglint.userdata.nodeadm import read_node_configs

        if os is OS.AL2:  # AL2 has no nodeadm, so the settings have no effect.
            line = content.locate(*is_node_config.span(1) if is_node_config else (0, 1))
            found.skipped_node_configs.append(found.place(line, "NodeConfig"))
        else:
            read_node_configs(content, found)
    elif is_node_config:
        line = content.locate(*is_node_config.span(1))
        found.skipped_node_configs.append(found.place(line, "NodeConfig"))
    else:
        from eksnglint.userdata.shell import read_script

        read_script(content, os, found)


def _summary(format: Format, kubelet: Kubelet, found: Collector) -> Boot:
    return Boot(
        format=format,
        complete=found.complete,
        kubelet=kubelet,
        instance_store=found.store,
        syntax_errors=tuple(found.syntax_errors),
        skipped_node_configs=tuple(found.skipped_node_configs),
        dropped=tuple(found.dropped),
        kubernetes_settings=found.kubernetes_settings,
        node_config=found.node_config,
        unread=tuple(found.unread),
        node_config_fields=found.node_config_fields,
        missing_cluster_details=tuple(found.missing_cluster_details),
        bootstrap_call=found.bootstrap_call,
        may_join=found.may_join,
        max_pods_export=found.max_pods_export,
        al2_uses=tuple(found.al2_uses),
    )
