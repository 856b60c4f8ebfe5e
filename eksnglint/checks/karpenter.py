"""Node classes and pools that do not select, set or protect what they seem to."""

from __future__ import annotations

import re
from functools import cache

from eksnglint.checks.registry import Fault, Faults, about, dropped_rule, inventory_rule
from eksnglint.cluster.versions import karpenter_version
from eksnglint.data.instances import label_column, well_known_labels
from eksnglint.model.change import Proposal
from eksnglint.model.dropped import Dropped, Outdated, Overridden
from eksnglint.model.finding import Severity
from eksnglint.model.kubernetes import NodeBudget, NodeClassImage, NodePool, Requirement
from eksnglint.model.platform import OS
from eksnglint.model.schedule import covers_the_week
from eksnglint.model.spelling import near_miss
from eksnglint.resources.inventory import Inventory

_PLATFORM_DOMAIN = r"(^|\.)(kubernetes\.io|k8s\.io|karpenter\.\w+|k8s\.aws|eks\.amazonaws\.com)/"
# Stock image names, up to where the Kubernetes minor version starts.
_STOCK_NAMES = (
    *(f"amazon-eks-{variant}node-1." for variant in ("", "gpu-", "arm64-")),
    *(
        f"amazon-eks-node-al2023-{arch}-{variant}-1."
        for arch in ("x86_64", "arm64")
        for variant in ("standard", "nvidia", "neuron")
    ),
    "bottlerocket-aws-k8s-1.",
)
# Common misspellings of these labels' values, in lower case and without separators.
_MISSPELT_VALUES = {
    "kubernetes.io/arch": {"x8664": "amd64", "x86": "amd64", "amd64": "amd64",
        "aarch64": "arm64", "arm": "arm64", "arm64": "arm64"},
    "karpenter.sh/capacity-type": {"spot": "spot", "ondemand": "on-demand", "reserved": "reserved"},
}  # fmt: skip
# Karpenter sets these itself, so a key of the same name in another domain is the author's own.
_NOT_SELECTORS = ("karpenter.sh/nodepool", "karpenter.k8s.aws/ec2nodeclass")
_NAMING_LABELS = (
    "karpenter.k8s.aws/instance-category",
    "karpenter.k8s.aws/instance-family",
    "karpenter.k8s.aws/instance-size",
    "node.kubernetes.io/instance-type",
)


def _is_too_wide(pattern: str) -> bool:
    head, wildcard, tail = pattern.partition("*")
    is_stock = len(head) >= len("amazon-eks") and any(
        name.startswith(head.rstrip("0123456789") if "1." in head else head)
        for name in _STOCK_NAMES
    )
    if not (wildcard and is_stock):
        return False
    # Bottlerocket's own release is `v1.x`.
    names_version = re.search(r"(?<![v\d])1\.\d\d", pattern)
    may_be_either = "amazon-eks-node-".startswith(head) and not re.search(
        "al2023|standard|node-1", tail
    )
    return may_be_either or not names_version


@inventory_rule("karpenter-ami-family-mismatch")
def karpenter_ami_family_mismatch(inventory: Inventory) -> Faults:
    for image in inventory.node_class_images:
        if (image.family.value or "Custom") != "Custom":
            yield from (fault._replace(subject=image.address) for fault in _mismatches(image))


def _mismatches(image: NodeClassImage) -> Faults:
    stated, family = f"amiFamily is {image.family.value}", str(image.family.value).lower()
    if image.alias.value and image.alias.value != family:
        message = f"{stated}, but the alias is for {image.alias.value}"
        yield Fault(
            image.family.place,
            message,
            "The API server rejects an amiFamily that differs from the alias.",
            "remove amiFamily",
        )
    for name, os, is_narrowed in image.names:
        fits = os == family or (os, family[:7]) in ((OS.UBUNTU, "al2"), (OS.WINDOWS, "windows"))
        if os and not fits:
            message = f"{stated}, but this name selects {os.label} images"
            why = (
                "The node gets user data for another operating system, never joins, and is "
                "relaunched in a loop."
            )
            # Canonical decides which formats its images take, and may add one.
            severity: Severity | None = "warning" if os is OS.UBUNTU else None
            yield Fault(
                name.place,
                message,
                why,
                "make amiFamily match the AMI, or use an alias",
                None,
                severity,
            )
        elif not is_narrowed and _is_too_wide(name.value or ""):
            message = (
                f"{name.value} matches images of several operating systems or Kubernetes versions"
            )
            why = "Karpenter uses the newest match, even if it is for the wrong system or version."
            remedy = (
                "use an alias, or a name that includes the operating system and the Kubernetes "
                "version"
            )
            yield Fault(name.place, message, why, remedy, severity="warning")


