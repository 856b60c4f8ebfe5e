"""Node classes and pools that do not select or protect what they seem to."""

from __future__ import annotations

import re

from eksnglint.checks.registry import Fault, Faults, estate_rule
from eksnglint.data.instances import well_known_labels
from eksnglint.model.estate import Estate
from eksnglint.model.group import OS_NAMES
from eksnglint.model.kubernetes import NodeBudget, Requirement
from eksnglint.model.schedule import covers_the_week
from eksnglint.model.spelling import near_miss

_PLATFORM_DOMAIN = re.compile(
    r"(^|\.)(kubernetes\.io|k8s\.io|karpenter\.\w+|k8s\.aws|eks\.amazonaws\.com)/"
)
# `amazon-eks-node-*` also matches AL2023's names; a wildcard where the version goes, any version.
_ANY_VERSION = re.compile(
    r"(?:amazon-eks-(?:gpu-|arm64-)?node|bottlerocket(?:-aws-k8s)?|amazon-eks-node-al2023)-?\*[^.]*"
)


@estate_rule("karpenter-ami-family-mismatch")
def karpenter_ami_family_mismatch(estate: Estate) -> Faults:
    why = "The node gets user data for another system, never joins, and is relaunched in a loop."
    for image in estate.node_class_images:
        family = (image.family.value or "").lower()
        if family in ("", "custom"):
            continue
        if image.alias.value and image.alias.value != family:
            message = f"amiFamily is {image.family.value}, but the alias is for {image.alias.value}"
            yield Fault(
                image.family.place,
                message,
                "The API server refuses the pair.",
                "remove amiFamily",
                subject=image.address,
            )
        for name, os in image.name_patterns:
            fits = (
                os is None
                or family == os
                or (os, family) == ("ubuntu", "al2")
                or (os == "windows" and family.startswith(os))
            )
            if os and not fits:
                message = (
                    f"amiFamily is {image.family.value}, but this name "
                    f"selects {OS_NAMES[os]} images"
                )
                yield Fault(
                    name.place,
                    message,
                    why,
                    "make the two agree, or use an alias",
                    subject=image.address,
                )
            elif _ANY_VERSION.fullmatch(name.value or ""):
                message = f"{name.value} matches images of several systems or Kubernetes versions"
                remedy = "use an alias, or a name with the Kubernetes version"
                yield Fault(
                    name.place,
                    message,
                    "Karpenter takes the newest, whatever it is for.",
                    remedy,
                    severity="warning",
                    subject=image.address,
                )


def _label_meant(key: str) -> str | None:
    known = sorted(label for label in well_known_labels() if "beta." not in label)
    if key in well_known_labels():
        return None
    same_name = [label for label in known if label.partition("/")[2] == key.partition("/")[2]]
    return near_miss(key, known) or (
        same_name[0] if same_name and _PLATFORM_DOMAIN.search(key) else None
    )


def _contradicts(term: Requirement, terms: tuple[Requirement, ...]) -> bool:
    same_key = [other for other in terms if other.known and other.key.value == term.key.value]
    values = term.values.value if term.known and term.operator == "In" else None
    return bool(values) and not any(
        all(other.allows(v) for other in same_key) for v in values or ()
    )


@estate_rule("karpenter-requirement-unknown")
def karpenter_requirement_unknown(estate: Estate) -> Faults:
    for pool in estate.node_pools:
        for term in pool.requirements:
            if meant := _label_meant(term.key.value) if term.key.value else None:
                why = (
                    "Karpenter takes it for a label of your own, which rules out no instance type."
                )
                message = f"{term.key.value} is not a label that Karpenter knows"
                yield Fault(term.key.place, message, why, f"use {meant}", subject=pool.address)
        clashing = [term for term in pool.requirements if _contradicts(term, pool.requirements)]
        if clashing or pool.instance_types == ():
            term = (clashing or pool.requirements)[0]
            place = term.place if clashing else term.place.parent or term.place
            message = "no instance type meets all of these requirements"
            yield Fault(
                place,
                message,
                "The pool can never launch a node.",
                "loosen one of them",
                subject=pool.address,
            )


def _is_a_window(budget: NodeBudget) -> bool:
    """It allows some disruption, on a schedule."""
    return budget.schedule.given and budget.nodes.given and budget.nodes.value not in ("0", "0%")


@estate_rule("karpenter-budget-window-inverted")
def karpenter_budget_window_inverted(estate: Estate) -> Faults:
    for pool in estate.node_pools:
        if not pool.budgets or any(budget.reasons.unknown for budget in pool.budgets):
            continue
        for reason in ("Drifted", "Underutilized"):
            applying = [b for b in pool.budgets if reason in (b.reasons.value or (reason,))]
            windows = [(b.schedule.value or "", b.duration.value or "") for b in applying]
            if applying and all(map(_is_a_window, applying)) and covers_the_week(windows) is False:
                message = f"outside this schedule, nothing limits the disruption of {reason} nodes"
                why = "A budget only restricts while it is active; it does not open a window."
                remedy = 'schedule nodes: "0" for the hours that you want to protect'
                yield Fault(applying[0].schedule.place, message, why, remedy, subject=pool.address)
