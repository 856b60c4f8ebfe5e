"""Flags, labels and taints that the kubelet is started with."""

from __future__ import annotations

import re

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.data import kubelet as facts
from eksnglint.model.boot import Taint
from eksnglint.model.change import Change, Proposal, ReplaceText, SetValue
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.quantity import dotted
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory

_NEVER_JOINS = "The kubelet exits at startup, so the node never joins."
_API_EFFECTS = {
    "NoSchedule": "NO_SCHEDULE",
    "NoExecute": "NO_EXECUTE",
    "PreferNoSchedule": "PREFER_NO_SCHEDULE",
}
_CAPACITY_KEY = r"(?i)life-?cycle|capacity|purchase|market|spot"
_CAPACITY_VALUE = r"(?i)(ec2)?spot|on[-_]?demand|normal"


@group_rule("restricted-node-label")
def restricted_node_label(group: NodeGroup, inventory: Inventory) -> Faults:
    for label in (*group.labels, *group.boot.kubelet.labels):
        domain = label.key.partition("/")[0]
        # An unresolved label may still be allowed, unless its domain is known to be node-role.
        is_open = HOLE in domain or (HOLE in label.key and not domain.startswith("node-role."))
        if not is_open and not facts.may_self_label(label.key):
            message = f"the kubelet is not allowed to set the label {label.key}"
            yield Fault(
                label.place,
                message,
                _NEVER_JOINS,
                "use node.kubernetes.io/role, or a domain of your own",
            )


@group_rule("redundant-capacity-label")
def redundant_capacity_label(group: NodeGroup, inventory: Inventory) -> Faults:
    for label in group.boot.kubelet.labels if group.kind == "managed" else ():
        value = label.value or ""
        says_so = re.fullmatch(_CAPACITY_VALUE, value) or (
            value == "true" and "spot" in label.key.lower()
        )
        if (
            says_so
            and re.search(_CAPACITY_KEY, label.key)
            and not label.key.startswith("eks.amazonaws.com/")
        ):
            message = (
                f"{label.key} duplicates the label eks.amazonaws.com/capacityType, which EKS sets"
            )
            why = "Nothing breaks, but the label ties the group to custom user data."
            yield Fault(
                label.place, message, why, "select on EKS's label, or move this one to labels"
            )


@group_rule("kubelet-flag-removed")
def kubelet_flag_removed(group: NodeGroup, inventory: Inventory) -> Faults:
    version = group.kubelet_version
    for option in group.boot.kubelet.options:
        removed = facts.removed_in(option.name) if option.is_flag else None
        if removed and version and version >= removed:
            message = (
                f"--{option.name} was removed in kubelet {dotted(removed)}, and this group runs "
                f"{dotted(version)}"
            )
            yield Fault(option.place, message, _NEVER_JOINS, "delete the flag")


@group_rule("control-plane-flag-on-node")
def control_plane_flag_on_node(group: NodeGroup, inventory: Inventory) -> Faults:
    for option in group.boot.kubelet.options:
        if advice := facts.control_plane_advice(option.name):
            is_fatal = option.is_flag or (group.os is OS.BOTTLEROCKET and group.kind != "karpenter")
            why = (
                "The node rejects it, and never joins the cluster."
                if is_fatal
                else "The kubelet ignores it."
            )
            message = f"{option.place.name} is an option of the control plane, not of the kubelet"
            yield Fault(option.place, message, why, f"delete it. {advice}")


@group_rule("max-pods-override-lost")
def max_pods_override_lost(group: NodeGroup, inventory: Inventory) -> Faults:
    export, is_stock = group.boot.max_pods_export, group.image.custom is False
    if export and is_stock and group.kind == "managed" and group.os in (OS.AL2, OS.AMAZON_LINUX):
        why = "EKS calls bootstrap.sh afterwards, with arguments of its own."
        remedy = (
            "on AL2023, set maxPods in a NodeConfig; on AL2, pin the image "
            "and call bootstrap.sh yourself"
        )
        yield Fault(export, "setting this variable does not change the pod limit", why, remedy)


def _misspelt(taint: Taint, subject: NodeGroup | str) -> Faults:
    effect = taint.effect.value or ""
    meant = next(
        (name for name in _API_EFFECTS if name.lower() == re.sub("[-_]", "", effect).lower()), None
    )
    right = meant and (_API_EFFECTS[meant] if taint.through_eks_api else meant)
    if not right or right == effect:
        return
    place = taint.effect.place
    change: Change = SetValue(place, right)
    # The effect may be the tail of a longer string, such as `key=value:NoSchedule`.
    if place.sites and (at := (typed := place.sites[0].value).text.rfind(effect)) >= 0:
        start = typed.start + at
        change = ReplaceText(Span(typed.source, start, start + len(effect)), right, place)
    layer = "the EKS API" if taint.through_eks_api else "Kubernetes"
    why = (
        "The plan fails on it."
        if taint.through_eks_api
        else "Kubernetes rejects the taint, so no node joins."
    )
    # A value from a variable or local may also be used by a toleration, which spells it
    # differently.
    is_private = len(place.sites) == 1 or all(
        site.key and site.key.text.strip('"') == place.name for site in place.sites
    )
    held_back = (
        ""
        if is_private
        else "a toleration may use the same value, and needs the Kubernetes spelling"
    )
    proposal = Proposal(f"write {right}", (change,), replaces_nodes=False, held_back=held_back)
    yield Fault(
        place,
        f"{layer} spells this taint effect {right}, not {effect}",
        why,
        f"write {right}",
        proposal,
        subject=subject,
    )


@inventory_rule("taint-effect-spelling")
def taint_effect_spelling(inventory: Inventory) -> Faults:
    for group in inventory.groups:
        for taint in group.taints:
            yield from _misspelt(taint, group)
        for taint in group.boot.kubelet.taints:
            for fault in _misspelt(taint, group):
                # Fixing it changes the user data.
                yield fault._replace(
                    proposal=fault.proposal and fault.proposal._replace(replaces_nodes=True)
                )
    for pool in inventory.node_pools:
        for taint in pool.taints:
            yield from _misspelt(taint, pool.address)
