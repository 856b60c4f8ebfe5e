"""Getters for a node's labels and taints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from eksnglint.fields.subject import Subject, free_text, unknown
from eksnglint.fields.types import TEXT, Field, one_of, record
from eksnglint.model.boot import Label, Taint
from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.text import HOLE

T = TypeVar("T")

_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
}


class _Tainted(NamedTuple):
    subject: Subject
    taint: Taint

    def key(self) -> Fact:
        return free_text(self.taint.key, self.taint.effect.place)

    def value(self) -> Fact:
        fact = self.subject.fact(self.taint.value)
        if not fact.value:
            return fact
        return free_text(fact.value, self.taint.value.place, self.taint.key or "")

    def effect(self) -> Fact:
        fact = self.subject.fact(self.taint.effect)
        if not self.taint.through_eks_api:
            return fact
        return fact._replace(value=_EFFECTS.get(fact.value, fact.value))


def _as_kubectl_writes_it(taint: dict[str, str]) -> str:
    assigned = f"={taint['value']}" if taint["value"] else ""
    return f"{taint['key']}{assigned}:{taint['effect']}"


TAINT = record(
    Field("key", TEXT, _Tainted.key, "The taint's key"),
    Field("value", TEXT, _Tainted.value, "Its value, if it has one"),
    Field("effect", one_of(*_EFFECTS.values()), _Tainted.effect, "In Kubernetes' spelling"),
    summary=_as_kubectl_writes_it,
)


def labels(subject: Subject) -> Fact:
    group = subject.group
    own = [*group.boot.kubelet.labels, *group.labels]
    by_pool = list(map(_label_map, _by_pool(group, own, lambda pool: pool.labels)))
    shown = {
        key: fact
        if all(key in other and other[key].value == fact.value for other in by_pool)
        else unknown("its node pools differ", fact.place)
        for key, fact in by_pool[0].items()
        if HOLE not in key and all(key in other for other in by_pool)
    }
    hidden = any(HOLE in key for of_pool in by_pool for key in of_pool)
    if hidden:  # One that may not be there at all has no value.
        shown = {key: fact for key, fact in shown.items() if not fact.unknown}
    why = _why_more(group, all(of_pool.keys() == by_pool[0].keys() for of_pool in by_pool))
    place = next((fact.place.parent for fact in shown.values() if fact.place), None)
    return Fact(shown, place, bool(place and place.sites), why, unknown=bool(why or hidden))


def taints(subject: Subject) -> Fact:
    group = subject.group
    own = [*group.taints, *group.boot.kubelet.taints]
    by_pool = _by_pool(group, own, lambda pool: pool.taints)
    facts = [
        [_taint(subject, taint) for taint in of_pool if taint.key != HOLE] for of_pool in by_pool
    ]
    plain = [[taint.plain() for taint in of_pool] for of_pool in facts]
    shown = [taint for taint in facts[0] if all(taint.plain() in other for other in plain)]
    why = _why_more(group, all(len(of_pool) == len(shown) for of_pool in facts))
    is_open = any(taint.key == HOLE for of_pool in by_pool for taint in of_pool)
    around = (step for taint in shown if taint.place for step in taint.place.lineage())
    place = next((step for step in around if step.name == "taints" and step.sites), None)
    return Fact(shown, place, bool(place), why, unknown=bool(why or is_open))


def _taint(subject: Subject, taint: Taint) -> Fact:
    parts = TAINT.facts_of(_Tainted(subject, taint))
    return Fact(parts, parts["effect"].place, parts["effect"].is_typed)


def _label_map(labels: Sequence[Label]) -> dict[str, Fact]:
    return {label.key: free_text(label.value, label.place, label.key) for label in labels}


def _by_pool(
    group: NodeGroup, own: list[T], of_pool: Callable[[NodePool], Sequence[T]]
) -> list[list[T]]:
    """What the nodes of each pool get. A group with no pools counts as one."""
    return [[*own, *of_pool(pool)] for pool in group.pools] or [list(own)]


def _why_more(group: NodeGroup, pools_agree: bool) -> str:
    """Why nodes may have more labels or taints than those that are seen, if they may."""
    sees_pools = group.pools and all(pool.node_class for pool in group.pools)
    if group.kind == "karpenter" and not sees_pools:
        return "not all of its NodePools could be read"
    if not pools_agree:
        return "its node pools differ"
    return "" if group.boot.complete else "its user data may add more"
