"""Applies fixes in memory, and keeps only those that a second lint bears out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from eksnglint.engine.merge import merge, overlap
from eksnglint.engine.outcome import Outcome
from eksnglint.engine.run import Run
from eksnglint.fix.rewrite import edited
from eksnglint.model.finding import Edit, Finding, GroupName, rank
from eksnglint.model.span import InputError
from eksnglint.workspace.files import is_within

# Each round mends one finding of a group. This only stops two fixes undoing each other for ever.
_ROUNDS = 500
_POSITION_FIELDS = ("path", "line")


def _tally(outcomes: Iterable[Outcome]) -> Counter[tuple[Any, ...]]:
    """Findings by what they are about, since lines and even keys move under a fix."""
    return Counter(
        (job, finding.rule, finding.severity, finding.groups, finding.environments)
        for job, outcome in enumerate(outcomes)
        for finding in outcome.findings
    )


class Mender:
    def __init__(self, run: Run, baseline: Container[Finding]) -> None:
        self._run, self._baseline = run, baseline
        self.outcomes = run.outcomes("both")
        self.originals: dict[str, bytes] = {}
        self.contents: dict[str, bytes] = {}
        self.fixed: list[Finding] = []
        self._refused: set[tuple[Any, ...]] = set()

    def mend(self) -> None:
        for _ in range(_ROUNDS):
            batch = self._next_batch()
            if not batch:
                return
            if self._keep(batch):
                # What was refused may work now that its neighbours have changed.
                self._refused.clear()

    def remaining(self) -> list[Outcome]:
        """The outcomes, with each fix that is left marked as a suggestion."""
        for outcome in self.outcomes:
            outcome.findings[:] = [
                one._replace(fix=one.fix._replace(automatic=False)) if one.fix else one
                for one in outcome.findings
            ]
        return self.outcomes

    def _next_batch(self) -> list[Finding]:
        """Worst first, and at most one fix for each group of each file."""
        found = [one for outcome in self.outcomes for one in outcome.findings]
        batch: list[Finding] = []
        busy: set[tuple[str, Any]] = set()
        for finding in sorted(
            merge(f for f in found if f not in self._baseline), key=lambda f: -rank(f.severity)
        ):
            fix = finding.fix
            if not fix or not fix.automatic or self._signature(finding) in self._refused:
                continue
            lines = {(e.path, line) for e in fix.edits for line in range(e.line, e.end_line + 1)}
            claims = lines | {(e.path, group) for e in fix.edits for group in finding.groups}
            if busy.isdisjoint(claims) and not overlap(fix.edits):
                busy |= claims
                batch.append(finding)
        return batch

    def _signature(self, finding: Finding) -> tuple[Any, ...]:
        return finding.rule, finding.path, finding.field, finding.groups

    def _keep(self, batch: list[Finding]) -> bool:
        """Adopt as much of the batch as holds. Edits are all against the text before the batch."""
        accepted: list[Finding] = []
        state = None
        pending = [batch]
        while pending:
            part = pending.pop()
            if trial := self._trial(accepted + part):
                accepted, state = accepted + part, trial
            elif len(part) > 1:
                pending += [part[len(part) // 2 :], part[: len(part) // 2]]
            else:
                self._refused.add(self._signature(part[0]))
        if state:
            self.contents, self.outcomes = state
            self.fixed += accepted
        return state is not None

    def _trial(self, findings: list[Finding]) -> tuple[dict[str, bytes], list[Outcome]] | None:
        edits: dict[str, list[Edit]] = {}
        for edit in (edit for finding in findings if finding.fix for edit in finding.fix.edits):
            edits.setdefault(os.path.abspath(edit.path), []).append(edit)
        affected = [
            i for i, one in enumerate(self.outcomes) if not edits.keys().isdisjoint(one.read)
        ]
        jobs = [self._run.jobs[index] for index in affected]
        for index, job in zip(affected, jobs, strict=True):
            for path in edits.keys() & self.outcomes[index].read.keys():
                if not is_within(path, job.boundary):
                    return None
                self.originals.setdefault(path, self.outcomes[index].read[path])
        try:
            current = self.originals | self.contents
            contents = self.contents | {
                path: edited(path, current[path], own) for path, own in edits.items()
            }
        except InputError:
            return None
        after = self._run.outcomes(
            "both", jobs, self._run.options._replace(overlay=contents, cache=False)
        )
        if not _holds(findings, [self.outcomes[index] for index in affected], after):
            return None
        replaced = dict(zip(affected, after, strict=True))
        return contents, [replaced.get(index, old) for index, old in enumerate(self.outcomes)]


def _holds(fixed: list[Finding], before: list[Outcome], after: list[Outcome]) -> bool:
    if any(
        len(new.errors) > len(old.errors) or len(new.unchecked) > len(old.unchecked)
        for old, new in zip(before, after, strict=True)
    ):
        return False
    places = {(one.rule, one.path, one.line, one.column): one for one in fixed}
    allowed = _tally(before)
    # The mildest fix on each group of each job, and the size that it promised.
    mildest: dict[tuple[int, GroupName], int] = {}
    promised: dict[tuple[int, GroupName, str | None], int] = {}
    for job, outcome in enumerate(before):
        for one in outcome.findings:
            if (one.rule, one.path, one.line, one.column) in places and one.groups:
                allowed[job, one.rule, one.severity, one.groups, one.environments] -= 1
                mildest[job, one.groups[0]] = min(
                    rank(one.severity), mildest.get((job, one.groups[0]), 9)
                )
                if one.fix and one.fix.delivers_gib:
                    promised[job, one.groups[0], next(iter(one.environments), None)] = (
                        one.fix.delivers_gib
                    )
    for job, _, severity, groups, _ in _tally(after) - allowed:
        if not groups or rank(severity) >= mildest.get((job, groups[0]), 0):
            return False
    for job, (old, new) in enumerate(zip(before, after, strict=True)):
        if len(old.groups) != len(new.groups):
            return False
        for was, now in zip(old.groups, new.groups, strict=True):
            name = GroupName(was["address"], was["key"])
            if not _as_promised(
                was, now, (job, name) in mildest, promised.get((job, name, was["environment"]))
            ):
                return False
    return True


def _as_promised(was: dict[str, Any], now: dict[str, Any], is_fixed: bool, gib: int | None) -> bool:
    """A fixed group gets its size and loses no setting; any other is exactly as it was."""
    if not is_fixed:
        return all(
            now[field] == value for field, value in was.items() if field not in _POSITION_FIELDS
        )
    volumes = {volume["device"]: volume for volume in now["volumes"]}
    for old in was["volumes"]:
        new = volumes.get(old["device"])
        if new is None or (old["encrypted"] and not new["encrypted"]):
            return False
        if old["role"] == "data" and gib and new["size_gib"] != gib:
            return False
    return True
