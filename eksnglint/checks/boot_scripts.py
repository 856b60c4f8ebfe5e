"""Steps of a script that need what the node's image does not have."""

from __future__ import annotations

from eksnglint.checks.images import pinned_release, release_date
from eksnglint.checks.registry import Fault, Faults, group_rule
from eksnglint.checks.user_data import wrong_format
from eksnglint.data import kubernetes
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.quantity import dotted
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory

# What only AL2 has, and what does its job on AL2023.
_AL2_ONLY = {
    "extras": ("amazon-linux-extras", "install packages with dnf"),
    "bootstrap": (
        "/etc/eks/bootstrap.sh",
        "put kubelet flags under spec.kubelet.flags in a NodeConfig, and the pod limit in "
        "spec.kubelet.config.maxPods",
    ),
    "kubelet-config": (
        "kubelet-config.json",
        "put kubelet settings, such as imageGCHighThresholdPercent, under spec.kubelet.config in "
        "a NodeConfig",
    ),
}
_IN_A_NODE_CLASS = (
    "put kubelet settings, such as maxPods, in spec.kubelet of the EC2NodeClass, and any that it "
    "does not support under spec.kubelet.config in a NodeConfig"
)


def _runs_on_stock_al2023(group: NodeGroup) -> bool:
    is_stock = group.image.custom is False or group.image.is_stock
    is_run = not wrong_format(group) or group.boot.bootstrap_call is not None
    return group.os is OS.AL2023 and is_stock and is_run


@group_rule("user-data-for-other-os")
def user_data_for_other_os(group: NodeGroup, inventory: Inventory) -> Faults:
    boot = group.boot
    if not _runs_on_stock_al2023(group):
        return
    # A call of bootstrap.sh is more serious, and another rule reports it.
    seen = [
        use
        for use in boot.al2_uses
        if use.what in _AL2_ONLY and not (use.what == "bootstrap" and boot.bootstrap_call)
    ]
    if seen:
        uses = {use.what: use.place for use in reversed(seen)}
        first, *others = ordered = list(dict.fromkeys(use.what for use in seen))
        names = " and ".join(_AL2_ONLY[what][0] for what in ordered)
        remedies = [_AL2_ONLY[what][1] for what in ordered]
        if group.kind == "karpenter":  # Karpenter's NodeConfig comes last, and sets the pod limit.
            remedies = [
                remedy if what == "extras" else _IN_A_NODE_CLASS
                for what, remedy in zip(ordered, remedies, strict=True)
            ]
        yield Fault(
            uses[first],
            f"the node runs AL2023, but its script relies on AL2's {names}",
            "That command fails or changes nothing. With `set -e`, a failure also stops the rest "
            "of the script.",
            "; ".join(dict.fromkeys(remedies)),
            related=tuple((uses[what], _AL2_ONLY[what][0]) for what in others),
        )


def _step(group: NodeGroup, what: str) -> Place | None:
    places = (use.place for use in group.boot.al2_uses if use.what == what)
    return next(places, None) if _runs_on_stock_al2023(group) else None


def _has_release(group: NodeGroup, first: str | None) -> bool:
    """Whether new nodes get this release of AL2023 or a later one."""
    pinned, version = pinned_release(group), group.kubelet_version
    oldest = release_date(pinned) or (version and kubernetes.first_image(OS.AL2023, version))
    return first is not None and (pinned.unset or (oldest or "") >= first)


@group_rule("user-data-for-other-os")
def containerd_1_table(group: NodeGroup, inventory: Inventory) -> Faults:
    place, version = _step(group, "containerd-1"), group.kubelet_version
    if place and version and _has_release(group, kubernetes.first_image_with_containerd_2(version)):
        yield Fault(
            place,
            "the script appends containerd 1 configuration, but AL2023 for Kubernetes "
            f"{dotted(version)} runs containerd 2",
            "nodeadm writes version 3 of config.toml, in which this table has no effect.",
            "put it in a NodeConfig's spec.containerd.config, which nodeadm migrates, or move it "
            "under io.containerd.cri.v1.images or io.containerd.cri.v1.runtime",
        )


@group_rule("user-data-for-other-os")
def cgroup_v1(group: NodeGroup, inventory: Inventory) -> Faults:
    place, version = _step(group, "cgroup-v1"), group.kubelet_version
    if not (place and version and kubernetes.has_reached(version, "cgroup_v1_refused")):
        return
    kubelet = group.boot.kubelet
    is_decided = any(option.name in ("failCgroupV1", "fail-cgroupv1") for option in kubelet.options)
    if group.boot.complete and not is_decided:
        yield Fault(
            place,
            f"the script turns on cgroup v1, on which kubelet {dotted(version)} refuses to start",
            "The node drops out of the cluster, or never joins, once it boots with this argument.",
            "remove the argument, or set failCgroupV1: false under spec.kubelet.config",
        )


@group_rule("user-data-for-other-os")
def pause_image_lost(group: NodeGroup, inventory: Inventory) -> Faults:
    place = _step(group, "empty-image-store")
    if not place or not _has_release(group, kubernetes.first_image_with_local_pause()):
        return
    # A NodeConfig may name another sandbox image, or have nodeadm import this one again.
    text = group.template.user_data.text.chars
    if group.boot.complete and "sandbox" not in text and "FastImagePull" not in text:
        yield Fault(
            place,
            "the script empties /var/lib/containerd, where AL2023 ships its pause image",
            "That image, localhost/kubernetes/pause, is in no registry, so no pod can start.",
            "copy the folder's contents to the new volume first, or run "
            "`ctr -n k8s.io images import /etc/eks/pause.tar` afterwards",
        )
