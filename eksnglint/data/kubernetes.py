"""What EKS, its images and the autoscalers offer for each Kubernetes version."""

from functools import cache
from typing import Any, Literal

from eksnglint.data.tables import load
from eksnglint.model.platform import OS
from eksnglint.model.quantity import Minor, dotted, parse_minor_version

Milestone = Literal["three_minors_of_skew", "cgroup_v1_refused", "containerd_1_refused"]


def _record(version: Minor) -> dict[str, Any]:
    record: dict[str, Any] = load("kubernetes")["versions"].get(dotted(version), {})
    return record


@cache
def newest() -> Minor:
    return max(filter(None, map(parse_minor_version, load("kubernetes")["versions"])))


def support_ends(version: Minor) -> str | None:
    """The last day of EKS's standard support, as YYYY-MM-DD."""
    return _record(version).get("support_ends")


def first_image(os: OS | None, version: Minor) -> str | None:
    """The first release with an image for the version, such as v20250519 or 1.39.0."""
    release: str | None = _record(version).get("first_images", {}).get(os)
    return release


def first_image_with_containerd_2(version: Minor) -> str | None:
    """Returns the first AL2023 release with containerd 2 for the version, if there is one."""
    return _record(min(version, newest())).get("containerd_2_from")


def first_image_with_local_pause() -> str:
    """From this AL2023 release on, the sandbox image exists only in containerd's store."""
    release: str = load("kubernetes")["pause_image_is_local_from"]
    return release


def oldest_karpenter(version: Minor) -> str | None:
    return _record(version).get("oldest_karpenter")


def autoscaler_in_chart(chart_version: str) -> Minor | None:
    return parse_minor_version(load("kubernetes")["autoscaler_charts"].get(chart_version))


def has_reached(version: Minor, milestone: Milestone) -> bool:
    first = parse_minor_version(load("kubernetes")["milestones"][milestone])
    return first is not None and version >= first


def allowed_lag(node: Minor) -> int:
    """How many minor versions a kubelet or kube-proxy may be behind the control plane."""
    return 3 if has_reached(node, "three_minors_of_skew") else 2
