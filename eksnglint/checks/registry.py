"""What a rule yields, and the ways to register one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from eksnglint.cluster.remedies import Remedy
from eksnglint.model.change import Proposal
from eksnglint.model.dropped import Dropped
from eksnglint.model.finding import Severity
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place, Setting
from eksnglint.resources.inventory import Inventory


class Fault(NamedTuple):
    place: Place
    message: str
    why: str = ""
    help: str = ""
    proposal: Proposal | None = None
    severity: Severity | None = None  # None uses the rule's default severity.
    related: tuple[tuple[Place, str], ...] = ()
    # The affected group, or the address of another kind of subject.
    subject: NodeGroup | str = ""
    # Remedies that cancel the fault. If one may be in unread text, the fault becomes an unchecked
    # notice.
    unless: tuple[Remedy, ...] = ()


Faults = Iterator[Fault]
InventoryCheck = Callable[[Inventory], Faults]
GroupCheck = Callable[[NodeGroup, Inventory], Faults]
DroppedCheck = Callable[[Dropped], Faults]

CHECKS: dict[str, list[InventoryCheck]] = {}


def inventory_rule(name: str) -> Callable[[InventoryCheck], InventoryCheck]:
    def register(check: InventoryCheck) -> InventoryCheck:
        CHECKS.setdefault(name, []).append(check)
        return check

    return register


def group_rule(name: str) -> Callable[[GroupCheck], GroupCheck]:
    def register(check: GroupCheck) -> GroupCheck:
        @inventory_rule(name)
        def each_group(inventory: Inventory) -> Faults:
            for group in inventory.groups:
                for fault in check(group, inventory):
                    yield fault._replace(subject=group)

        return check

    return register


def dropped_rule(name: str) -> Callable[[DroppedCheck], DroppedCheck]:
    """Registers a rule that judges each dropped input of a group, a cluster or a pool."""

    def register(check: DroppedCheck) -> DroppedCheck:
        @inventory_rule(name)
        def each_input(inventory: Inventory) -> Faults:
            for dropped, subject in dropped_inputs(inventory):
                for fault in check(dropped):
                    yield fault._replace(subject=subject)

        return check

    return register


def dropped_inputs(inventory: Inventory) -> Iterator[tuple[Dropped, NodeGroup | str]]:
    for group in inventory.groups:
        yield from ((dropped, group) for dropped in group.dropped)
    for cluster in inventory.clusters:
        for ignored in cluster.dropped:
            yield from ((ignored, subject) for subject in cluster.groups or [cluster.address])
    for pool in inventory.node_pools:
        yield from ((dropped, pool.address) for dropped in pool.dropped)


def about(
    dropped: Dropped, effect: str, why: str, help: str, proposal: Proposal | None = None
) -> Fault:
    """Builds a fault about an input. `effect` is the message that follows the input's name."""
    setting, is_harmless = dropped.setting, dropped.changes_nothing or dropped.serves_others
    severity: Severity | None = "note" if is_harmless else None
    return Fault(setting.place, f"{setting.name} {effect}", why, help, proposal, severity)


def stated(setting: Setting[Any]) -> str:
    """Describes a setting for a message, with its value if that is known."""
    if setting.value is None:
        return setting.name
    if not setting.given:
        return f"the default {setting.name} of {setting.value}"
    return f"{setting.name} = {setting.value}"
