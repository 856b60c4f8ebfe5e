"""Checks each group against the user's policies, and writes the messages for violations."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eksnglint.checks.registry import Fault
from eksnglint.config.policy_schemas import Failure, Judge, PolicyResult
from eksnglint.engine.guard import guarded
from eksnglint.fields.subject import Subject
from eksnglint.fields.table import FIELDS, field_path
from eksnglint.model.fact import Fact
from eksnglint.model.finding import GroupName, Policy
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place
from eksnglint.model.span import InputError, Notice
from eksnglint.resources.inventory import Inventory
from eksnglint.values.value import LimitExceeded

_MOST_VALUES = 4
_LONGEST_VALUE = 160
_WANTED = {
    "const": "be {}",
    "enum": "be one of {}",
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be over {}",
    "exclusiveMaximum": "be under {}",
    "pattern": "match {}",
    "type": "be of type {}",
    "required": "have the keys {}",
    "contains": "have a member that satisfies {}",
    "not": "not satisfy {}",
    "false": "not be there",
}


class Judgement(NamedTuple):
    """Each fault is paired with its policy's name."""

    breaches: list[tuple[str, Fault]]
    unchecked: list[tuple[str, Fault]]  # Faults only so that a comment can suppress them.


class _Condition(NamedTuple):
    field: str
    fact: Fact
    verdict: PolicyResult


class _Breach(NamedTuple):
    field: str
    fact: Fact
    wanted: str
    place: Place


def judge(policies: Sequence[Policy], inventory: Inventory, environment: str) -> Judgement:
    found, policy_judge = Judgement([], []), _PolicyJudge()
    for policy in policies:
        with guarded(policy.path, inventory.errors, f"checking {policy.name}"):
            for group in inventory.groups:
                policy_judge.judge(policy, Subject(group, inventory, environment), found)
    return found


def _fact_at(field: str, subject: Subject) -> Fact:
    """Returns a field's value. Only the fields that a policy names are computed."""
    name, *part = field_path(field)
    fact = FIELDS[name].get(subject)
    if name == "user_data" and fact.value is not None:
        # Policies see unmasked user data, so that they can forbid a secret. No report quotes it.
        return fact._replace(value=subject.group.template.user_data.text.shown())
    return fact.member(*part) if part else fact


class _PolicyJudge:
    def __init__(self) -> None:
        self._judge = Judge()

    def judge(self, policy: Policy, subject: Subject, found: Judgement) -> None:
        group = subject.group
        when = self._conditions(policy, policy.when, subject)
        if any(condition.verdict.failures for condition in when):
            return
        required = self._conditions(policy, policy.require, subject)
        if all(condition.verdict.holds for condition in required):
            return
        applies = all(condition.verdict.holds for condition in when)
        breaches = [
            breach for condition in required if applies for breach in _breaches(condition, group)
        ]
        doubts = [
            condition for condition in (*when, *required) if not condition.verdict.is_complete
        ]
        found.breaches.extend((policy.name, fault) for fault in _faults(policy, group, breaches))
        if doubts:
            found.unchecked.append((policy.name, _unchecked(policy, group, doubts)))

    def _conditions(
        self, policy: Policy, schemas: Mapping[str, Any], subject: Subject
    ) -> list[_Condition]:
        conditions = []
        for field, schema in schemas.items():
            fact = _fact_at(field, subject)
            try:
                conditions.append(_Condition(field, fact, self._verdict(field, schema, fact)))
            except LimitExceeded as limit:
                error = InputError(policy.path, str(limit))
                error.notice = Notice(policy.path, policy.line, f"{policy.name}, {field}: {limit}")
                raise error from None
        return conditions

    def _verdict(self, field: str, schema: Any, fact: Fact) -> PolicyResult:
        if field != "os" or fact.value != OS.AMAZON_LINUX or fact.value in json.dumps(schema):
            return self._judge.verdict(schema, fact)
        # The OS is AL2 or AL2023, so the result is certain only if it is the same for both.
        old, new = (self._judge.verdict(schema, Fact(os.value)) for os in (OS.AL2, OS.AL2023))
        return new if old.holds == new.holds else PolicyResult([], is_complete=False)


