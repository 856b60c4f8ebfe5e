"""Hands each Kubernetes-style object to its adapter."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.resources.inventory import Inventory
from eksnglint.sources.auto_mode import node_classes
from eksnglint.sources.karpenter import classes
from eksnglint.sources.kubernetes import autoscaler, workloads
from eksnglint.sources.shared.manifest import KubernetesObject, Manifest


def _read_eksctl(config: KubernetesObject, inventory: Inventory) -> None:
    from eksnglint.groups import built_in_pools
    from eksnglint.sources.eksctl import cluster_config
    from eksnglint.sources.eksctl.cluster import addons_of, cluster_of

    cluster = config.declaration.cluster = cluster_of(config.manifest)
    for resource in (cluster, *addons_of(config.manifest, cluster)):
        inventory.resources.add(resource)
    cluster_config.read(config.manifest, inventory)
    for pool in built_in_pools.read(cluster):
        inventory.add(pool, cluster)


def read(
    manifests: Sequence[Manifest], inventory: Inventory, pools_elsewhere: Sequence[Manifest] = ()
) -> None:
    """Adds the objects to `inventory`.

    `pools_elsewhere` belong to other jobs, but may use these classes.
    """
    for manifest in manifests:
        inventory.resources.add(applied := KubernetesObject(manifest))
        if manifest.kind == "ClusterConfig" and manifest.api_version.startswith("eksctl.io/"):
            _read_eksctl(applied, inventory)
        elif manifest.kind in workloads.WORKLOAD_KINDS and manifest.api_version.startswith("apps/"):
            inventory.workloads.append(workloads.workload(manifest))
            inventory.autoscalers += filter(None, [autoscaler.from_deployment(manifest)])
        elif manifest.kind == "PodDisruptionBudget":
            inventory.budgets.append(workloads.budget(manifest))
        elif manifest.kind == "HorizontalPodAutoscaler":
            inventory.pod_autoscalers.append(workloads.pod_autoscaler(manifest))
    # This runs after eksctl, because its clusters give Karpenter's nodes their Kubernetes version.
    classes.read(
        [manifest for manifest in manifests if not node_classes.is_auto_mode(manifest)],
        inventory,
        [pool for pool in pools_elsewhere if not node_classes.is_auto_mode(pool)],
    )
    node_classes.read(
        [manifest for manifest in manifests if node_classes.is_auto_mode(manifest)],
        inventory,
        list(filter(node_classes.is_auto_mode, pools_elsewhere)),
    )
