"""Edited text in memory, with the lint of every job that reads it. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from eksnglint.fix.rewrite import edited
from eksnglint.model.finding import CheckResult, Edit, Finding
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import InputError
from eksnglint.workspace.job import Job
from eksnglint.workspace.store import Store, is_within


class _Options(Protocol):
    @property
    def store(self) -> Store: ...


class Linter(Protocol):
    """The part of a run that fixing needs."""

    jobs: list[Job]

    @property
    def options(self) -> _Options: ...

    def witnesses(self, paths: Sequence[str]) -> list[Job]: ...

    def lint_edited(
        self, jobs: Sequence[Job], contents: Mapping[str, bytes], as_witness: bool
    ) -> list[Outcome]: ...

    def check(self, outcomes: list[Outcome], baseline: Container[Finding]) -> CheckResult: ...


class Draft(NamedTuple):
    contents: dict[str, bytes]  # The edited files, by real path.
    outcomes: list[Outcome]  # The outcomes are in the order of `Drafts.jobs`.


class Drafts:
    def __init__(self, run: Linter) -> None:
        self._run = run
        # The jobs that were asked for come first. Witnesses follow: other readers of an edited
        # file, with all their environments and rules, which an edit must not harm.
        self.jobs = list(run.jobs)
        self._witnessed: set[str] = set()
        self.originals: dict[str, bytes] = {}
        self.start = Draft({}, run.lint_edited(run.jobs, {}, as_witness=False))

    def asked(self, draft: Draft) -> list[Outcome]:
        return draft.outcomes[: len(self._run.jobs)]

    def call_witnesses(self, edits: Collection[Edit]) -> None:
        """Adds the other jobs that read the edited files, as witnesses.

        Finding them lists the repository, so it is best done for many edits at once.
        """
        if fresh := sorted(_paths(edits) - self._witnessed):
            self._witnessed.update(fresh)
            known = {job.folder for job in self.jobs[len(self._run.jobs) :]}
            self.jobs += [job for job in self._run.witnesses(fresh) if job.folder not in known]

    def with_edits(
        self, base: Draft, edits: Collection[Edit], latest: Draft | None = None
    ) -> Draft:
        """Applies edits to the text of `base`, takes other files from `latest`, and lints again.

        Raises `InputError` if an edit cannot be made.
        """
        self.call_witnesses(edits)
        latest = latest or base
        by_file: dict[str, list[Edit]] = {}
        for edit in edits:
            by_file.setdefault(os.path.abspath(edit.path), []).append(edit)
        outcomes = self._whole(latest)
        readers = [i for i, outcome in enumerate(outcomes) if by_file.keys() & outcome.read.keys()]
        contents = dict(latest.contents)
        for path, own in by_file.items():
            before = base.contents[path] if path in base.contents else self._original(path, readers)
            contents[path] = edited(path, before, own)
        after = dict(zip(readers, self._lint(readers, contents), strict=True))
        return Draft(contents, [after.get(index, old) for index, old in enumerate(outcomes)])

    def outcome(self, draft: Draft, job: int) -> Outcome:
        return self._whole(draft)[job]

    def changed(self, before: Draft, after: Draft) -> Iterator[tuple[int, Outcome, Outcome]]:
        """Yields the index and both outcomes of each job that was linted again between the
        drafts.
        """
        for index, new in enumerate(self._whole(after)):
            if new is not (old := self.outcome(before, index)):
                yield index, old, new

    def _original(self, path: str, readers: list[int]) -> bytes:
        for index in (index for index in readers if index < len(self._run.jobs)):
            content = self.start.outcomes[index].read.get(path)
            if content is not None and is_within(path, self.jobs[index].boundary):
                return self.originals.setdefault(path, content)
        raise InputError(path, "is outside the folder that is being checked")

    def _whole(self, draft: Draft) -> list[Outcome]:
        """Returns the draft's outcomes, first linting any witnesses that were added since."""
        if missing := list(range(len(draft.outcomes), len(self.jobs))):
            draft.outcomes.extend(self._lint(missing, draft.contents))
        return draft.outcomes

    def _lint(self, indexes: list[int], contents: Mapping[str, bytes]) -> list[Outcome]:
        asked = [self.jobs[index] for index in indexes if index < len(self._run.jobs)]
        witnesses = [self.jobs[index] for index in indexes[len(asked) :]]
        return [
            *self._run.lint_edited(asked, contents, as_witness=False),
            *self._run.lint_edited(witnesses, contents, as_witness=True),
        ]


def _paths(edits: Collection[Edit]) -> set[str]:
    return {os.path.abspath(edit.path) for edit in edits}
