"""What Karpenter refuses: its CRDs' schemas, and the rules that compare one field with another.

Those rules are from aws/karpenter-provider-aws v1.14.1, pkg/apis/crds, and from
nodeclaim_validation.go in kubernetes-sigs/karpenter.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from eksnglint.data.instances import well_known_labels
from eksnglint.data.schemas import ITEMS, schema
from eksnglint.model.dropped import Dropped, Outdated
from eksnglint.model.spelling import near_miss
from eksnglint.schema.scalars import is_placeholder
from eksnglint.schema.validate import violations
from eksnglint.schema.violation import Violation
from eksnglint.sources.karpenter import outdated
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.shared.validation import (
    BrokenLimit,
    as_dropped,
    conflicts,
    is_on,
    is_respelt_taint_effect,
    refused,
)
from eksnglint.values.cursor import Cursor

_ALIAS = r"(al2|al2023|bottlerocket|windows\d{4})@(.+)"
_RESTRICTED_TAG = (
    r"eks:eks-cluster-name|kubernetes\.io/cluster.*|karpenter\.sh/node(pool|claim)"
    r"|karpenter\.k8s\.aws/ec2nodeclass"
)
_RESTRICTED_LABEL = r"kubernetes\.io/hostname|(?!karpenter\.sh/capacity-type$)[^/]*karpenter\.sh/.*"
# For each field of a term, the others that it excludes.
_EXCLUSIVE_IN_TERMS: dict[str, dict[str, tuple[str, ...]]] = {
    "amiSelectorTerms": {
        "id": ("alias", "name", "tags", "owner"),
        "alias": ("name", "tags", "owner"),
    },
    "subnetSelectorTerms": {"id": ("tags",)},
    "securityGroupSelectorTerms": {"id": ("name", "tags"), "name": ("tags",)},
    "capacityReservationSelectorTerms": {"id": ("tags", "ownerID", "instanceMatchCriteria")},
}
_COMPARISONS = ("Gt", "Lt", "Gte", "Lte")


def in_class(node_class: Manifest) -> list[Dropped]:
    spec, old_syntax = node_class.spec, list(outdated.in_class(node_class))
    needed = (
        ("role", "instanceProfile"),
        ("subnetSelectorTerms", "subnetSelector"),
        ("securityGroupSelectorTerms", "securityGroupSelector"),
    )
    # A class that lacks two of these is an excerpt, or a patch of another.
    is_excerpt = sum(all(spec.get(key).absent for key in keys) for keys in needed) > 1
    found = _against_schema(node_class, old_syntax, is_excerpt)
    if node_class.api_version != "karpenter.k8s.aws/v1":
        return _all(old_syntax, found, ())
    verdicts = list(_class(spec))
    if not is_excerpt and not any(violation.meant for violation in found):
        verdicts += _lacks_family(node_class)
    return _all(old_syntax, found, verdicts)


def in_pool(pool: Manifest) -> list[Dropped]:
    old_syntax, template = list(outdated.in_pool(pool)), pool.spec.get("template", "spec")
    is_excerpt = template.get("nodeClassRef").absent and template.get("requirements").absent
    found = _against_schema(pool, old_syntax, is_excerpt)
    return _all(
        old_syntax, found, _pool(pool.spec) if pool.api_version == "karpenter.sh/v1" else ()
    )


def _all(
    old_syntax: list[Dropped], found: list[Violation], verdicts: Iterable[BrokenLimit]
) -> list[Dropped]:
    meant = {path[-1] for violation in found for path in violation.meant}
    # What seems to be missing may only be misspelt.
    old_syntax = [
        dropped
        for dropped in old_syntax
        if not (isinstance(dropped.reason, Outdated) and meant.intersection(dropped.reason.missing))
    ]
    reported = [violation.node.place for violation in found if violation.problem == "value"]
    misspelt_in = [violation.node.place.parent for violation in found if violation.meant]
    others = (
        (node, demand, remedy)
        for node, demand, remedy in verdicts
        if node.place not in reported and node.place.parent not in misspelt_in
    )
    by_schema = (as_dropped(violation, "Karpenter") for violation in found)
    return [*old_syntax, *by_schema, *refused(others, "Karpenter")]


def _against_schema(
    manifest: Manifest, old_syntax: list[Dropped], is_excerpt: bool
) -> list[Violation]:
    """Returns the schema violations, except those that another rule explains better."""
    fields = schema("karpenter", f"{manifest.api_version} {manifest.kind}")
    if fields is None:
        return []
    # This resource's provider converts each value to the type that the CRD gives it.
    converts = manifest.carrier is not None and manifest.carrier.type == "kubernetes_manifest"
    kept = []
    for violation in violations(manifest.node, fields, converts):
        if outdated.explains(old_syntax, violation) or is_respelt_taint_effect(violation):
            continue
        if violation.meant == (("spec",),):  # The whole object is listed as unchecked.
            continue
        # A patch replaces a whole list, so a list entry must be complete even in an excerpt.
        may_lack = is_excerpt and ITEMS not in violation.path
        if violation.problem != "missing" or not (may_lack or manifest.may_be_patched()):
            kept.append(violation)
    return kept


def _class(spec: Cursor) -> Iterator[BrokenLimit]:
    yield from conflicts(spec, (("instanceProfile", "role"),))
    yield from conflicts(spec.get("placementGroupSelector"), (("id", "name"),))
    yield from _terms(spec)
    yield from _alias(spec.get("amiSelectorTerms"))
    yield from _mappings(spec.get("blockDeviceMappings"))
    yield from _interfaces(spec.get("networkInterfaces"))
    yield from _kubelet(spec.get("kubelet"))
    tags = spec.get("tags")
    for key in (key for key in tags.names() if re.fullmatch(_RESTRICTED_TAG, key)):
        yield tags.get(key), "is a tag that Karpenter sets itself", "remove it"


def _lacks_family(node_class: Manifest) -> Iterator[BrokenLimit]:
    terms, family = node_class.spec.get("amiSelectorTerms"), node_class.spec.get("amiFamily")
    has_no_alias = not terms.partial and all(term.get("alias").absent for term in terms.children())
    if terms.children() and has_no_alias and family.absent and not node_class.may_be_patched():
        yield terms, "needs amiFamily, as it has no alias", "add the amiFamily of these images"


def _terms(spec: Cursor) -> Iterator[BrokenLimit]:
    for key, exclusive in _EXCLUSIVE_IN_TERMS.items():
        pairs = [(field, other) for field, others in exclusive.items() for other in others]
        mixed = [list(conflicts(term, pairs))[:1] for term in spec.get(key).children()]
        # Except for amiSelectorTerms, the CRD refuses conflicting fields only if every term has
        # them.
        if key == "amiSelectorTerms" or (all(mixed) and not spec.get(key).partial):
            yield from (verdict for verdicts in mixed for verdict in verdicts)


def _alias(terms: Cursor) -> Iterator[BrokenLimit]:
    for alias in (term.get("alias") for term in terms.children()):
        written = alias.string().value
        if not written or is_placeholder(written):
            continue
        match = re.fullmatch(_ALIAS, written)
        if not match:
            remedy = "write al2, al2023, bottlerocket or windows2022, then @ and a release"
            yield alias, "must be a known family@version", remedy
        elif match[1].startswith("windows") and match[2] != "latest":
            yield alias, "takes only @latest for Windows", f"write {match[1]}@latest"
        elif len(terms.children()) > 1:
            yield alias, "must be the only term", "remove the other terms, or the alias"
            return


def _mappings(mappings: Cursor) -> Iterator[BrokenLimit]:
    roots = [mapping.get("rootVolume") for mapping in mappings.children()]
    for root in list(filter(is_on, roots))[1:]:
        yield root, "is set on more than one mapping", "keep it on the kubelet's volume"
    for ebs in (mapping.get("ebs") for mapping in mappings.children()):
        if is_on(rate := ebs.get("volumeInitializationRate")) and ebs.get("snapshotID").unset:
            yield rate, "needs snapshotID", "add it, or remove the rate"


def _interfaces(interfaces: Cursor) -> Iterator[BrokenLimit]:
    slots = [
        (
            interface.get("networkCardIndex").integer().value,
            interface.get("deviceIndex").integer().value,
            interface.get("interfaceType").string().value,
        )
        for interface in interfaces.children()
    ]
    if not slots or interfaces.partial or any(None in slot for slot in slots):
        return
    if any(kind not in ("interface", "efa-only") for _, _, kind in slots):
        return  # The schema check reports the invalid type.
    efa_cards = [card for card, _, kind in slots if kind == "efa-only"]
    if (0, 0, "interface") not in slots:
        remedy = "add one of type interface, with networkCardIndex and deviceIndex 0"
        yield interfaces, "needs a primary interface", remedy
    elif len({slot[:2] for slot in slots}) < len(slots):
        yield (
            interfaces,
            "uses a deviceIndex twice on one card",
            "give each interface its own deviceIndex",
        )
    elif len(set(efa_cards)) < len(efa_cards):
        yield interfaces, "has two efa-only interfaces on one card", "keep one for each card"


def _kubelet(kubelet: Cursor) -> Iterator[BrokenLimit]:
    for reserved in (kubelet.get("kubeReserved"), kubelet.get("systemReserved")):
        for amount in reserved.children():
            if amount.text().chars.startswith("-"):
                yield amount, "cannot be negative", "reserve zero or more"


def _pool(spec: Cursor) -> Iterator[BrokenLimit]:
    for budget in spec.get("disruption", "budgets").children():
        for key, other in (("schedule", "duration"), ("duration", "schedule")):
            if is_on(budget.get(key)) and budget.get(other).absent:
                yield budget.get(key), f"needs {other}", f"add {other}"
    labels = spec.get("template", "metadata", "labels")
    for key in (key for key in labels.names() if re.fullmatch(_RESTRICTED_LABEL, key)):
        yield labels.get(key), "is a label that a NodePool may not set", "use a domain of your own"
    for term in spec.get("template", "spec", "requirements").children():
        yield from _requirement(term)
    yield from _repeated_taints(spec.get("template", "spec"))
    if spec.get("replicas").integer().given:
        limits = [limit for limit in spec.get("limits").children() if limit.name != "nodes"]
        for setting in filter(is_on, (spec.get("weight"), *limits)):
            yield setting, "cannot be used with replicas", "remove it"


def _requirement(term: Cursor) -> Iterator[BrokenLimit]:
    key, operator, values = term.get("key"), term.get("operator"), term.get("values")
    label = key.string().value or ""
    if re.fullmatch(_RESTRICTED_LABEL, label) and not _is_slip(label):
        yield key, "is a label that a NodePool may not require", "remove the requirement"
    if values.partial or not (values.unset or values.children()):
        return
    name, listed = operator.string().value, [value.string().value for value in values.children()]
    if name == "In" and not listed:
        yield operator, "In needs values", "list some, or use Exists"
    elif name == "In" and len(listed) < (term.get("minValues").integer().value or 0):
        yield term.get("minValues"), f"is above the {len(listed)} values listed", "list more values"
    elif name in _COMPARISONS and len(listed) != 1:
        yield operator, f"{name} needs exactly one value", "give one number"
    elif name in _COMPARISONS and not _may_be_a_number(listed[0]):
        yield operator, f"{name} needs a whole number", "give one number"


def _may_be_a_number(text: str | None) -> bool:
    """Whether the text may be an integer. The schema check reports negative numbers."""
    return text is None or is_placeholder(text) or text.lstrip("+-").isdecimal()


def _is_slip(label: str) -> bool:
    """Whether the label is a typo, which `karpenter-requirement-unknown` reports instead."""
    names = {known.partition("/")[2]: known for known in well_known_labels()}
    meant = near_miss(label, well_known_labels()) or names.get(label.partition("/")[2])
    return meant not in (None, label)


def _repeated_taints(template: Cursor) -> Iterator[BrokenLimit]:
    seen = set()
    for taint in (*template.get("taints").children(), *template.get("startupTaints").children()):
        identity = taint.get("key").string().value, taint.get("effect").string().value
        if identity in seen and all(identity):
            yield (
                taint.get("key"),
                "is already used by another taint with the same effect",
                "keep one of the two",
            )
        seen.add(identity)
