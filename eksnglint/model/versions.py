"""A control plane's Kubernetes version, and what has to keep in step with it."""

from typing import Literal, NamedTuple

from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import Minor, dotted
from eksnglint.model.setting import Place, Setting
from eksnglint.model.span import Span


class Component(NamedTuple):
    name: Literal["kube-proxy", "Karpenter", "Cluster Autoscaler"]
    setting: Setting[str]  # What picks its version: a tag, or the version of a chart or add-on.
    version: tuple[int, ...] | None  # None if unknown.


class ControlPlane(NamedTuple):
    """A control plane. One with no address stands for a cluster that is declared elsewhere."""

    address: str
    place: Place
    version: Minor | None
    groups: tuple[NodeGroup, ...] = ()
    components: tuple[Component, ...] = ()
    typed_at: Span | None = None  # The version's own characters, if they stand in one place.


def version_jump(address: str, before: Minor | None, after: Minor | None) -> str | None:
    """Returns a warning if the change skips a minor version or is a downgrade."""
    if before is None or after is None or after[1] - before[1] in (0, 1):
        return None
    move = f"{address} goes from Kubernetes {dotted(before)} to {dotted(after)}"
    if after < before:
        return (
            f"{move}. EKS rolls a control plane back only by one minor version, and only within "
            "seven days of its upgrade."
        )
    skipped = ", then ".join(dotted((after[0], minor)) for minor in range(before[1] + 1, after[1]))
    return f"{move}, but EKS upgrades one minor version at a time. First apply {skipped}."