def _breaches(condition: _Condition, group: NodeGroup) -> Iterator[_Breach]:
    by_part: dict[tuple[str | int, ...], list[Failure]] = {}
    for failure in condition.verdict.failures:
        by_part.setdefault(failure.path, []).append(failure)
    for path, failures in by_part.items():
        field, fact = condition.field, condition.fact
        for step in path:
            fact = fact.member(step)
            device = fact.member("device").value if isinstance(fact.value, dict) else None
            field += f".{step}" if isinstance(step, str) else f"[{device}]" if device else ""
        telling = [failure for failure in failures if failure.keyword != "type"] or failures
        wanted = " and ".join(dict.fromkeys(map(_wanted, telling)))
        place = fact.place if fact.is_typed and fact.place else Place(field, (), group.place)
        yield _Breach(field, fact, wanted, place)


def _wanted(failure: Failure) -> str:
    keyword, wanted = failure.keyword, failure.wanted
    if keyword not in _WANTED:
        return f"satisfy {_json({keyword: wanted})}"
    return _WANTED[keyword].format(wanted if keyword == "pattern" else _json(wanted))


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _faults(policy: Policy, group: NodeGroup, breaches: list[_Breach]) -> Iterator[Fault]:
    """Yields a fault for each violation, so that a baseline can tell them apart.

    Faults at one position are merged into one finding, so each message covers them all.
    """
    by_span: dict[tuple[str, int], list[_Breach]] = {}
    for breach in breaches:
        span = breach.place.in_own_code().span
        by_span.setdefault((span.source.path, span.start), []).append(breach)
    for together in by_span.values():
        alike: dict[tuple[str, str], list[Fact]] = {}
        for breach in together:
            alike.setdefault((breach.field, breach.wanted), []).append(breach.fact)
        told = "; ".join(
            f"{_actual(field, facts)} and must {wanted}" for (field, wanted), facts in alike.items()
        )
        message = f"{told}: {policy.message}" if policy.message else told
        why = f"The policy is at {policy.path}:{policy.line}."
        for place in {
            (breach.field, breach.place.name): breach.place for breach in together
        }.values():
            yield Fault(place, message, why, severity=policy.severity, subject=group)


def _actual(field: str, facts: list[Fact]) -> str:
    first = facts[0]
    if first.value is None:
        return f"{field} is {'unknown' if first.unknown else 'not set'},"
    if field == "user_data":  # User data is long, and may hold secrets.
        return f"{field} is not quoted here,"
    values = ", ".join(_json(fact.plain()) for fact in facts[:_MOST_VALUES])
    more = f" and {len(facts) - _MOST_VALUES} more" if len(facts) > _MOST_VALUES else ""
    is_member = field == "instance_types" and isinstance(first.value, str)
    note = f" ({first.note})" if first.note else ""
    return f"{field} {'has' if is_member else 'is'} {values}{more}{note},"


def _unchecked(policy: Policy, group: NodeGroup, doubts: list[_Condition]) -> Fault:
    by_reason: dict[str, list[str]] = {}
    for field, reason in {
        condition.field: _why_unknown(condition.fact) for condition in doubts
    }.items():
        by_reason.setdefault(reason, []).append(field)
    fields = "; nor on ".join(
        ", ".join(names) + f", as {reason}" * bool(reason) for reason, names in by_reason.items()
    )
    name = GroupName(group.address, group.key)
    message = f"{name}: the policy {policy.name} cannot be checked on {fields}"
    return Fault(group.place.at_key().in_own_code(), message, subject=group)


def _why_unknown(fact: Fact) -> str:
    if fact.value == OS.AMAZON_LINUX:
        return "it may be AL2 or AL2023"
    return next((part.note for part in fact.unknown_parts if part.note), "")
