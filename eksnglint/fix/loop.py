"""Applies fixes in memory, and keeps only those that a second lint confirms."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from typing import NamedTuple

from eksnglint.fix.batch import Batch, ByJob, Candidate, Target, bisected, suspects
from eksnglint.fix.drafts import Draft, Drafts, Linter
from eksnglint.fix.readers import OtherReaders
from eksnglint.fix.verify import Objection, objections, swept_along, uncovered
from eksnglint.model.finding import Edit, Finding, Fix, GroupName, rank
from eksnglint.model.merge import identity, merge
from eksnglint.model.span import InputError

# Each round fixes one finding of a group. This only stops two fixes undoing each other for ever.
_ROUNDS = 500
# How many fixes in a row may each uncover the next.
_CHAIN = 3

Signature = tuple[str, str, str, tuple[GroupName, ...]]
Wanted = Callable[[Finding], bool]


class Refusal(NamedTuple):
    reason: str
    jobs: set[int]  # The fix is tried again after another fix in any of these jobs.
    may_be_followed: bool = False  # True if it only uncovers findings that can be fixed too.


def signature(finding: Finding) -> Signature:
    """Returns an identity for a finding that stays the same when other fixes move its line."""
    return finding.rule, finding.path, finding.field, finding.groups


class FixLoop:
    def __init__(
        self, run: Linter, allows_unsafe: bool = False, baseline: Container[Finding] = ()
    ) -> None:
        self._baseline = baseline
        self.drafts, self._allows_unsafe = Drafts(run), allows_unsafe
        self._readers = OtherReaders(run.options.store)
        self._refused: dict[Signature, Refusal] = {}
        self.draft = self.drafts.start
        self.made: list[Candidate] = []

    def run(self, wanted: Wanted, chain: int = _CHAIN) -> None:
        """Fixes the wanted findings, and any equally severe ones that those fixes uncover."""
        for _ in range(_ROUNDS):
            if not (batch := self._next_batch(wanted, leading=False)):
                break
            self._keep(batch)
        while chain and (batch := self._next_batch(wanted, leading=True)):
            if self._follow(batch, chain - 1):
                self.run(wanted, chain)

    def restart(self, without: Mapping[Signature, str]) -> None:
        """Go back to the original text, and refuse these fixes for good, each for its reason."""
        lasting = {key: refusal for key, refusal in self._refused.items() if not refusal.jobs}
        self._refused = lasting | {key: Refusal(why, set()) for key, why in without.items()}
        self.draft, self.made = self.drafts.start, []

    def explained(self, finding: Finding) -> Finding:
        """Returns a remaining finding with the reason why its fix was not made."""
        if (fix := finding.fix) is None:
            return finding
        if refusal := self._refused.get(signature(finding)):
            fix = fix.restricted(fix.held_back or refusal.reason)
        if self._allows_unsafe:
            fix = fix.restricted(fix.held_back, unsafe="")
        return finding._replace(fix=fix)

    def _may_try(self, fix: Fix | None) -> bool:
        return fix is not None and not fix.held_back and (self._allows_unsafe or not fix.unsafe)

    def _next_batch(self, wanted: Wanted, leading: bool) -> list[Candidate]:
        """Returns the next fixes, most severe first, and at most one per group and environment."""
        outcomes = self.drafts.asked(self.draft)
        parts: dict[Hashable, list[tuple[int, Finding]]] = {}
        for job, outcome in enumerate(outcomes):
            for finding in outcome.findings:
                parts.setdefault(identity(finding), []).append((job, finding))
        merged = merge(
            filter(wanted, (finding for outcome in outcomes for finding in outcome.findings))
        )
        candidates: dict[tuple[Edit, ...], Candidate] = {}
        for finding in sorted(merged, key=lambda finding: -rank(finding.severity)):
            refusal = self._refused.get(signature(finding))
            is_due = (refusal and refusal.may_be_followed) if leading else not refusal
            if finding.fix and self._may_try(finding.fix) and is_due:
                edits = finding.fix.edits
                own = candidates.setdefault(edits, Candidate(edits, [], set(), set()))
                own.findings.append(finding)
                for job, part in parts[identity(finding)]:
                    own.jobs.add(job)
                    environment = "".join(part.environments)
                    own.targets.update(Target(job, group, environment) for group in part.groups)
        accepted = [
            finding
            for outcome in outcomes
            for finding in outcome.findings
            if finding in self._baseline
        ]
        batch = Batch()
        for candidate in candidates.values():
            if kept := next(swept_along(candidate.edits, candidate.findings, accepted), None):
                where = f"{kept.path}:{kept.line}"
                self._refuse(candidate, f"it would also change {where}, which is in the baseline")
            else:
                batch.offer(candidate)
        return batch.candidates

    def _refuse(self, candidate: Candidate, reason: str, may_be_followed: bool = False) -> None:
        refusal = Refusal(reason, candidate.jobs, may_be_followed)
        self._refused.update((signature(finding), refusal) for finding in candidate.findings)

    def _adopt(self, candidates: list[Candidate], draft: Draft) -> None:
        self.draft = draft
        self.made += candidates
        # What was refused may work now that its neighbours have changed.
        jobs = {job for candidate in candidates for job in candidate.jobs}
        self._refused = {
            key: refusal for key, refusal in self._refused.items() if not refusal.jobs & jobs
        }

    def _keep(self, batch: list[Candidate]) -> None:
        """Adopts the fixes that pass verification. All edits refer to the text before the batch."""
        latest = self.draft
        kept: list[Candidate] = []
        self.drafts.call_witnesses(_edits(batch))
        unread = [candidate for candidate in batch if not self._is_read_elsewhere(candidate)]
        pending = [unread] if unread else []
        while pending:
            part = pending.pop()
            trial, found = self._tried(part, kept, latest)
            if not found:
                kept, latest = [*kept, *part], trial
                continue
            suspected = suspects(part, found)
            if len(suspected) < len(part):
                pending += reversed(bisected(part, suspected))
                continue
            for position, against in suspected.items():
                firm = [objection for objection in against if not self._may_try(objection.cure)]
                self._refuse(part[position], (firm or against)[0].reason, not firm)
        self._adopt(kept, latest)

    def _tried(
        self, part: list[Candidate], kept: list[Candidate], latest: Draft
    ) -> tuple[Draft, ByJob]:
        """Returns the draft with both `part` and `kept` applied, and the objections to it."""
        paths = {edit.path for edit in _edits(part)}
        every = _edits([*kept, *part])
        try:
            edits = [edit for edit in every if edit.path in paths]
            trial = self.drafts.with_edits(self.draft, edits, latest)
        except InputError as error:
            return latest, {min(part[0].jobs): [Objection(f"{error.notice.path} {error}")]}
        return trial, {
            job: against
            for job, _, new in self.drafts.changed(latest, trial)
            if (against := objections(every, self.drafts.outcome(self.draft, job), new))
        }

    def _is_read_elsewhere(self, candidate: Candidate) -> bool:
        boundary = self.drafts.jobs[min(candidate.jobs)].boundary
        for fix in filter(None, (finding.fix for finding in candidate.findings)):
            for path, key in fix.changed_keys:
                if reader := self._readers.of(os.path.abspath(path), key, boundary):
                    self._refuse(candidate, f"{reader} may read {key} from {path} too")
                    return True
        return False

    def _follow(self, batch: list[Candidate], chain: int) -> bool:
        """Make fixes that uncover other findings, if those can all be fixed as well."""
        before, made, refused = self.draft, list(self.made), dict(self._refused)
        if not (found := self._left_uncured(batch, chain)):
            return True
        self.draft, self.made, self._refused = before, made, refused
        suspected = suspects(batch, found)
        if len(suspected) == len(batch):
            for candidate in batch:
                self._refuse(candidate, refused[signature(candidate.findings[0])].reason)
            return False
        # Once one part is applied, the other's edits are stale, so the caller computes them again.
        return any(self._follow(part, chain) for part in bisected(batch, suspected))

    def _left_uncured(self, batch: list[Candidate], chain: int) -> ByJob:
        before, edits = self.draft, _edits(batch)
        known = {signature(finding) for outcome in before.outcomes for finding in outcome.findings}
        self._adopt(batch, self.drafts.with_edits(before, edits))
        if incurable := {
            job: firm
            for job, old, new in self.drafts.changed(before, self.draft)
            if (
                firm := [
                    objection
                    for objection in objections(edits, old, new)
                    if not self._may_try(objection.cure)
                ]
            )
        }:
            return incurable
        self.run(lambda finding: signature(finding) not in known, chain)
        changed = self.drafts.changed(before, self.draft)
        return {job: left for job, old, new in changed if (left := uncovered(edits, old, new))}


def _edits(candidates: Iterable[Candidate]) -> set[Edit]:
    return {edit for candidate in candidates for edit in candidate.edits}
