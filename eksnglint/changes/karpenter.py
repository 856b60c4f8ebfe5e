"""Judges the Karpenter settings that drift only the nodes which no longer match them."""

from __future__ import annotations

from eksnglint.changes.differences import Difference, is_same
from eksnglint.changes.normal_form import is_empty
from eksnglint.model.content import Content, Form
from eksnglint.model.effect import Effect
from eksnglint.model.quantity import parse_number

SELECTED = "selected"  # The key, in a node class's settings, of what its selectors match.
_SELECTORS = ("subnetSelectorTerms", "securityGroupSelectorTerms")

_UNMATCHED: tuple[Effect, str] = ("unknown", "only nodes that no longer match it drift")
_STILL_MATCH: tuple[Effect, str] = ("new-nodes", "every running node still matches")


def selects_others(difference: Difference, before: Content, after: Content) -> bool:
    """Whether unchanged selector terms now match other resources, so that nodes may drift."""
    has_same_terms = all(is_same(before.get(terms), after.get(terms)) for terms in _SELECTORS)
    old, new = (
        {found.digest for found in side.members()} if side else set()
        for side in (difference.before, difference.after)
    )
    # An extra subnet drifts no node. An extra security group does, as every node gets them all.
    is_harmless = old <= new and difference.path[-1] != "security groups"
    return has_same_terms and bool(old) and not is_harmless


def drift(difference: Difference, before: Content, after: Content) -> tuple[Effect, str] | None:
    """Returns the effect of a difference and the reason, or None if every node drifts."""
    name = difference.path[0]
    if difference.path[:3] == ("template", "spec", "requirements"):
        return _requirements(
            before.get(*difference.path[:3]), after.get(*difference.path[:3]), difference.path[3:4]
        )
    if name == "amiFamily" and _family(before) == _family(after):
        return "none", "its alias already implies this"
    if name == "amiSelectorTerms":
        return _image(before, after)
    if name in ("subnetSelectorTerms", "capacityReservationSelectorTerms"):
        return (
            _STILL_MATCH if _digests(before.get(name)) < _digests(after.get(name)) else _UNMATCHED
        )
    if name == "securityGroupSelectorTerms":
        return "unknown", "its nodes drift if the terms now find other security groups"
    if all(side is None or is_empty(side) for side in (difference.before, difference.after)):
        return "unknown", (
            "Karpenter treats an empty value as different from a missing one, so its nodes may "
            "drift"
        )
    return None


def _digests(terms: Content | None) -> set[str]:
    if terms and terms.form is not Form.SET:
        return {terms.digest}
    return {term.digest for term in terms.members()} if terms else set()


def _term_values(node_class: Content, key: str) -> list[str]:
    """Returns each AMI selector term's value for `key`, or nothing if any term lacks it."""
    terms = node_class.get("amiSelectorTerms")
    found = [term.text(key) or "" for term in terms.members()] if terms else []
    return found if all(found) else []


def _family(node_class: Content) -> str:
    alias = "".join(_term_values(node_class, "alias")).partition("@")[0]
    return (node_class.text("amiFamily") or alias).lower()


def _image(before: Content, after: Content) -> tuple[Effect, str] | None:
    old, new = ("".join(_term_values(side, "alias")).partition("@") for side in (before, after))
    if old[0] and new[0] and (old[0] != new[0] or "latest" not in (old[2], new[2])):
        return None
    old_ids, new_ids = (set(_term_values(side, "id")) for side in (before, after))
    if old_ids and new_ids and not old_ids & new_ids:
        return None
    return "unknown", "nodes drift unless they run the AMI that it now selects"


def _requirements(
    before: Content | None, after: Content | None, key: tuple[str, ...]
) -> tuple[Effect, str] | None:
    def terms(side: Content | None) -> list[Content]:
        members = side.members() if side and side.form is Form.SET else [side] if side else []
        return [term for term in members if not key or term.text("key") in (key[0], None)]

    old, new = terms(before), terms(after)
    stricter = [term for term in new if not any(_implies(known, term) for known in old)]
    if not stricter:
        return _STILL_MATCH
    return None if any(_excludes(known, term) for known in old for term in stricter) else _UNMATCHED


def _allowed(term: Content) -> tuple[str | None, str | None, set[str]] | None:
    values = term.get("values")
    members = values.members() if values else []
    if (values and values.form is not Form.SET) or any(m.form is not Form.SCALAR for m in members):
        return None
    return term.text("key"), term.text("operator"), {member.shown for member in members}


def _implies(known: Content, term: Content) -> bool:
    """Whether every node that satisfies the requirement `known` also satisfies `term`."""
    old, new = _allowed(known), _allowed(term)
    if known.digest == term.digest or not old or not new or not old[0] or old[0] != new[0]:
        return known.digest == term.digest
    match old[1], new[1]:
        case "In", "In":
            return old[2] <= new[2]
        case "In", "NotIn":
            return not old[2] & new[2]
        case "NotIn", "NotIn":
            return old[2] >= new[2]
        case "In", "Exists":
            return True
        case ("Gt", "Gt") | ("Lt", "Lt") if all(bound.isdecimal() for bound in old[2] | new[2]):
            was, now = (max(map(parse_number, side[2]), default=0) for side in (old, new))
            return now <= was if new[1] == "Gt" else now >= was
    return False


def _excludes(known: Content, term: Content) -> bool:
    old, new = _allowed(known), _allowed(term)
    return bool(old and new and old[:2] == new[:2] and old[1] == "In" and not old[2] & new[2])