def _label_meant(key: str) -> str | None:
    if key in well_known_labels():
        return None
    known = sorted(k for k in well_known_labels() if "beta." not in k and k not in _NOT_SELECTORS)
    same_name = [label for label in known if label.partition("/")[2] == key.partition("/")[2]]
    # Of the two zone labels, the one that Kubernetes defines sorts last.
    return near_miss(key, known) or (
        same_name[-1] if same_name and re.search(_PLATFORM_DOMAIN, key) else None
    )


def _misspelt_values(term: Requirement) -> dict[str, str]:
    """Maps each misspelt value to the correct one, unless that is listed too."""
    spellings = _MISSPELT_VALUES.get(term.key.value or "", {})
    values = (term.values.value or ()) if term.operator in ("In", "NotIn") else ()
    meant = {value: spellings.get(re.sub(r"[-_ ]", "", value.lower())) for value in values}
    return {value: right for value, right in meant.items() if right and right not in values}


def _misfiled_values(term: Requirement) -> Faults:
    """Reports a value under the wrong label, such as an instance family listed as a size."""
    key, values = str(term.key.value), term.values.value or ()
    if key not in _NAMING_LABELS or term.operator not in ("In", "NotIn"):
        return
    strays = [value for value in values if value not in _values_of(key)]
    for value in strays:
        if home := next((label for label in _NAMING_LABELS if value in _values_of(label)), None):
            message = f"{value} is a value of {home}, so it matches nothing under {key}"
            is_fatal = term.operator == "In" and len(strays) == len(values)
            why = (
                "The NodePool can never launch a node." if is_fatal else "The value has no effect."
            )
            remedy = f"remove it, or select on {home} instead"
            yield Fault(term.values.place, message, why, remedy)
            return


@cache
def _values_of(label: str) -> frozenset[str | None]:
    return frozenset(label_column(label).values())


def _contradicts(term: Requirement, terms: tuple[Requirement, ...]) -> bool:
    same_key = [other for other in terms if other.known and other.key.value == term.key.value]
    if not term.known or len(same_key) < 2:
        return False
    named = [value for other in same_key for value in other.values.value or ()]
    numbers = [int(value) for value in named if value.isdecimal() and len(value) < 20]
    # Also try the numbers next to each listed one, which may satisfy a Gt or Lt bound.
    nearby = {str(n + step) for n in numbers for step in (-1, 1)}
    candidates = [None, "0", "any other", *named, *nearby]
    return not any(all(other.allows(value) for other in same_key) for value in candidates)


@inventory_rule("karpenter-requirement-unknown")
def karpenter_requirement_unknown(inventory: Inventory) -> Faults:
    for pool in inventory.node_pools:
        yield from (fault._replace(subject=pool.address) for fault in _unmet_requirements(pool))


def _unmet_requirements(pool: NodePool) -> Faults:
    never = "The NodePool can never launch a node."
    for term in pool.requirements:
        key = term.key.value or ""
        if meant := _label_meant(key):
            why = (
                "Karpenter treats it as a custom label, so it does not restrict the instance types."
            )
            if key.startswith(("karpenter.sh/", "karpenter.k8s.aws/")):
                why = "The API server rejects unknown keys in Karpenter's own domains."
            message = f"{key} is not a label that Karpenter knows"
            yield Fault(term.key.place, message, why, f"use {meant}")
        elif slips := _misspelt_values(term):
            is_fatal = term.operator == "In" and slips.keys() == set(term.values.value or ())
            why = never if is_fatal else f"{' and '.join(slips)} matches nothing."
            remedy = f"use {' and '.join(dict.fromkeys(slips.values()))}"
            yield Fault(term.values.place, f"this is not a valid value of {key}", why, remedy)
        else:
            yield from _misfiled_values(term)
    clashing = [term for term in pool.requirements if _contradicts(term, pool.requirements)]
    if clashing or pool.instance_types == ():
        first = (clashing or pool.requirements)[0].place
        place = first if clashing else first.parent or first
        message = "no instance type meets all of these requirements"
        yield Fault(place, message, never, "loosen one of them")


