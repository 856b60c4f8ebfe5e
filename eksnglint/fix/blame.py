"""Says which fixes of a batch the objections are to, without a lint for each fix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations, count, islice, product
from math import comb
from typing import NamedTuple

from eksnglint.fix.verify import Objection
from eksnglint.model.finding import Edit, Finding, GroupName
from eksnglint.model.outcome import Outcome

ByJob = dict[int, list[Objection]]
ByPosition = dict[int, list[Objection]]  # In the batch.
_Declaration = tuple[str, int, str | None]


class Candidate(NamedTuple):
    """One set of edits, and what it fixes."""

    edits: tuple[Edit, ...]
    findings: list[Finding]
    jobs: set[int]


def by_declaration(
    batch: Sequence[Candidate], found: ByJob, outcome_of: Callable[[int], Outcome]
) -> ByPosition:
    """A group's trouble is laid to the fix that was made for that declaration."""
    if len(batch) == 1:
        return {0: [one for against in found.values() for one in against]}
    declared: dict[tuple[int, GroupName], set[_Declaration]] = {}
    for job in {*found, *(job for candidate in batch for job in candidate.jobs)}:
        for view in outcome_of(job).groups:
            declared.setdefault((job, view.name), set()).add((view.path, view.line, view.key))
    troubled: dict[_Declaration, list[Objection]] = {}
    for group, against in _by_group(found).items():
        for declaration in declared.get(group, ()):
            troubled.setdefault(declaration, []).extend(against)
    blamed: ByPosition = {}
    for position, candidate in enumerate(batch):
        groups = {group for one in candidate.findings for group in one.groups}
        own = {d for key in product(candidate.jobs, groups) for d in declared.get(key, ())}
        if against := [one for place in sorted(own, key=str) for one in troubled.get(place, ())]:
            blamed[position] = against
    return blamed


def by_elimination(
    batch: Sequence[Candidate], found: ByJob, try_out: Callable[[list[Candidate]], ByJob]
) -> ByPosition:
    """For groups that only share text with a fixed one.

    A few parts of the batch are tried, so chosen that each fix is at some time tried without any
    given other. A part that leaves a group unharmed clears all its fixes, and if just one fix is
    never cleared, that is the cause. Sixty fixes take 8 trials, and nine hundred take 12.
    """
    troubled = _by_group(found)
    if len(troubled) < 3:  # Plain halving finds so few as quickly.
        return {}
    trials = next(number for number in count(2) if comb(number, number // 2) >= len(batch))
    turns = list(islice(combinations(range(trials), trials // 2), len(batch)))
    suspects = {group: set(range(len(batch))) for group in troubled}
    for trial in range(trials):
        part = [position for position, own in enumerate(turns) if trial in own]
        for group in suspects.keys() - _by_group(try_out([batch[one] for one in part])).keys():
            suspects[group].difference_update(part)
    blamed: ByPosition = {}
    for group, left in suspects.items():
        if len(left) == 1:
            blamed.setdefault(left.pop(), []).extend(troubled[group])
    return blamed


def _by_group(found: ByJob) -> dict[tuple[int, GroupName], list[Objection]]:
    groups: dict[tuple[int, GroupName], list[Objection]] = {}
    for job, against in found.items():
        for one in against:
            if one.group:
                groups.setdefault((job, one.group), []).append(one)
    return groups
