"""Finds changes to resources that edits were not meant for. `--fix` and `upgrade` allow none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from eksnglint.changes.compare import compare
from eksnglint.model.effect import GroupChange
from eksnglint.model.outcome import Outcome
from eksnglint.model.sent import Reading
from eksnglint.model.span import Notice


class SideEffects(NamedTuple):
    unreadable: Sequence[Notice] = ()  # If there are any, the changes could not be compared.
    changes: Sequence[GroupChange] = ()


def side_effects(
    old: Outcome, new: Outcome, is_meant: Callable[[GroupChange], bool] = lambda change: False
) -> SideEffects:
    """Returns the unintended changes to one job. Adding or removing a group is never intended."""
    if len(new.errors) > len(old.errors):
        return SideEffects([error for error in new.errors if error not in old.errors])
    if failures := [reading.failure for reading in new.readings if reading.failure]:
        return SideEffects(failures)
    return SideEffects(
        changes=[
            change
            for change in changes_between(old, new)
            if change.effect in ("create", "delete")
            or (change.effect != "none" and not is_meant(change))
        ]
    )


def changes_between(old: Outcome, new: Outcome) -> Iterator[GroupChange]:
    before, after = (
        {reading.environment: reading for reading in side.readings} for side in (old, new)
    )
    for environment in before | after:
        nothing = Reading(environment, ())
        yield from compare(before.get(environment, nothing), after.get(environment, nothing))