def _is_a_window(budget: NodeBudget) -> bool:
    """Whether the budget has a schedule and allows some disruption."""
    return budget.schedule.given and budget.nodes.value not in (None, "0", "0%")


@inventory_rule("karpenter-budget-window-inverted")
def karpenter_budget_window_inverted(inventory: Inventory) -> Faults:
    for pool in inventory.node_pools:
        if not pool.budgets or any(budget.reasons.unknown for budget in pool.budgets):
            continue
        for reason in ("Drifted", "Underutilized") if pool.consolidates else ("Drifted",):
            applying = [b for b in pool.budgets if reason in (b.reasons.value or (reason,))]
            windows = [(b.schedule.value or "", b.duration.value or "") for b in applying]
            if applying and all(map(_is_a_window, applying)) and covers_the_week(windows) is False:
                message = f"outside this schedule, nothing limits the disruption of {reason} nodes"
                why = (
                    "A budget limits disruption only while its schedule is active. It is not a "
                    "maintenance window."
                )
                remedy = (
                    'add a budget with nodes: "0" and a schedule for the hours that you want to '
                    "protect"
                )
                yield Fault(applying[0].schedule.place, message, why, remedy, subject=pool.address)


@dropped_rule("karpenter-setting-overridden")
def karpenter_setting_overridden(dropped: Dropped) -> Faults:
    match dropped.reason:
        case Overridden("written-by-karpenter", instead, condition=condition):
            remedy = f"set {instead}" if instead else "remove it"
            why = f"Karpenter writes this setting itself {condition}".rstrip() + "."
            fault = about(dropped, "has no effect", why, remedy)
            yield fault._replace(severity=fault.severity or "warning") if condition else fault
        case Overridden("replaced", field, section, only_lately):
            why = f"{section}.{field} replaces it."
            fault = about(dropped, "has no effect", why, f"keep the one in {section}")
            yield fault._replace(severity=fault.severity or "warning") if only_lately else fault
        case Overridden("not-kept", instead, section):
            why = f"Karpenter keeps only the {section} keys that it knows; a newer release may."
            remedy = f"set it from a bootstrap command with apiclient, or use {instead}"
            yield about(dropped, "is dropped", why, remedy)._replace(severity="warning")


@dropped_rule("karpenter-outdated-field")
def karpenter_outdated_field(dropped: Dropped) -> Faults:
    if not isinstance(reason := dropped.reason, Outdated) or reason.problem == "required-before":
        return
    effect = {
        "moved": "has moved",
        "missing-keys": f"needs {' and '.join(reason.missing)}",
        "removed-value": f"cannot be {dropped.setting.value}",
        "has-version": "takes no version",
        "pruned": "is not a field",
    }[reason.problem]
    why = "The object declares the v1 API, but this part is written for an earlier API version."
    remedy, changes = reason.advice.text, reason.advice.changes
    proposal = Proposal(remedy, changes, replaces_nodes=False) if changes else None
    fault = about(dropped, f"{effect} in v1", why, remedy, proposal)
    if reason.problem == "pruned":
        why = (
            "kubectl rejects the object, and tools without strict validation silently drop the "
            "field."
        )
        fault = fault._replace(why=why, severity="warning")
    yield fault


@inventory_rule("karpenter-outdated-field")
def karpenter_field_still_required(inventory: Inventory) -> Faults:
    for pool in inventory.node_pools:
        for dropped in pool.dropped:
            if (
                isinstance(reason := dropped.reason, Outdated)
                and reason.problem == "required-before"
            ):
                effect = f"needs {' and '.join(reason.missing)} in v1"
                why = "Karpenter requires it from 1.0 to 1.14; later releases give it a default."
                fault = about(dropped, effect, why, reason.advice.text)._replace(
                    subject=pool.address
                )
                version = karpenter_version(inventory)
                is_known = version is not None and (1, 0) <= version < (1, 15)
                yield fault if is_known else fault._replace(severity="warning")
