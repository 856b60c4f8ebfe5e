"""Hands each Kubernetes-style object to its adapter."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.model.inventory import Inventory
from eksnglint.sources.auto_mode import node_classes
from eksnglint.sources.karpenter import classes
from eksnglint.sources.kubernetes import autoscaler, workloads
from eksnglint.sources.shared.manifest import Manifest


def read(manifests: Sequence[Manifest], inventory: Inventory) -> None:
    inventory.declarations += manifests
    for manifest in manifests:
        if manifest.kind == "ClusterConfig" and manifest.api_version.startswith("eksctl.io/"):
            from eksnglint.sources.auto_mode import built_in
            from eksnglint.sources.eksctl import cluster_config

            cluster_config.read(manifest, inventory)
            built_in.read_eksctl(manifest, inventory)
        elif manifest.kind in workloads.WORKLOAD_KINDS and manifest.api_version.startswith("apps/"):
            inventory.workloads.append(workloads.workload(manifest))
            inventory.autoscalers += filter(None, [autoscaler.from_deployment(manifest)])
        elif manifest.kind == "PodDisruptionBudget":
            inventory.budgets.append(workloads.budget(manifest))
        elif manifest.kind == "HorizontalPodAutoscaler":
            inventory.pod_autoscalers.append(workloads.pod_autoscaler(manifest))
    # After eksctl, whose clusters tell Karpenter's nodes their Kubernetes version.
    classes.read([one for one in manifests if not node_classes.is_auto_mode(one)], inventory)
    node_classes.read([one for one in manifests if node_classes.is_auto_mode(one)], inventory)
