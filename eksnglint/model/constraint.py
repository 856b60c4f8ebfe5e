"""Terraform's version constraints."""

from __future__ import annotations

import operator
import re

Version = tuple[int, int, int]
Terms = list[tuple[str, str]]  # Each term is an operator and a version as written.

_TERM = re.compile(r"\s*(~>|>=|<=|!=|=|>|<)?\s*v?(\d{1,6}(?:\.\d{1,6}){0,2})\s*")
_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_COMPARE |= {"=": operator.eq, "!=": operator.ne}


def parse_version(text: str) -> Version:
    major, minor, patch = [*map(int, text.split(".")), 0, 0][:3]
    return major, minor, patch


def parse_terms(constraint: str) -> Terms | None:
    """Parses a version constraint, or returns None for other text, such as a branch's name."""
    matches = [_TERM.fullmatch(term) for term in constraint.split(",") if term.strip()]
    terms = [(match[1] or "=", match[2]) for match in matches if match]
    return terms if len(terms) == len(matches) else None


def satisfies(version: Version, terms: Terms) -> bool:
    for symbol, text in terms:
        bound = parse_version(text)
        if symbol == "~>":
            fixed = max(text.count("."), 1)
            if version < bound or version[:fixed] != bound[:fixed]:
                return False
        elif not _COMPARE[symbol](version, bound):
            return False
    return True


def allows(constraint: str, version: str) -> bool:
    terms, exact = parse_terms(constraint), _TERM.fullmatch(version)
    if terms is None or exact is None:  # A pre-release is only ever asked for by name.
        return constraint.strip("= v") == version.strip("v")
    return satisfies(parse_version(exact[2]), terms)


def reaches_major(constraint: str | None, major: int) -> bool | None:
    """Whether the newest release that the constraint allows is of `major` or a later version.

    Returns None if the constraint is unknown, or is not a version constraint.
    """
    terms = None if constraint is None else parse_terms(constraint) if constraint else []
    if terms is None:
        return None
    named = [parse_version(text) for text in re.findall(r"\d+(?:\.\d+)*", constraint or "")]
    candidates = [*named, (major, 0, 0), *((later, 999, 0) for later in range(major, major + 9))]
    return any(version[0] >= major and satisfies(version, terms) for version in candidates)
