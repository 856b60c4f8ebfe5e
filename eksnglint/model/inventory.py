"""Everything that one cluster's files declare."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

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
from eksnglint.model.picture import Picture
from eksnglint.model.setting import Place, Setting
from eksnglint.model.span import Notice
from eksnglint.model.versions import ControlPlane


class Mention(Enum):
    """Something that the files name. It can rule a finding out or add advice, never cause one."""

    OTHER_CNI = auto()
    SEPARATE_ADDONS = auto()
    OTHER_CAPACITY = auto()
    GPU_OPERATOR = auto()
    TERMINATION_HANDLER = auto()
    LOCAL_VOLUME_PROVISIONER = auto()
    AUTOSCALING_GROUP_TAGS = auto()
    DNS_TOLERATIONS = auto()
    OTHER_BUDGETS = auto()
    OTHER_REPLICA_CONTROL = auto()
    KARPENTER_BEFORE_1_1 = auto()
    REPLACEMENT_CNI = auto()
    PREFIX_DELEGATION = auto()
    RESERVED_INTERFACES = auto()
    CNI_PERMISSIONS = auto()
    OTHER_EGRESS = auto()
    KARPENTER_BEFORE_1_15 = auto()
    OTHER_KEY_GRANTS = auto()
    OTHER_ACCESS_ENTRIES = auto()
    KARPENTER = auto()
    CLUSTER_AUTOSCALER = auto()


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
    # CoreDNS has only its stock tolerations, and only these groups to run on.
    dns_depends_on_groups: bool = False
    # Tags that two security groups have, both of which carry the cluster's own tag.
    tags_on_two_security_groups: Callable[[], Mapping[str, Setting[str]]] = dict
    addon_addresses: Callable[[], Mapping[str, str | None]] = dict


@dataclass(kw_only=True, eq=False, repr=False)
class Inventory:
    """Adapters fill it in; checks only read it."""

    root: str = "."  # Its job's folder, as reports print it.
    groups: list[NodeGroup] = field(default_factory=list)
    clusters: list[Cluster] = field(default_factory=list)
    node_pools: list[NodePool] = field(default_factory=list)
    node_class_images: list[NodeClassImage] = field(default_factory=list)
    workloads: list[Workload] = field(default_factory=list)
    budgets: list[DisruptionBudget] = field(default_factory=list)
    pod_autoscalers: list[PodAutoscaler] = field(default_factory=list)
    autoscalers: list[ClusterAutoscaler] = field(default_factory=list)
    # Objects elsewhere in the tree that may be this cluster's. They count, but are not judged.
    nearby_budgets: list[DisruptionBudget] = field(default_factory=list)
    nearby_pod_autoscalers: list[PodAutoscaler] = field(default_factory=list)
    encrypts_by_default: bool = False
    tree_declares_nodes: bool = False
    has_unread_nodes: bool = False  # A call or template may declare groups that are not listed.
    # The files of each chart or overlay that could not be rendered in full, by real path.
    unrendered: set[str] = field(default_factory=set)
    partly_judged: set[str] = field(default_factory=set)  # Those, and charts with no installer.
    mentions: Callable[[Mention], bool] = lambda mention: False
    picture: Picture = field(default_factory=Picture)
    assumed_planes: list[ControlPlane] | None = None  # As `--kubernetes` has them.
    # What the adapters read from, kept for the picture and for `diff`'s snapshots.
    declarations: list[object] = field(default_factory=list)
    unchecked: list[Notice] = field(default_factory=list)
    errors: list[Notice] = field(default_factory=list)

    def control_planes(self) -> list[ControlPlane]:
        if self.assumed_planes is not None:
            return self.assumed_planes
        return self.picture.control_planes() or [
            ControlPlane(cluster.address, cluster.place, cluster.kubernetes_version, cluster.groups)
            for cluster in self.clusters
        ]

    @property
    def is_autoscaled(self) -> bool:
        """With more clusters than autoscalers, it is unclear which groups have one."""
        # A call of a submodule is listed as a cluster too, but its one group has no key.
        clusters = {one.address for one in self.clusters if any(g.key for g in one.groups)}
        return len(self.autoscalers) >= max(len(clusters), 1)

    @property
    def kubernetes_version(self) -> tuple[int, int] | None:
        """Known only when every cluster here has the same one."""
        versions = {cluster.kubernetes_version for cluster in self.clusters}
        return versions.pop() if len(versions) == 1 else None
