"""The labels that pods select nodes by, and those that the cluster's nodes can have."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.cluster.services import objects_with, pod_specs
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.shared.manifest import (
    Manifest,
    is_pool,
    manifests_of,
    requirements,
    template_of,
)
from eksnglint.values.cursor import Cursor

# Maps each label key to its values. None stands for any value.
Offered = dict[str, set[str | None]]

POOL_LABEL = "karpenter.sh/nodepool"
_PLATFORM_DOMAINS = ("kubernetes.io", "k8s.io", "k8s.aws", "amazonaws.com", "karpenter.sh",
    "nvidia.com", "eksctl.io")  # fmt: skip


def selected_by_pods(table: ResourceTable) -> Iterator[tuple[Manifest, Cursor]]:
    """Yields each node selector in objects of any kind, as operators take pod templates too."""
    for manifest in objects_with(table, (), "nodeSelector"):
        for pod in pod_specs(manifest.spec) if manifest.kind != "DaemonSet" else ():
            for selector in pod.get("nodeSelector").children():
                if selector.string().value and HOLE not in selector.name:
                    yield manifest, selector


def offered_labels(inventory: Inventory) -> Offered | None:
    """Returns the node labels that are configured, or None if any group or pool cannot be read."""
    table, offered = inventory.resources, Offered()
    has_unknown_groups = any(cluster.has_unknown_groups for cluster in inventory.clusters)
    if inventory.has_unread_nodes or has_unknown_groups or inventory.unchecked or inventory.errors:
        return None
    if inventory.may_have_nodes_elsewhere():
        return None
    pairs = [pair for group in inventory.groups for pair in _of_group(group)]
    pairs += [
        pair for pool in manifests_of(table, "NodePool") if is_pool(pool) for pair in _of_pool(pool)
    ]
    for key, value in pairs:
        offered.setdefault(key, set()).add(value)
    return None if any(HOLE in key for key in offered) else offered


def _of_group(group: NodeGroup) -> Iterator[tuple[str, str | None]]:
    yield from ((label.key, label.value) for label in (*group.labels, *group.boot.kubelet.labels))
    if group.launcher.tool is Tool.AUTO_MODE:
        yield from [(POOL_LABEL, group.key)] if group.key or group.key_unknown else []
    elif group.template.kind == "unknown" or HOLE in group.template.user_data.text.chars:
        yield HOLE, None
    if group.kind == "karpenter" and not group.pools and group.launcher.tool is Tool.KARPENTER:
        yield HOLE, None  # Its pools are elsewhere.


def _of_pool(pool: Manifest) -> Iterator[tuple[str, str | None]]:
    labels, terms = (
        pool.spec.get("template", "metadata", "labels"),
        template_of(pool).get("requirements"),
    )
    yield POOL_LABEL, pool.node.get("metadata", "name").string().value
    yield from ((label.name, label.string().value) for label in labels.children())
    for term in requirements(terms):
        values = term.values.value if term.operator == "In" else None
        yield from ((term.key.value or HOLE, value) for value in values or [None])
    if labels.partial or terms.partial or pool.may_be_patched():
        yield HOLE, None


def is_set_by_platform(key: str) -> bool:
    """Whether the platform may set this label on nodes, whatever a pool's requirements name."""
    domain = key.rpartition("/")[0]
    return key != POOL_LABEL and domain.endswith(_PLATFORM_DOMAINS)
