"""Keys and values of a node group that eksctl's schema lacks, and keys that are out of place."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.data.schemas import schema
from eksnglint.model.dropped import (
    BesideTemplate,
    Dropped,
    NoScripts,
    Reason,
    RefusedKey,
)
from eksnglint.model.group import Image
from eksnglint.model.platform import OS
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.setting import Setting, State
from eksnglint.schema.validate import violations
from eksnglint.sources.eksctl.limits import SSH_KEYS
from eksnglint.sources.shared.validation import as_dropped, is_respelt_taint_effect
from eksnglint.values.cursor import Cursor

_SCRIPTS = ("preBootstrapCommands", "overrideBootstrapCommand")
_NOT_BESIDE_A_TEMPLATE = ("instanceType", "ami", "volumeSize", "instanceName", "instancePrefix",
    "maxPodsPerNode", "placement", "ssh.allow", "ssh.enableSsm", "ssh.sourceSecurityGroupIds",
    "securityGroups.attachIDs", "disablePodIMDS", "volumeEncrypted", "volumeName",
    "volumeKmsKeyID", *_SCRIPTS)  # fmt: skip


def refused_keys(node: Cursor, image: Image, is_managed: bool) -> Iterator[Dropped]:
    yield from _against_schema(node, is_managed)
    yield from _misplaced(node, image, is_managed)


def allows_ssh(ssh: Cursor) -> Setting[bool]:
    """Whether SSH is on. Setting a public key turns it on, unless `allow` is false."""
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


def _against_schema(node: Cursor, is_managed: bool) -> Iterator[Dropped]:
    own, other = (
        schema("eksctl", "ManagedNodeGroup" if managed else "NodeGroup")
        for managed in (is_managed, not is_managed)
    )
    assert own and other
    for violation in violations(node, own):
        dropped, name = as_dropped(violation, "eksctl"), violation.node.name
        if not isinstance(reason := dropped.reason, RefusedKey):
            yield from () if is_respelt_taint_effect(violation) else (dropped,)
            continue
        # eksctl's check for unknown keys ignores case, but its decoder does not.
        is_ignored = any(key != name and key.lower() == name.lower() for key in reason.meant)
        if is_ignored and not is_managed and violation.path[:1] == ("taints",):
            continue  # Taints have their own decoder, which ignores case.
        reason = reason._replace(is_ignored=is_ignored)
        if not violation.path and name in other.inner and not reason.advice.changes:
            reason = reason._replace(taken_by="nodeGroups" if is_managed else "managedNodeGroups")
        yield Dropped(dropped.setting, reason, suggests_user_data(name))
