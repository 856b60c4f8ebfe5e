"""What keeps pods from being evicted, and so a node from being drained."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from eksnglint.cluster.remedies import Remedy, find
from eksnglint.model.boot import Taint
from eksnglint.model.group import NodeGroup
from eksnglint.model.kubernetes import (
    DO_NOT_DISRUPT,
    DisruptionBudget,
    NodeBudget,
    NodePool,
    Workload,
    same_namespace,
)
from eksnglint.model.quantity import parse_percent
from eksnglint.model.setting import Setting, unresolved
from eksnglint.model.span import Notice
from eksnglint.resources.inventory import Inventory

_ZERO = ("0", "0%")
_POOL_LABEL = "karpenter.sh/nodepool"
_REPELLING = ("NoSchedule", "NoExecute", "NO_SCHEDULE", "NO_EXECUTE")
OTHER_REPLICA_CONTROL = Remedy(
    "an autoscaler for its pods",
    types=(
        "ScaledObject",
        *(f"kubernetes_horizontal_pod_autoscaler{api}" for api in ("", "_v1", "_v2", "_v2beta2")),
    ),
)


def least_pods(workload: Workload, inventory: Inventory) -> Setting[int]:
    scalers = [
        scaler
        for scaler in (*inventory.pod_autoscalers, *inventory.nearby_pod_autoscalers)
        if scaler.target in (workload.name, None)
        and same_namespace(scaler.namespace, workload.namespace) is not False
    ]
    if any(scaler.target is None or scaler.min_replicas.unknown for scaler in scalers):
        return unresolved(workload.place)
    counts = [scaler.min_replicas for scaler in scalers]
    return max(counts, key=lambda count: count.value or 0, default=workload.replicas)


def demands_all(budget: DisruptionBudget, inventory: Inventory) -> Workload | None:
    """Returns a workload whose pods the budget never allows to be evicted, if there is one."""
    verdicts = [(workload, budget.selects(workload)) for workload in inventory.workloads]
    selected = [workload for workload, verdict in verdicts if verdict]
    running = [workload for workload in selected if least_pods(workload, inventory).value != 0]
    least = budget.min_available.value or ""
    if budget.max_unavailable.value in _ZERO or least == "100%":
        return next(iter(running), None)
    counts = [least_pods(workload, inventory).value for workload in running]
    pods = sum(count or 0 for count in counts)
    # Two objects of one name are variants of one workload, not two sets of pods.
    has_variants = len({workload.name for workload in selected}) < len(selected)
    if not pods or None in counts or has_variants or any(v is None for _, v in verdicts):
        return None
    needed = math.ceil(pods * (parse_percent(least) or 0) / 100)
    if (int(least[:10]) if least.isdecimal() else needed) < pods:
        return None
    return None if any(workload.may_be_patched() for workload in selected) else running[0]


def stated_limit(budget: DisruptionBudget) -> Setting[str]:
    return budget.min_available if budget.min_available.given else budget.max_unavailable


def blockers_of_group(group: NodeGroup, inventory: Inventory) -> Iterator[Notice]:
    labels = {label.key: label.value for label in group.labels}
    pods = [pod for pod in inventory.workloads if _may_run(pod, labels, group.taints, inventory)]
    return _strict_budgets(pods, inventory)


def blockers_of_pool(pool: NodePool, inventory: Inventory) -> Iterator[Notice]:
    for budget in drift_budgets(pool):
        if budget.nodes.value in _ZERO:
            hours = " while its schedule is active" if budget.schedule.asked else ""
            message = f"a budget of {budget.nodes.value} lets Karpenter replace no node{hours}"
            yield Notice.at(budget.nodes.place.span, message)
    if pool.do_not_disrupt.value == "true":
        message = f"the pool marks its nodes {DO_NOT_DISRUPT}, so Karpenter replaces none"
        yield Notice.at(pool.do_not_disrupt.place.span, message)
    if pool.grace_period.asked:
        return  # Karpenter then replaces drifted nodes even if pods block eviction.
    labels = {_POOL_LABEL: pool.name, **{label.key: label.value for label in pool.labels}}
    pods = [pod for pod in inventory.workloads if _may_run(pod, labels, pool.taints, inventory)]
    yield from _strict_budgets(pods, inventory)
    for pod in pods:
        if pod.do_not_disrupt.value == "true" and least_pods(pod, inventory).value != 0:
            message = f"Karpenter replaces no node that runs {pod.name}, which has {DO_NOT_DISRUPT}"
            yield Notice.at(pod.do_not_disrupt.place.span, message)


def drift_budgets(pool: NodePool) -> list[NodeBudget]:
    """Returns the pool's disruption budgets that surely apply to drifted nodes."""
    known = (budget for budget in pool.budgets or () if not budget.reasons.unknown)
    return [budget for budget in known if "Drifted" in (budget.reasons.value or ("Drifted",))]


def _strict_budgets(pods: Sequence[Workload], inventory: Inventory) -> Iterator[Notice]:
    for position, budget in enumerate(inventory.budgets):
        held = inventory.once(("held by", position), partial(demands_all, budget, inventory))
        limit = stated_limit(budget)
        is_count = limit is budget.min_available and limit.value != "100%"
        if not held or (is_count and find(inventory, OTHER_REPLICA_CONTROL)):
            continue
        if pod := next((pod for pod in pods if budget.selects(pod)), None):
            message = (
                f"a PodDisruptionBudget with {limit.name}: {limit.value} lets no pod of "
                f"{pod.name} be evicted"
            )
            yield Notice.at(limit.place.span, message)


def _may_run(
    pod: Workload, labels: Mapping[str, str | None], taints: Sequence[Taint], inventory: Inventory
) -> bool:
    """Whether the pod's node selector and tolerations may allow it to run on these nodes."""
    for key, wanted in pod.node_selector.items():
        if key not in labels and key in inventory.once("node labels", partial(_labels, inventory)):
            return False
        if wanted and labels.get(key) not in (wanted, None):
            return False
    lasting = (taint for taint in taints if taint.key and not taint.is_startup)
    repelling = {taint.key for taint in lasting if taint.effect.value in _REPELLING}
    return pod.tolerated is None or repelling <= pod.tolerated


def _labels(inventory: Inventory) -> set[str]:
    """Returns the label keys that groups and pools set. Any other key may be on every node."""
    owners: list[NodeGroup | NodePool] = [*inventory.groups, *inventory.node_pools]
    return {_POOL_LABEL, *(label.key for owner in owners for label in owner.labels)}
