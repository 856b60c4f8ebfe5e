"""What the validation of eksctl and of Karpenter's API have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from eksnglint.model.dropped import Dropped, FailsValidation, RefusedKey
from eksnglint.schema.violation import Violation
from eksnglint.values.cursor import Cursor

# The refused value, the message that follows its name, and the remedy.
BrokenLimit = tuple[Cursor, str, str]


def refused(verdicts: Iterable[BrokenLimit], by: str, is_volume: bool = False) -> Iterator[Dropped]:
    for node, demand, remedy in verdicts:
        setting = node.anything()._replace(place=node.place.at_key())
        yield Dropped(setting, FailsValidation(by, demand, remedy, is_volume))


def as_dropped(violation: Violation, by: str) -> Dropped:
    setting, advice = violation.node.anything(), violation.advice
    if violation.problem != "value":
        setting = setting._replace(place=setting.place.at_key())
    if violation.problem == "unknown-key":
        return Dropped(setting, RefusedKey(by, advice, tuple(path[-1] for path in violation.meant)))
    reason = FailsValidation(
        by,
        violation.demand,
        advice.text,
        subject=violation.subject,
        changes=advice.changes,
        is_sure=violation.is_sure,
    )
    return Dropped(setting, reason)


def is_respelt_taint_effect(violation: Violation) -> bool:
    """Whether this is an effect such as NO_SCHEDULE, which `taint-effect-spelling` reports."""
    letters = re.sub("[-_]", "", violation.node.text().chars).lower()
    is_effect = violation.problem == "value" and violation.path[-1:] == ("effect",)
    return is_effect and letters in ("noschedule", "prefernoschedule", "noexecute")


def is_on(node: Cursor) -> bool:
    """Whether the value is known to be set to something other than Go's zero value."""
    setting = node.anything()
    return setting.given and setting.asked and setting.value not in (False, 0)


def conflicts(node: Cursor, pairs: Iterable[tuple[str, str]]) -> Iterator[BrokenLimit]:
    """Yields a refusal for each pair of mutually exclusive dotted paths that are both set."""
    for pair in pairs:
        first, second = (node.get(*path.split(".")) for path in pair)
        if is_on(first) and is_on(second):
            yield first, f"cannot be used with {second.name}", "keep one of the two"


def outside(node: Cursor, ranges: Mapping[str, tuple[int, int]]) -> Iterator[BrokenLimit]:
    for key, (least, most) in ranges.items():
        value = node.get(key).integer().value
        if value is not None and not least <= value <= most:
            yield node.get(key), f"is outside {least} to {most}", "choose a value in that range"
