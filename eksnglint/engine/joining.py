"""Shares a job's clusters and NodePools with other jobs, and takes theirs in return."""

from __future__ import annotations

from collections.abc import Iterable

from eksnglint.config.settings import Config, Options
from eksnglint.engine.neighbours import Neighbours, ReadAlone, Whereabouts
from eksnglint.model.outcome import KnownCluster, Reach
from eksnglint.model.quantity import parse_minor_version
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.workspace.job import Job

_DISCOVERY_TAG = "karpenter.sh/discovery"
_SELECTORS = ("subnetSelectorTerms", "securityGroupSelectorTerms")


class Joining:
    def __init__(
        self, job: Job, config: Config, options: Options, reach: Reach, read_alone: ReadAlone | None
    ) -> None:
        """Without `read_alone`, the job is itself being read for a neighbour, and takes nothing."""
        self._job, self._reach = job, reach
        self._neighbours = Neighbours(job, config, options, read_alone) if read_alone else None
        self._environments: dict[Inventory, str] = {}
        self.pools: dict[Whereabouts, list[Manifest]] = {}

    def join(
        self, manifests: list[Manifest], inventory: Inventory, environment: str, destination: str
    ) -> list[Manifest]:
        """Sets the inventory's cluster version, and returns its NodePools from other jobs."""
        job, kinds = self._job, {manifest.kind for manifest in manifests}
        self._environments[inventory] = environment
        if self._neighbours:
            inventory.may_have_nodes_elsewhere = self._neighbours.may_add_nodes
        if kinds.isdisjoint(("EC2NodeClass", "NodeClass", "NodePool")):
            return []
        has_own_cluster = (
            (job.is_root and "cluster" in job.holds)
            or "ClusterConfig" in kinds
            or bool(inventory.clusters or inventory.resources.of_type(CLUSTER))
        )
        tags = _tags_selected_by(manifests)
        where = Whereabouts(job.folder, environment, has_own_cluster, tags, destination)
        if self._neighbours is None:
            pools = [manifest for manifest in manifests if manifest.kind == "NodePool"]
            self.pools |= {where: pools} if pools else {}
        if self._neighbours is None or kinds.isdisjoint(("EC2NodeClass", "NodeClass")):
            return []
        inventory.joined_version, pools, reaches = self._neighbours.joined(where)
        for reach in reaches:
            self._reach.take_in(reach)
        return pools

    def note_clusters(self, inventory: Inventory) -> None:
        environment, around = self._environments.pop(inventory, None), self._job.surroundings
        is_wanted = self._neighbours is None or (around and around.has_classes_apart)
        if environment is not None and is_wanted:
            clusters = inventory.resources.of_type(CLUSTER)
            known = [self._known(cluster, inventory) for cluster in clusters]
            self._reach.clusters.update({environment: known} if known else {})

    def _known(self, cluster: Resource, inventory: Inventory) -> KnownCluster:
        """Describes a cluster for other jobs. If its name is unknown, its tags are left out too."""
        name = cluster.node.get("name").string().value
        groups = inventory.resources.of_type("aws_security_group") if name else []
        tagged = [cluster, *(group for group in groups if group.declaration is cluster.declaration)]
        tags = (resource.node.get("tags", _DISCOVERY_TAG).string().value for resource in tagged)
        return KnownCluster(
            self._job.folder,
            cluster.declaration.address,
            frozenset(filter(None, [name, *tags])) if name else frozenset(),
            parse_minor_version(cluster.node.get("version").string().value),
        )


def _tags_selected_by(manifests: Iterable[Manifest]) -> frozenset[str]:
    """Returns the cluster names and discovery tags that the node classes select by."""
    found = set()
    for spec in (manifest.spec for manifest in manifests):
        for tags in (term.get("tags") for key in _SELECTORS for term in spec.get(key).children()):
            found.add(tags.get(_DISCOVERY_TAG).string().value or "")
            found.update(key.partition("kubernetes.io/cluster/")[2] for key in tags.names())
    return frozenset(tag for tag in found if tag and "*" not in tag)
