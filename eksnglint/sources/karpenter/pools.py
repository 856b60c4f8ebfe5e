"""Karpenter's `NodePool`."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.change import Proposal, SetValue
from eksnglint.model.group import Cause, Dropped
from eksnglint.model.kubernetes import NodeBudget, NodePool
from eksnglint.sources import eks_api
from eksnglint.sources.karpenter.selection import allowed_types
from eksnglint.sources.manifest import Manifest, requirements
from eksnglint.values.node import Node


def is_pool(manifest: Manifest) -> bool:
    return manifest.kind == "NodePool" and manifest.api_version.startswith("karpenter.sh/")


def template_of(pool: Manifest) -> Node:
    return pool.spec.get("template", "spec")


def read(pool: Manifest) -> NodePool:
    template, disruption = template_of(pool), pool.spec.get("disruption")
    reference, terms = template.get("nodeClassRef"), template.get("requirements")
    # Auto Mode and other clouds share this kind, but have labels of their own.
    is_ec2 = reference.get("kind").text().chars in ("", "EC2NodeClass")
    own_labels = pool.spec.get("template", "metadata", "labels").names()
    stated = tuple(
        term for term in requirements(terms) if is_ec2 and term.key.value not in own_labels
    )
    budgets = tuple(
        NodeBudget(
            budget.place,
            budget.get("nodes").string(),
            budget.get("reasons").strings(),
            budget.get("schedule").string(),
            budget.get("duration").string(),
        )
        for budget in disruption.get("budgets").children()
    )
    is_known = is_ec2 and not terms.partial and all(term.known for term in stated)
    return NodePool(
        pool.address,
        pool.node.place,
        node_class=reference.get("name").text().chars if is_ec2 else None,
        requirements=stated,
        instance_types=allowed_types(stated) if is_known else None,
        taints=tuple(
            t for k in ("taints", "startupTaints") for t in eks_api.taints(template.get(k), False)
        ),
        budgets=None if disruption.get("budgets").partial else budgets,
        dropped=tuple(_outdated(pool)) if pool.api_version == "karpenter.sh/v1" else (),
    )


def outdated(node: Node, effect: str, remedy: str, proposal: Proposal | None = None) -> Dropped:
    why = "The object declares the v1 API, and this is how v1beta1 had it."
    return Dropped(Cause.OUTDATED, node.anything(), effect, why, remedy, proposal)


def _outdated(pool: Manifest) -> Iterator[Dropped]:
    template, disruption = template_of(pool), pool.spec.get("disruption")
    policy = disruption.get("consolidationPolicy")
    if policy.string().value == "WhenUnderutilized":
        remedy = "use WhenEmptyOrUnderutilized"
        proposal = Proposal(remedy, (SetValue(policy.place, "WhenEmptyOrUnderutilized"),), False)
        yield outdated(policy, "cannot be WhenUnderutilized in v1", remedy, proposal)
    if disruption.names() and disruption.get("consolidateAfter").absent:
        yield outdated(
            disruption,
            "needs consolidateAfter in v1",
            "add consolidateAfter: 0s for the old behaviour",
        )
    if "expireAfter" in disruption.names():
        yield outdated(
            disruption.get("expireAfter"), "has moved in v1", "put it under spec.template.spec"
        )
    if "kubelet" in template.names():
        yield outdated(
            template.get("kubelet"),
            "has moved in v1",
            "put it in the EC2NodeClass, as spec.kubelet",
        )
    reference = template.get("nodeClassRef")
    missing = [key for key in ("group", "kind") if reference.names() and reference.get(key).absent]
    if missing:
        remedy = "give group: karpenter.k8s.aws and kind: EC2NodeClass, and no apiVersion"
        yield outdated(reference, f"needs {' and '.join(missing)} in v1", remedy)
