"""The Kubernetes objects that decide whether a node can be removed."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from eksnglint.model.boot import Label, Taint
from eksnglint.model.dropped import Dropped
from eksnglint.model.platform import OS
from eksnglint.model.quantity import parse_number
from eksnglint.model.setting import UNSET, Place, Setting

DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"


def same_namespace(setting: Setting[str], other: Setting[str]) -> bool | None:
    """Whether two namespaces are equal, or None if unknown. Two unset ones count as equal."""
    if setting.value and other.value:
        return setting.value == other.value
    return True if setting.unset and other.unset else None


class Workload(NamedTuple):
    address: str
    place: Place
    kind: str
    name: str | None
    namespace: Setting[str]
    replicas: Setting[int]
    labels: Mapping[str, str | None] | None  # The pods' labels. None stands for unknown.
    annotations: Mapping[str, str] | None
    local_volumes: tuple[Setting[str], ...]
    pinned: bool  # True if it restricts the nodes that it runs on.
    is_autoscaler: bool
    may_be_patched: Callable[[], bool]
    node_selector: Mapping[str, str | None]
    tolerated: frozenset[str] | None  # The tolerated taint keys. None for all, or if unknown.
    do_not_disrupt: Setting[str]


class Requirement(NamedTuple):
    place: Place
    key: Setting[str]
    operator: str | None
    values: Setting[tuple[str, ...]]

    def allows(self, value: str | None) -> bool:
        """Whether a label with this value, or with None for no label, satisfies it."""
        values = self.values.value or ()
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is None) == (self.operator == "DoesNotExist")
        if self.operator in ("In", "NotIn"):
            return (value in values) == (self.operator == "In")
        if value is None or not value.isdecimal():
            return False
        amount, bound = parse_number(value), parse_number(values[0])
        outcomes = {"Gt": amount > bound, "Lt": amount < bound, "Gte": amount >= bound}
        return outcomes.get(str(self.operator), amount <= bound)

    @property
    def known(self) -> bool:
        values = self.values.value or ()
        if self.operator in ("Gt", "Lt", "Gte", "Lte"):
            return self.key.given and len(values) == 1 and values[0].isdecimal()
        is_set_test = self.operator in ("In", "NotIn", "Exists", "DoesNotExist")
        return self.key.given and is_set_test and not self.values.unknown


class DisruptionBudget(NamedTuple):
    address: str
    place: Place
    namespace: Setting[str]
    selector: tuple[Requirement, ...] | None  # None when unknown.
    min_available: Setting[str]
    max_unavailable: Setting[str]

    def selects(self, workload: Workload) -> bool | None:
        """Whether the budget covers the workload's pods, or None if that is unknown."""
        together = same_namespace(self.namespace, workload.namespace)
        if together is False:
            return False
        if self.selector is None or (labels := workload.labels) is None:
            return None
        keys = [term.key.value or "" for term in self.selector]
        verdicts = {
            None if labels.get(key, "") is None else term.allows(labels.get(key))
            for key, term in zip(keys, self.selector, strict=True)
        }
        return False if False in verdicts else None if None in verdicts else together


class PodAutoscaler(NamedTuple):
    address: str
    place: Place
    api_version: Setting[str]
    namespace: Setting[str]
    target: str | None
    min_replicas: Setting[int]
    behavior: Place | None
    tolerances: tuple[Place, ...]


class ClusterAutoscaler(NamedTuple):
    place: Place
    version: tuple[int, int] | None
    # Each is None when unknown.
    skips_system_pods: bool | None
    skips_local_storage: bool | None
    picked_by: Setting[str] | None = None  # None where its version follows the cluster's.


class NodeBudget(NamedTuple):
    place: Place
    nodes: Setting[str]
    reasons: Setting[tuple[str, ...]]
    schedule: Setting[str]
    duration: Setting[str]


class NodePool(NamedTuple):
    address: str
    place: Place
    node_class: str | None
    requirements: tuple[Requirement, ...]
    instance_types: tuple[str, ...] | None  # None when unknown; empty when none can match.
    taints: tuple[Taint, ...]
    budgets: tuple[NodeBudget, ...] | None  # None when unknown.
    consolidates: bool  # True if it replaces nodes that are in use but underutilized.
    dropped: tuple[Dropped, ...]
    labels: tuple[Label, ...] = ()
    name: str | None = None
    do_not_disrupt: Setting[str] = UNSET  # The annotation that it gives its nodes.
    grace_period: Setting[str] = UNSET  # After this, a drain deletes the pods that are left.
    # Whether some taints are unknown, or an overlay may add one. It is lazy, as it takes a search.
    may_hide_taints: Callable[[], bool] = lambda: True


class ImageName(NamedTuple):
    pattern: Setting[str]
    os: OS | None  # The system whose stock images it names.
    is_narrowed: bool  # Tags or an owner may rule the stock images out.


class NodeClassImage(NamedTuple):
    """How a Karpenter node class picks its image."""

    address: str
    place: Place
    family: Setting[str]
    alias: Setting[str]  # The part before the `@`.
    names: tuple[ImageName, ...]
