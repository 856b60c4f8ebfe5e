"""Everything that one cluster's files declare."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from eksnglint.model.change import Proposal
from eksnglint.model.dropped import Dropped
from eksnglint.model.group import NodeGroup
from eksnglint.model.kubernetes import (
    ClusterAutoscaler,
    DisruptionBudget,
    NodeClassImage,
    NodePool,
    PodAutoscaler,
    Workload,
)
from eksnglint.model.setting import Place, Setting
from eksnglint.model.span import Notice
from eksnglint.model.versions import ControlPlane
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER, ResourceTable

T = TypeVar("T")


class LateCni(NamedTuple):
    """The cluster starts with no network plugin, and vpc-cni does not come before the nodes."""

    place: Place
    is_listed: bool
    remedy: str
    proposal: Proposal | None


class Cluster(NamedTuple):
    address: str
    place: Place
    groups: tuple[NodeGroup, ...]
    kubernetes_version: tuple[int, int] | None = None
    dropped: tuple[Dropped, ...] = ()
    late_cni: LateCni | None = None
    has_unknown_groups: bool = False
    # True if CoreDNS has only its default tolerations, and only these groups to run on.
    dns_depends_on_groups: bool = False
    # The tags shared by two security groups that both carry the cluster's own tag.
    tags_on_two_security_groups: Callable[[], Mapping[str, Setting[str]]] = dict
    addon_addresses: Callable[[], Mapping[str, str | None]] = dict


@dataclass(kw_only=True, eq=False, repr=False)
class Inventory:
    """What one job declares in one environment. Sources fill it in, and checks only read it."""

    root: str = "."  # Its job's folder, as reports print it.
    groups: list[NodeGroup] = field(default_factory=list)
    clusters: list[Cluster] = field(default_factory=list)
    node_pools: list[NodePool] = field(default_factory=list)
    node_class_images: list[NodeClassImage] = field(default_factory=list)
    workloads: list[Workload] = field(default_factory=list)
    budgets: list[DisruptionBudget] = field(default_factory=list)
    pod_autoscalers: list[PodAutoscaler] = field(default_factory=list)
    autoscalers: list[ClusterAutoscaler] = field(default_factory=list)
    # Objects elsewhere in the repository that may be this cluster's. Rules take them into account,
    # but report nothing on them.
    nearby_budgets: list[DisruptionBudget] = field(default_factory=list)
    nearby_pod_autoscalers: list[PodAutoscaler] = field(default_factory=list)
    # The cluster's version, if another job declares it.
    joined_version: tuple[int, int] | None = None
    encrypts_by_default: bool = False
    tree_declares_nodes: bool = False
    has_unread_nodes: bool = False  # A call or template may declare groups that are not listed.
    # Whether another job of the repository may.
    may_have_nodes_elsewhere: Callable[[], bool] = bool
    # The files of each chart or overlay that could not be rendered in full, by real path.
    unrendered: set[str] = field(default_factory=set)
    # The same files, and charts that nothing installs.
    partly_judged: set[str] = field(default_factory=set)
    workspace: str | None = None
    assumed_planes: list[ControlPlane] | None = None  # The versions given with `--kubernetes`.
    resources: ResourceTable = field(default_factory=ResourceTable)
    unchecked: list[Notice] = field(default_factory=list)
    errors: list[Notice] = field(default_factory=list)

    # The resource that each group was read from. The key is its place, which copies share.
    _sources: dict[int, Resource] = field(default_factory=dict)
    _answers: dict[Hashable, Any] = field(default_factory=dict)

    def add(self, group: NodeGroup, resource: Resource) -> None:
        self.groups.append(group)
        self._sources[id(group.place)] = resource

    def replace(self, old: NodeGroup, new: NodeGroup) -> NodeGroup:
        self.groups[self.groups.index(old)] = new
        return new

    def resource_of(self, group: NodeGroup) -> Resource | None:
        """Returns the group's resource, or None if the group is a Kubernetes object or part
        of one.
        """
        return self._sources.get(id(group.place))

    def groups_by_resource(self) -> dict[Resource | None, list[NodeGroup]]:
        found: dict[Resource | None, list[NodeGroup]] = {}
        for group in self.groups:
            found.setdefault(self.resource_of(group), []).append(group)
        return found

    def cluster_of(self, group: NodeGroup) -> Resource | None:
        """Returns the cluster that the group refers to or is declared in, or else the only one."""
        if resource := self.resource_of(group):
            return (
                resource if resource.type == CLUSTER else self.resources.likely_cluster_of(resource)
            )
        clusters = self.resources.of_type(CLUSTER)
        around = (
            c for c in clusters if any(c.declaration.place is p for p in group.place.lineage())
        )
        return next(around, clusters[0] if len(clusters) == 1 else None)

    def once(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Caches the answer to a question that many groups ask."""
        if question not in self._answers:
            self._answers[question] = answer()
        found: T = self._answers[question]
        return found

    @property
    def is_autoscaled(self) -> bool:
        """Whether each cluster has an autoscaler. With fewer, it is unclear which groups have
        one.
        """
        # A call of a submodule is listed as a cluster too, but its one group has no key.
        clusters = {
            cluster.address for cluster in self.clusters if any(g.key for g in cluster.groups)
        }
        return len(self.autoscalers) >= max(len(clusters), 1)

    @property
    def kubernetes_version(self) -> tuple[int, int] | None:
        """Returns the Kubernetes version, or None unless every cluster here has the same one."""
        versions = {cluster.kubernetes_version for cluster in self.clusters} or {
            self.joined_version
        }
        return versions.pop() if len(versions) == 1 else None
