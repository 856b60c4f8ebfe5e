"""Finds the jobs that a change touches, and reads them on both of its sides."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from eksnglint.config.settings import Options
from eksnglint.engine.pairing import Pair, Side, by_root, in_further_workspaces
from eksnglint.engine.run import Progress, Run
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import InputError
from eksnglint.workspace.job import Job
from eksnglint.workspace.names import CONFIGURATION_SUFFIXES, VARIABLE_SUFFIXES
from eksnglint.workspace.store import Store, is_within


class Comparison:
    def __init__(
        self,
        edited: Collection[str],
        sides: tuple[Options, Options],
        workers: int,
        progress: Progress | None,
    ) -> None:
        """`edited` holds the absolute path of every file that may differ between the two sides."""
        before, after = sides[0].store, sides[1].store
        self.files = sorted(path for path in edited if _state(before, path) != _state(after, path))
        self.read: Side = {}  # The new side of each job that may be touched, once it is read.
        self._come_or_gone = {
            path for path in self.files if _identity(before, path) != _identity(after, path)
        }
        self.old, self.new = (
            Run(self.files, side._replace(reads_excluded=True), workers, progress, must_exist=False)
            for side in sides
        )

    def pairs(self, paths: Sequence[str]) -> list[Pair]:
        """Each touched job within the paths. A path that holds no job stands for its readers."""
        old_jobs, new_jobs = ({job.folder: job for job in run.every_job} for run in self._runs)
        known = old_jobs.keys() | new_jobs.keys()
        holding = [path for path in paths if any(is_within(folder, path) for folder in known)]
        others = [path for path in paths if path not in holding]
        shared = [file for file in self.files if any(is_within(file, path) for path in others)]

        def is_asked_for(folder: str) -> bool:
            parts = (
                part
                for jobs in (old_jobs, new_jobs)
                if folder in jobs
                for part in jobs[folder].parts
            )
            return any(is_within(part, path) for part in (folder, *parts) for path in holding)

        on_both_sides = old_jobs.keys() & new_jobs.keys()
        regrouped = {f for f in on_both_sides if old_jobs[f].files != new_jobs[f].files}
        candidates = [job.folder for run in self._runs for job in run.candidates]
        if any(file.endswith((*CONFIGURATION_SUFFIXES, *VARIABLE_SUFFIXES)) for file in self.files):
            candidates += filter(None, map(_if_downstream, new_jobs.values()))
        folders = {
            folder
            for folder in regrouped.union(candidates)
            # A job that is on only one side may be a root that has moved.
            if shared or is_asked_for(folder) or folder not in on_both_sides
        }
        after = _read(self.new, folders, self.new.options)
        self.read = {folder: after[folder] for folder in after.keys() & on_both_sides}
        # A job that read no changed file would give the same result on the old side.
        untouched = {
            folder: outcome
            for folder, outcome in after.items()
            if folder in on_both_sides - regrouped
            and not (outcome.errors or new_jobs[folder].may_be_used)
            and not self._touches(outcome, self.files)
        }
        self.old.take_note_of(untouched.values())
        after = {folder: outcome for folder, outcome in after.items() if folder not in untouched}
        old_options = _for_the_findings_of(after, self.old.options)
        before = _read(self.old, folders - untouched.keys(), old_options)
        after |= in_further_workspaces(self.new, self.new.options, after, before)
        before |= in_further_workspaces(self.old, old_options, before, after)
        return [
            pair
            for pair in by_root(before, after)
            for files in [self.files if any(map(is_asked_for, pair.folders)) else shared]
            if self._touches(pair.before, files) or self._touches(pair.after, files)
        ]

    @property
    def _runs(self) -> tuple[Run, Run]:
        return self.old, self.new

    def _touches(self, outcome: Outcome, files: Sequence[str]) -> bool:
        reads = outcome.reach.reads
        return reads.holds_any(files) or reads.would_notice(self._come_or_gone.intersection(files))


def _if_downstream(job: Job) -> str | None:
    """Returns the job's folder if it may read another root's outputs from remote state."""
    roots = job.surroundings.roots if job.surroundings and job.is_root else None
    return job.folder if roots and roots.may_read_remote_state(job.folder) else None


def _identity(store: Store, path: str) -> tuple[str, bool]:
    return store.real_path(path), store.exists(path)


def _state(store: Store, path: str) -> tuple[str, bytes | bool]:
    with suppress(InputError):
        return store.real_path(path), store.read_bytes(path)
    return _identity(store, path)


def _read(run: Run, folders: Collection[str], options: Options) -> Side:
    run.jobs = [job for job in run.every_job if job.folder in folders]
    outcomes = run.outcomes("diff", options=options)
    return {job.folder: outcome for job, outcome in zip(run.jobs, outcomes, strict=True)}


def _for_the_findings_of(after: Side, options: Options) -> Options:
    """Limits the old code's lint to the rules needed to tell which findings are new."""
    rules = {finding.rule for outcome in after.values() for finding in outcome.findings}
    needs_all = any(outcome.idle_comments for outcome in after.values())
    return options._replace(
        builds_fixes=False, select=options.select if needs_all else tuple(sorted(rules))
    )
