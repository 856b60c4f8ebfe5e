"""All the resources of one job in one environment."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from eksnglint.model.change import Move
from eksnglint.model.span import Span
from eksnglint.resources.resource import Resource, resource_behind

# Returns the resources of one type. It is called only when something needs that type.
Producer = Callable[[str], Iterable[Resource]]

CLUSTER, BACKEND, PROVIDER = "aws_eks_cluster", "backend", "provider"
MANAGED, SCALING_GROUP = GROUP_TYPES = "aws_eks_node_group", "aws_autoscaling_group"


class AddressChanges(NamedTuple):
    moved: tuple[Move, ...] = ()
    forgotten: tuple[str, ...] = ()  # Addresses that leave the state and are not destroyed.


class NamedAddress(NamedTuple):
    address: str
    block_type: str  # `moved`, `import` or `removed`.
    block: Span


class ResourceTable:
    def __init__(self) -> None:
        self.node_makers: list[Resource] = []  # In the order in which they are declared.
        self.address_changes: Callable[[], AddressChanges] = AddressChanges
        self.named_addresses: Callable[[], Iterable[NamedAddress]] = tuple
        # The provider block that serves a resource.
        self.provider_of: Callable[[Resource], Resource | None] = lambda resource: None
        # Searches scripts, other YAML and neighbouring roots for any of the words, as those files
        # may act on the cluster in any way.
        self.search_unread_files: Callable[[tuple[str, ...]], Span | None] = lambda words: None
        # Finds objects of the given kinds in the job's YAML files that contain a word and that no
        # source reads.
        self.loose_objects: Callable[[tuple[str, ...], str], list[Resource]] = lambda *asked: []
        self._producers: list[Producer] = []
        self._added: dict[str, list[Resource]] = {}
        self._produced: dict[str, list[Resource]] = {}

    def add(self, resource: Resource) -> None:
        self._added.setdefault(resource.type, []).append(resource)

    @property
    def is_empty(self) -> bool:
        """Whether no resource has been added. Those that Terraform code yields on demand do not
        count.
        """
        return not self._added

    def add_producer(self, producer: Producer) -> None:
        self._producers.append(producer)
        self._produced.clear()

    def of_type(self, *types: str) -> list[Resource]:
        """Returns the resources of these types. Data sources start with `data.`; calls are
        `module`.
        """
        for type in types:
            if type not in self._produced:
                found = [resource for produce in self._producers for resource in produce(type)]
                self._produced[type] = found
        return [
            resource
            for type in types
            for resource in (*self._added.get(type, ()), *self._produced[type])
        ]

    def cluster_of(self, resource: Resource) -> Resource | None:
        """The cluster that a resource surely belongs to."""
        if cluster := resource.declaration.cluster:
            return cluster
        name = resource.node.get("cluster_name")
        if (cluster := resource_behind(name, CLUSTER)) and cluster.mode == "resource":
            return cluster
        written = name.string().value
        named = (
            cluster
            for cluster in (self.of_type(CLUSTER) if written else ())
            if cluster.node.get("name").string().value == written
        )
        return next(named, None)

    def likely_cluster_of(self, resource: Resource) -> Resource | None:
        """Returns the resource's cluster or, unless it names another, the only cluster there is."""
        if cluster := self.cluster_of(resource):
            return cluster
        clusters = self.of_type(CLUSTER)
        is_named = bool(resource.node.get("cluster_name").string().value)
        return clusters[0] if len(clusters) == 1 and not is_named else None
