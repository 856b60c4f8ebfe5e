"""The instance types that a pool's requirements allow."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from eksnglint.data import instances
from eksnglint.model.kubernetes import Requirement

_ALIASES = {
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
}
_NAMING_KEYS = ("node.kubernetes.io/instance-type", "karpenter.k8s.aws/instance-family")


@cache
def _types_by_value(key: str) -> dict[str | None, frozenset[str]]:
    found: dict[str | None, set[str]] = {}
    for name, value in instances.label_column(key).items():
        found.setdefault(value, set()).add(name)
    return {value: frozenset(names) for value, names in found.items()}


@cache
def _all_types() -> frozenset[str]:
    return frozenset(instances.label_column(_NAMING_KEYS[0]))


def allowed_types(requirements: Sequence[Requirement]) -> tuple[str, ...] | None:
    """Returns the allowed types, or None if that may depend on a type that our table lacks."""
    allowed = _all_types()
    names_its_types = False
    for term in requirements:
        key = _ALIASES.get(str(term.key.value), str(term.key.value))
        if key not in instances.type_labels():
            continue
        by_value = _types_by_value(key)
        if term.operator == "In" and key in _NAMING_KEYS:
            if not by_value.keys() >= set(term.values.value or ()):
                return None
            names_its_types = True
        matching = [names for value, names in by_value.items() if term.allows(value)]
        if not matching:
            return None
        allowed &= frozenset().union(*matching)
    return tuple(sorted(allowed)) if allowed or names_its_types else None
