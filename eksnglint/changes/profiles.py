"""Describes a group's nodes, and what can block their drain, as plain data."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.cluster import evictions
from eksnglint.model.group import NodeGroup
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.sent import Profile, Sent
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.sources.shared.manifest import KubernetesObject

_DEFAULT_BUDGET = "10%"  # The default disruption budget of a Karpenter NodePool.


def profile_of(
    sent: Sent, resource: Resource, group: NodeGroup | None, inventory: Inventory
) -> Profile:
    system = group.os.label if group and group.os else ""
    if isinstance(resource, KubernetesObject) and resource.type != "ClusterConfig":
        own = [pool for pool in inventory.node_pools if pool.place is resource.node.place]
        name = sent.settings.text("name")
        profile = _of_pools(own or (group.pools if group else ()), inventory)
        return profile._replace(system=system, object=name and f"{resource.type}/{name}")
    if group is None:
        return Profile()
    # An instance refresh terminates instances, and evicts nothing.
    blockers = evictions.blockers_of_group(group, inventory) if group.kind != "self-managed" else ()
    return Profile(system, group.launched_types, blockers=tuple(blockers))


def _of_pools(pools: Sequence[NodePool], inventory: Inventory) -> Profile:
    """Returns the pools' combined profile. The budgets are known only if all pools agree."""
    if not pools:
        return Profile()
    are_known = all(pool.instance_types for pool in pools)
    types = {name for pool in pools for name in pool.instance_types or ()} if are_known else ()
    budgets = set(map(_lasting_budgets, pools))
    blockers = (found for pool in pools for found in evictions.blockers_of_pool(pool, inventory))
    return Profile(
        types=tuple(sorted(types)),
        budgets=budgets.pop() if len(budgets) == 1 else None,
        blockers=tuple(dict.fromkeys(blockers)),
    )


def _lasting_budgets(pool: NodePool) -> tuple[str, ...] | None:
    if pool.budgets is None or any(b.reasons.unknown or b.nodes.unknown for b in pool.budgets):
        return None
    if not pool.budgets:
        return (_DEFAULT_BUDGET,)
    lasting = (budget for budget in evictions.drift_budgets(pool) if not budget.schedule.asked)
    return tuple(sorted(budget.nodes.value or "" for budget in lasting))
