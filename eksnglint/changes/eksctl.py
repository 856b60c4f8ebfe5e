"""The defaults of an eksctl group that depend on its other settings.

From eksctl-io/eksctl 99984adb6, pkg/apis/eksctl.io/v1alpha5: defaults.go and validation.go.
"""

from __future__ import annotations

from eksnglint.model.content import Content, Form, scalar

_BY_VOLUME_TYPE = {
    "gp3": {"volumeIOPS": "3000", "volumeThroughput": "125"},
    "io1": {"volumeIOPS": "100"},
    "io2": {"volumeIOPS": "100"},
}
_SSH_KEYS = ("publicKey", "publicKeyName", "publicKeyPath")
_OTHER_TYPE_SOURCES = (
    "instanceTypes",
    "instanceSelector",
    "instancesDistribution",
    "launchTemplate",
)


def with_defaults_settled(group: Content) -> Content:
    """Normalises defaults, so that two ways to write the same group compare equal."""
    if group.form is not Form.MAP:
        return group
    parts: dict[str, Content | None] = {**_volume(group).parts, **_sizes(group)}
    if (volumes := group.get("additionalVolumes")) and volumes.form is Form.LIST:
        parts["additionalVolumes"] = volumes.rebuilt(map(_volume, volumes.members()))
    if (ssh := group.get("ssh")) and ssh.form is Form.MAP:
        parts["ssh"] = _ssh(ssh)
    if group.text("instanceType") == "m5.large" and not any(map(group.get, _OTHER_TYPE_SOURCES)):
        parts["instanceType"] = None
    return group.rebuilt(parts)


def _without(settings: Content, defaults: dict[str, str]) -> Content:
    written_out = [key for key, default in defaults.items() if settings.text(key) == default]
    return settings.rebuilt({**settings.parts, **dict.fromkeys(written_out)})


def _volume(volume: Content) -> Content:
    if volume.form is not Form.MAP:
        return volume
    volume_type = volume.text("volumeType") if volume.get("volumeType") else "gp3"
    return _without(volume, _BY_VOLUME_TYPE.get(volume_type or "", {}))


def _ssh(ssh: Content) -> Content:
    """Removes eksctl's SSH defaults: a key turns SSH on, and SSH with no key uses id_rsa.pub."""
    if ssh.text("allow") == "true" and ssh.text("publicKeyPath") == "~/.ssh/id_rsa.pub":
        return _without(ssh, {"publicKeyPath": "~/.ssh/id_rsa.pub"})
    return _without(ssh, {"allow": "true" if any(map(ssh.get, _SSH_KEYS)) else "false"})


def _sizes(group: Content) -> dict[str, Content]:
    """Returns the three sizes, with missing ones derived from the others as eksctl does."""
    least = group.get("minSize") or group.get("desiredCapacity") or scalar(2)
    desired = group.get("desiredCapacity") or least
    most = group.get("maxSize") or (scalar(1) if desired.shown == "0" else desired)
    return {"minSize": least, "desiredCapacity": desired, "maxSize": most}
