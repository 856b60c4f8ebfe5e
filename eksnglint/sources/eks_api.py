"""Inputs that the module and the plain resource both hand to the EKS API unchanged."""

from __future__ import annotations

from eksnglint.model.boot import Label, Taint
from eksnglint.model.group import AutoscalerTags
from eksnglint.values.node import Node

NODE_TEMPLATE_TAG = "k8s.io/cluster-autoscaler/node-template/"


def labels(node: Node) -> tuple[Label, ...]:
    return tuple(
        Label(key, label.string().value, label.place.at_key())
        for key, label in node.possible_children()
        if key is not None
    )


def taints(node: Node, through_eks_api: bool = True) -> tuple[Taint, ...]:
    return tuple(
        Taint(taint.get("key").string().value, taint.get("effect").string(), through_eks_api)
        for taint in node.children()
    )


def managed_tags(tags: Node, remedy: str) -> AutoscalerTags:
    """A managed group's tags do not reach its Auto Scaling group."""
    stranded = [name for name in tags.names() if name.startswith(NODE_TEMPLATE_TAG)]
    return AutoscalerTags(
        frozenset(), {name: tags.get(name).place.at_key() for name in stranded}, remedy
    )
