"""Karpenter's `NodePool`."""

from __future__ import annotations

from eksnglint.data.instances import well_known_labels
from eksnglint.groups import eks_api
from eksnglint.model.kubernetes import DO_NOT_DISRUPT, NodeBudget, NodePool
from eksnglint.model.setting import Whose
from eksnglint.model.text import HOLE
from eksnglint.sources.karpenter import limits
from eksnglint.sources.karpenter.selection import allowed_types
from eksnglint.sources.shared.manifest import Manifest, requirements, template_of

_NOT_OF_TYPES = ("topology.kubernetes.io/zone", "karpenter.sh/capacity-type")


def read(pool: Manifest) -> NodePool:
    template, disruption = template_of(pool), pool.spec.get("disruption")
    reference, terms = template.get("nodeClassRef"), template.get("requirements")
    # Auto Mode and other clouds share this kind, but have labels of their own.
    is_ec2 = reference.get("kind").text().chars in ("", HOLE, "EC2NodeClass")
    own_labels = set(pool.spec.get("template", "metadata", "labels").names()) - well_known_labels()
    stated = tuple(
        term for term in requirements(terms) if is_ec2 and term.key.value not in own_labels
    )
    budgets = tuple(
        NodeBudget(
            budget.place,
            budget.get("nodes").string().otherwise("10%", Whose.LAUNCHER),
            budget.get("reasons").strings(),
            budget.get("schedule").string(),
            budget.get("duration").string(),
        )
        for budget in disruption.get("budgets").children()
    )
    is_known = (
        is_ec2
        and not terms.partial
        and all(term.known or term.key.value in _NOT_OF_TYPES for term in stated)
    )
    return NodePool(
        pool.address,
        pool.node.place,
        node_class=reference.get("name").text().chars if is_ec2 else None,
        requirements=stated,
        instance_types=allowed_types(stated) if is_known else None,
        taints=tuple(
            taint._replace(is_startup=key == "startupTaints")
            for key in ("taints", "startupTaints")
            for taint in eks_api.taints(template.get(key), False)
        ),
        budgets=None if disruption.get("budgets").partial else budgets,
        consolidates=disruption.get("consolidationPolicy").text().chars not in ("WhenEmpty", HOLE)
        and disruption.get("consolidateAfter").text().chars != "Never",
        dropped=tuple(limits.in_pool(pool)),
        labels=eks_api.labels(pool.spec.get("template", "metadata", "labels")),
        name=pool.name,
        do_not_disrupt=pool.spec.get(
            "template", "metadata", "annotations", DO_NOT_DISRUPT
        ).string(),
        grace_period=template.get("terminationGracePeriod").string(),
        may_hide_taints=lambda: template.get("startupTaints").partial or pool.may_be_patched(),
    )
