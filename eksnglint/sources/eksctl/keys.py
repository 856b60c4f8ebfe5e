"""Keys of an eksctl node group that eksctl refuses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.data.eksctl import group_keys
from eksnglint.model.change import RenameKey
from eksnglint.model.dropped import (
    BesideTemplate,
    Dropped,
    NoScripts,
    Reason,
    RefusedKey,
    Replacement,
)
from eksnglint.model.group import Image
from eksnglint.model.platform import OS
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.setting import Setting, State
from eksnglint.model.spelling import near_miss
from eksnglint.sources.eksctl.limits import SSH_KEYS
from eksnglint.values.cursor import Cursor

_SCRIPTS = ("preBootstrapCommands", "overrideBootstrapCommand")
_NOT_BESIDE_A_TEMPLATE = ("instanceType", "ami", "volumeSize", "instanceName", "instancePrefix",
    "maxPodsPerNode", "placement", "ssh.allow", "ssh.enableSSM", "ssh.sourceSecurityGroupIds",
    "securityGroups.attachIDs", "disablePodIMDS", "volumeEncrypted", "volumeName",
    "volumeKmsKeyID", *_SCRIPTS)  # fmt: skip


def refused_keys(node: Cursor, image: Image, is_managed: bool) -> Iterator[Dropped]:
    yield from _unknown_keys(node, group_keys(is_managed), group_keys(not is_managed))
    yield from _misplaced(node, image, is_managed)


def allows_ssh(ssh: Cursor) -> Setting[bool]:
    """A key turns SSH on, unless allow is false."""
    allow = ssh.get("allow").boolean()
    keys = [key for key in map(ssh.get, SSH_KEYS) if key.string().surely_asked]
    return Setting(True, State.GIVEN, keys[0].place.at_key()) if allow.unset and keys else allow


def _misplaced(node: Cursor, image: Image, is_managed: bool) -> Iterator[Dropped]:
    reason: Reason
    if is_managed and node.get("launchTemplate").names():
        reason, keys = BesideTemplate("launchTemplate"), [*_NOT_BESIDE_A_TEMPLATE]
        if node.get("ssh", "allow").unset and (implied := allows_ssh(node.get("ssh"))).value:
            yield Dropped(implied, reason)
        if (imds := node.get("disableIMDSv1").boolean()).value is False:
            yield Dropped(imds, reason)
    elif image.os is OS.BOTTLEROCKET:
        reason, keys = NoScripts(image.os, "bottlerocket.settings"), [*_SCRIPTS]
    else:
        return
    for setting in (node.get(*key.split(".")).anything() for key in keys):
        if setting.asked and setting.value not in (False, 0):
            yield Dropped(setting, reason)


def _unknown_keys(node: Cursor, known: Any, other_list: dict[str, Any]) -> Iterator[Dropped]:
    if isinstance(known, list):
        for item in node.children():
            yield from _unknown_keys(item, known[0], {})
    if not isinstance(known, dict):
        return
    # Go's decoder matches keys in any case.
    by_lower = {key.lower(): inner for key, inner in known.items()}
    for child in map(node.get, node.names()):
        if child.name.lower() in by_lower:
            yield from _unknown_keys(child, by_lower[child.name.lower()], {})
            continue
        setting = child.anything()._replace(place=child.place.at_key())
        reason = RefusedKey()
        if child.name in other_list:
            reason = RefusedKey(
                taken_by="nodeGroups" if "launchTemplate" in known else "managedNodeGroups"
            )
        elif meant := near_miss(child.name, known):
            change = RenameKey(child.place, meant) if node.get(meant).absent else None
            reason = RefusedKey(Replacement(meant, change=change, replaces_nodes=False))
        yield Dropped(setting, reason, suggests_user_data(child.name))
