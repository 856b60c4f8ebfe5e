"""What keeps a node from being removed, replaced or started."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, inventory_rule
from eksnglint.cluster.evictions import OTHER_REPLICA_CONTROL, demands_all, least_pods, stated_limit
from eksnglint.cluster.remedies import Remedy, find
from eksnglint.model.kubernetes import Workload
from eksnglint.model.quantity import dotted
from eksnglint.resources.inventory import Inventory

_SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
_SYSTEM_PODS_TIME_OUT = (1, 33)
_TOLERANCE_SINCE = (1, 35)
_OTHER_BUDGET = Remedy(
    "a PodDisruptionBudget",
    types=("kubernetes_pod_disruption_budget", "kubernetes_pod_disruption_budget_v1"),
)


def _has_budget(workload: Workload, inventory: Inventory) -> bool | None:
    verdicts = {
        budget.selects(workload) for budget in (*inventory.budgets, *inventory.nearby_budgets)
    }
    if True in verdicts:
        return True
    other = find(inventory, _OTHER_BUDGET)
    return None if None in verdicts or (other and other.is_sure) else False


def _undecided(inventory: Inventory) -> list[Workload]:
    """Returns the running workloads that have no safe-to-evict annotation."""
    return [
        workload
        for workload in inventory.workloads
        if workload.annotations is not None
        and _SAFE_TO_EVICT not in workload.annotations
        and workload.replicas.value != 0
        and workload.labels != {}
        and not workload.is_autoscaler
    ]


@inventory_rule("system-pod-blocks-scale-down")
def system_pod_blocks_scale_down(inventory: Inventory) -> Faults:
    blocked = [
        autoscaler
        for autoscaler in inventory.autoscalers
        if autoscaler.skips_system_pods
        and autoscaler.version
        and autoscaler.version < _SYSTEM_PODS_TIME_OUT
    ]
    for workload in (
        _undecided(inventory) if blocked and len(blocked) == len(inventory.autoscalers) else ()
    ):
        if (
            workload.namespace.value == "kube-system"
            and not workload.pinned
            and _has_budget(workload, inventory) is False
            and not workload.may_be_patched()
        ):
            message = (
                f"{workload.name} runs in kube-system with no PodDisruptionBudget, so "
                "its nodes are never scaled down"
            )
            why = (
                "Before 1.33, Cluster Autoscaler does not evict kube-system pods that have no "
                "PodDisruptionBudget."
            )
            remedy = "add a PodDisruptionBudget with maxUnavailable: 1"
            if workload.replicas.value == 1:
                remedy += (
                    "; with one replica, each eviction interrupts it until the new pod is ready"
                )
            related = ((blocked[0].place, "the autoscaler"),)
            yield Fault(
                workload.place,
                message,
                why,
                remedy,
                related=related,
                subject=workload.address,
                unless=(_OTHER_BUDGET,),
            )


@inventory_rule("local-storage-blocks-scale-down")
def local_storage_blocks_scale_down(inventory: Inventory) -> Faults:
    if not inventory.autoscalers or not all(
        autoscaler.skips_local_storage for autoscaler in inventory.autoscalers
    ):
        return
    for workload in _undecided(inventory):
        listed = (workload.annotations or {}).get(f"{_SAFE_TO_EVICT}-local-volumes", "").split(",")
        names = [volume.value for volume in workload.local_volumes if volume.value]
        blocking = [
            volume
            for volume in workload.local_volumes
            if volume.value and volume.value not in listed
        ]
        # Without a budget, the autoscaler's rule for system pods decides first.
        is_system = (
            workload.namespace.value == "kube-system"
            and inventory.autoscalers[0].skips_system_pods is not False
        )
        is_decided = is_system and not _has_budget(workload, inventory)
        if blocking and not is_decided and not workload.may_be_patched():
            message = (
                f"the local volume {blocking[0].value} keeps Cluster Autoscaler "
                "from removing this pod's node"
            )
            remedy = (
                "if its data can be lost, annotate the pod with "
                f'{_SAFE_TO_EVICT}-local-volumes: "{",".join(names)}"'
            )
            yield Fault(blocking[0].place, message, help=remedy, subject=workload.address)


@inventory_rule("pdb-blocks-drain")
def pdb_blocks_drain(inventory: Inventory) -> Faults:
    if not (inventory.tree_declares_nodes or inventory.autoscalers or inventory.groups):
        return
    for budget in inventory.budgets:
        if workload := demands_all(budget, inventory):
            setting = stated_limit(budget)
            count = least_pods(workload, inventory)
            message = (
                f"{setting.name}: {setting.value} allows no pod of {workload.name} to be evicted"
            )
            if count.name == "minReplicas" and setting is budget.min_available:
                message += " while its HPA is at minReplicas"
            why = "Its nodes cannot be drained, so scale-down and node group updates stall."
            remedy = "use maxUnavailable: 1, or run more replicas"
            related = ((count.place, "the workload's replica count"),)
            is_count = setting is budget.min_available and setting.value != "100%"
            yield Fault(
                setting.place,
                message,
                why,
                remedy,
                related=related,
                subject=budget.address,
                unless=(OTHER_REPLICA_CONTROL,) * is_count,
            )


@inventory_rule("hpa-behavior-unsupported")
def hpa_behavior_unsupported(inventory: Inventory) -> Faults:
    version = inventory.kubernetes_version
    for scaler in inventory.pod_autoscalers:
        api = scaler.api_version.value
        if scaler.behavior and api in ("autoscaling/v1", "autoscaling/v2beta1"):
            why = "The object is rejected, or the field is dropped."
            yield Fault(
                scaler.behavior,
                f"{api} has no behavior field",
                why,
                "use autoscaling/v2",
                subject=scaler.address,
            )
        elif version and version < _TOLERANCE_SINCE:
            message = (
                f"tolerance needs Kubernetes {dotted(_TOLERANCE_SINCE)}, and this "
                f"cluster runs {dotted(version)}"
            )
            remedy = "remove it until the cluster is upgraded"
            yield from (
                Fault(place, message, "The field is dropped.", remedy, subject=scaler.address)
                for place in scaler.tolerances
            )
