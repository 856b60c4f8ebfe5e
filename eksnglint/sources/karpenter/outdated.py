"""Syntax of Karpenter's earlier APIs in objects that declare v1."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.change import Advice, SetValue
from eksnglint.model.dropped import Dropped, Outdated
from eksnglint.schema.violation import Violation
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor

_MOVED_IN_CLASSES: dict[tuple[str, ...], str] = {
    ("amiSelector",): "use amiSelectorTerms",
    ("subnetSelector",): "use subnetSelectorTerms",
    ("securityGroupSelector",): "use securityGroupSelectorTerms",
}
_MOVED_IN_POOLS: dict[tuple[str, ...], str] = {
    ("disruption", "expireAfter"): "put it under spec.template.spec",
    ("template", "spec", "kubelet"): "put it in the EC2NodeClass, as spec.kubelet",
    ("ttlSecondsAfterEmpty",): "use spec.disruption.consolidateAfter",
    ("ttlSecondsUntilExpired",): "use spec.template.spec.expireAfter",
    ("providerRef",): "use spec.template.spec.nodeClassRef",
    ("consolidation",): "use spec.disruption.consolidationPolicy",
    ("kubeletConfiguration",): "put it in the EC2NodeClass, as spec.kubelet",
    ("labels",): "put it under spec.template.metadata",
    ("limits", "resources"): "put its keys directly under spec.limits",
    **{
        (key,): "put it under spec.template.spec"
        for key in ("requirements", "taints", "startupTaints")
    },
}
_REFERENCE = "set group: karpenter.k8s.aws and kind: EC2NodeClass, and remove apiVersion"


def _lacks(node: Cursor, remedy: str, *keys: str) -> Dropped:
    return Dropped(node.anything(), Outdated("missing-keys", Advice(remedy), keys))


def _moved(spec: Cursor, remedies: dict[tuple[str, ...], str]) -> Iterator[Dropped]:
    for path, remedy in remedies.items():
        node = spec.get(*path)
        if path[-1] in spec.get(*path[:-1]).names() and node.anything().asked:
            setting = node.anything()._replace(place=node.place.at_key())
            yield Dropped(setting, Outdated("moved", Advice(remedy)))


def explains(old_syntax: list[Dropped], violation: Violation) -> bool:
    """Whether old syntax explains a schema violation, at the same key or its replacement."""
    if violation.problem != "missing":
        places = [dropped.setting.place.at_key() for dropped in old_syntax]
        return violation.node.place.at_key() in places
    return any(
        reason.problem == "moved" or set(reason.missing).intersection(violation.missing)
        for reason in (dropped.reason for dropped in old_syntax)
        if isinstance(reason, Outdated)
    )


def in_class(node_class: Manifest) -> Iterator[Dropped]:
    spec = node_class.spec
    if node_class.api_version != "karpenter.k8s.aws/v1" or not spec.names():
        return
    yield from _moved(spec, _MOVED_IN_CLASSES)
    has_no_image = spec.get("amiSelectorTerms").absent and spec.get("amiSelector").absent
    if has_no_image and not node_class.may_be_patched():
        remedy = "add a term such as alias: al2023@<release>"
        yield _lacks(spec, remedy, "amiSelectorTerms")
    if spec.get("amiFamily").string().value == "Ubuntu":
        remedy = "use amiFamily: AL2 with the Ubuntu image's id, and map /dev/sda1"
        yield Dropped(spec.get("amiFamily").string(), Outdated("removed-value", Advice(remedy)))


def in_pool(pool: Manifest) -> Iterator[Dropped]:
    if pool.api_version != "karpenter.sh/v1":
        return
    yield from _moved(pool.spec, _MOVED_IN_POOLS)
    disruption = pool.spec.get("disruption")
    policy = disruption.get("consolidationPolicy")
    if policy.string().value == "WhenUnderutilized":
        value = "WhenEmptyOrUnderutilized"
        advice = Advice(f"use {value}", (SetValue(policy.place, value),))
        yield Dropped(policy.string(), Outdated("removed-value", advice))
    if (
        disruption.names()
        and disruption.get("consolidateAfter").absent
        and not pool.may_be_patched()
    ):
        remedy = "add consolidateAfter: 0s for the old behaviour"
        reason = Outdated("required-before", Advice(remedy), ("consolidateAfter",))
        yield Dropped(disruption.anything(), reason)
    reference = pool.spec.get("template", "spec", "nodeClassRef")
    missing = [key for key in ("group", "kind") if reference.names() and reference.get(key).absent]
    if missing and not pool.may_be_patched():
        yield _lacks(reference, _REFERENCE, *missing)
    elif "/" in reference.get("group").text().chars:
        yield Dropped(
            reference.get("group").anything(), Outdated("has-version", Advice(_REFERENCE))
        )
    elif not missing and "apiVersion" in reference.names():
        stale = reference.get("apiVersion")
        setting = stale.anything()._replace(place=stale.place.at_key())
        yield Dropped(setting, Outdated("pruned", Advice("remove it: group has taken its place")))
