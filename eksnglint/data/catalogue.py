"""The rules as `rules/*.yaml` describes them. A file is read only when its rule is needed."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from eksnglint.model.finding import Policy, Severity
from eksnglint.model.span import UsageError
from eksnglint.model.spelling import did_you_mean

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# The rule pages are inside the package in a wheel, and beside it in a checkout.
_FOLDERS = (os.path.join(_PACKAGE, "rules"), os.path.join(os.path.dirname(_PACKAGE), "rules"))


class Rule(NamedTuple):
    name: str
    severity: Severity
    summary: str
    reason: str
    remedy: str
    references: list[str]
    bad: str
    good: str
    language: str = "hcl"
    exemptions: str = ""
    opt_in: bool = False

    @property
    def on_by_default(self) -> bool:
        return not self.opt_in


@cache
def _folder() -> str:
    return next(filter(os.path.isdir, _FOLDERS))


@cache
def rule_names() -> tuple[str, ...]:
    return tuple(sorted(name[:-5] for name in os.listdir(_folder()) if name.endswith(".yaml")))


def names_with(policies: Iterable[Policy]) -> list[str]:
    """The built-in rules, then the policies."""
    return [*rule_names(), *dict.fromkeys(policy.name for policy in policies)]


def require_known(name: str, where: str, policies: Iterable[Policy] = ()) -> str:
    if name not in (names := names_with(policies)):
        raise UsageError(f"{where}: there is no rule {name!r}{did_you_mean(name, names)}")
    return name


def rules_with(policies: Iterable[Policy]) -> dict[str, Rule]:
    """Returns every rule and policy by name. If policies share a name, the first is used."""
    rules = {name: rule(name) for name in rule_names()}
    for policy in policies:
        rules.setdefault(policy.name, _as_rule(policy))
    return rules


def _as_rule(policy: Policy) -> Rule:
    def listed(conditions: dict[str, Any]) -> str:
        pairs = conditions.items()
        return "; ".join(
            f"{field}: {json.dumps(schema, ensure_ascii=False)}" for field, schema in pairs
        )

    return Rule(
        policy.name,
        policy.severity,
        summary=policy.message or f"A policy on {', '.join(policy.require)}.",
        reason=f"It is a policy of your own, at {policy.path}:{policy.line}.",
        remedy=f"Give each group values that satisfy {listed(policy.require)}",
        references=[],
        bad="",
        good="",
        exemptions=f"Groups that do not satisfy {listed(policy.when)}" if policy.when else "",
    )


def _page(name: str) -> bytes:
    with open(os.path.join(_folder(), f"{name}.yaml"), "rb") as file:
        return file.read()


def pages() -> list[bytes]:
    return list(map(_page, rule_names()))


@cache
def rule(name: str) -> Rule:
    import yaml

    return Rule(name, **yaml.load(_page(name), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


@cache
def default_rules() -> frozenset[str]:
    """Returns the rules that are on by default, by text search, as parsing each page is slow."""
    return frozenset(name for name in rule_names() if b"\nopt_in: true" not in _page(name))
