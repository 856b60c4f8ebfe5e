"""Groups fixes into batches that are tried together, and bisects a batch that fails."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from eksnglint.fix.verify import Objection
from eksnglint.model.finding import Edit, Finding, GroupName

ByJob = dict[int, list[Objection]]
ByPosition = dict[int, list[Objection]]  # Keyed by a fix's position in the batch.


class Target(NamedTuple):
    """A group that a fix is for."""

    job: int
    group: GroupName
    environment: str


class Candidate(NamedTuple):
    """One set of edits, and what it fixes."""

    edits: tuple[Edit, ...]
    findings: list[Finding]
    jobs: set[int]
    targets: set[Target]


class Batch:
    """Fixes that cannot get in each other's way."""

    def __init__(self) -> None:
        self.candidates: list[Candidate] = []
        self._claims: dict[Hashable, object] = {}

    def offer(self, candidate: Candidate) -> None:
        """Adds the fix unless a different edit in the batch touches the same line or group."""
        claims: dict[Hashable, object] = dict.fromkeys(candidate.targets, candidate.edits)
        # A fix to a whole module call may change all its groups, and so hide another fix's harm.
        claims |= dict.fromkeys(candidate.jobs, bool(candidate.targets))
        groups = {(target.job, target.group) for target in candidate.targets}
        for path in {edit.path for edit in candidate.edits}:
            edits = [edit for edit in candidate.edits if edit.path == path]
            lines = {line for edit in edits for line in range(edit.line, edit.end_line + 1)}
            # Two environments may fix one group in the same batch only if they edit different
            # files.
            claims |= {(path, part): edits for part in (*lines, *groups)}
        if all(self._claims.get(key, claim) == claim for key, claim in claims.items()):
            self._claims |= claims
            self.candidates.append(candidate)


def suspects(batch: Sequence[Candidate], found: ByJob) -> ByPosition:
    """Assigns each objection to the fix nearest to its group, if just one fix is nearest."""
    if len(batch) == 1:
        return {0: [objection for against in found.values() for objection in against]}
    near: dict[Hashable, set[int]] = {}
    for position, candidate in enumerate(batch):
        for target in candidate.targets:
            for circle in _circles(target):
                near.setdefault(circle, set()).add(position)
    suspected: ByPosition = {}
    for job, against in found.items():
        for objection in against:
            if objection.group is None:
                continue
            circles = _circles(Target(job, objection.group, objection.environment))
            nearest = next((near[circle] for circle in circles if circle in near), set())
            if len(nearest) == 1:
                suspected.setdefault(min(nearest), []).append(objection)
    return suspected


def _circles(target: Target) -> Iterator[Hashable]:
    """Yields ever wider matches: the target, its group in any environment, its call, its key."""
    yield target
    yield target.job, target.group
    yield target.job, target.group.address
    yield target.group.key or target.group.address


def bisected(batch: Sequence[Candidate], suspected: ByPosition) -> list[list[Candidate]]:
    """Splits a batch into unsuspected and suspected fixes, or in half if none is suspected."""
    second = sorted(suspected) or range(len(batch) // 2, len(batch))
    apart = set(second)
    return [
        [candidate for position, candidate in enumerate(batch) if position not in apart],
        [batch[position] for position in second],
    ]
