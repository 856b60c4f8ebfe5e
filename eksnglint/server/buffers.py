"""The editor's unsaved text, and what linting it finds. It knows nothing of the protocol."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from eksnglint.config.settings import Options
from eksnglint.engine.masking import masked
from eksnglint.engine.run import Run
from eksnglint.hcl import trees
from eksnglint.model.finding import Finding
from eksnglint.model.merge import merge
from eksnglint.model.span import Notice, UsageError, display_path
from eksnglint.server.watching import WatchedDisk
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.store import Overlay

# Each edit leaves parsed text behind that nothing will ask for again.
_EDITS_REMEMBERED = 100


class Problems(NamedTuple):
    findings: list[Finding]
    unchecked: list[Notice]
    errors: list[Notice]


class Buffers:
    """The open files, by real path. Problems are kept per job, so an edit relints only its jobs."""

    def __init__(self, options: Options) -> None:
        self._disk = WatchedDisk()
        # Half-typed text would only fill the cache on disk.
        self._options = options._replace(store=self._disk, cache=False, memo=Memo())
        self._edits = 0
        self.contents: dict[str, bytes] = {}
        self._waiting: set[str] = set()
        self._jobs_of: dict[str, set[str]] = {}
        self._problems: dict[str, Problems] = {}

    @property
    def options(self) -> Options:
        return self._options._replace(store=Overlay(self._options.store, self.contents))

    def edit(self, path: str, content: bytes) -> None:
        if path not in self.contents:
            self.look_again()  # The unsaved text may remove a job that the saved file had.
        self.contents[path] = content
        self._waiting.add(path)
        # This edit may fix what stopped another file's lint, such as a half-typed configuration.
        self._waiting.update(
            open_path for open_path, jobs in self._jobs_of.items() if open_path in jobs
        )
        self._edits += 1
        if self._edits % _EDITS_REMEMBERED == 0:
            self._options = self._options._replace(memo=Memo())
            trees.forget()

    def close(self, path: str) -> None:
        self.contents.pop(path, None)
        self._waiting.discard(path)
        self._drop(self._jobs_of.pop(path, set()))
        self.look_again()

    def look_again(self) -> None:
        """Queues every open file for linting, because files that are not open may have changed."""
        self._waiting.update(self.contents)

    def look_at_disk(self) -> None:
        """Lints again only if a file that was read has changed."""
        if self._disk.has_changed():
            self.look_again()

    def lint_waiting(self) -> bool:
        """Lints the queued files, and returns whether there were any."""
        done: set[str] = set()
        had_work = bool(self._waiting)
        while self._waiting:
            path = self._waiting.pop()
            found = self._lint(path, done)
            gone = self._jobs_of.get(path, set()) - found
            self._jobs_of[path] = found
            self._drop(gone - done)
        return had_work

    def problems(self) -> Problems:
        every = self._problems.values()
        problems = Problems(
            merge(finding for problems in every for finding in problems.findings),
            sorted({notice for problems in every for notice in problems.unchecked}),
            sorted({notice for problems in every for notice in problems.errors}),
        )
        return masked(problems, self._options)

    def _drop(self, jobs: Iterable[str]) -> None:
        """Drops these jobs' problems, and queues the other open files that belong to them."""
        for job in jobs:
            self._problems.pop(job, None)
            self._waiting.update(path for path, own in self._jobs_of.items() if job in own)

    def _lint(self, path: str, done: set[str]) -> set[str]:
        """Lints a file's jobs unless all are in `done`, and returns their folders."""
        try:
            run = Run([path], self.options)
            if (folders := {job.folder for job in run.candidates}) <= done:
                return folders
            for baseline in filter(None, (config.baseline for config in run.configs)):
                self._disk.watch(baseline)
            outcomes, accepted = run.outcomes("check"), run.baseline(None)
            folders = {job.folder for job in run.jobs}
            run.require_environment(outcomes)
        except UsageError as error:
            self._problems[path] = Problems([], [], [Notice(display_path(path), 1, str(error))])
            return {path}
        idle = run.idle_comments(outcomes)
        for job, outcome in zip(run.jobs, outcomes, strict=True):
            own = [*outcome.findings, *(f for f in outcome.idle_comments.values() if f in idle)]
            findings = [finding for finding in own if finding not in accepted]
            self._problems[job.folder] = Problems(findings, outcome.unchecked, outcome.errors)
        done |= folders
        return folders
