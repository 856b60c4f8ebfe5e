"""Finds the jobs that a change touches, on both of its sides."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from eksnglint.config.settings import Options
from eksnglint.engine.run import Progress, Run
from eksnglint.model.span import InputError
from eksnglint.workspace.jobs import Job
from eksnglint.workspace.store import Store

# With no more roots than this, reading them all costs less than finding out which are touched.
_FEW_JOBS = 2


def differs(before: Store, after: Store, path: str) -> bool:
    def state(store: Store) -> tuple[str, bytes | bool]:
        with suppress(InputError):
            return store.real_path(path), store.read_bytes(path)
        return store.real_path(path), store.exists(path)

    return state(before) != state(after)


def runs_over(
    paths: Sequence[str],
    changed: list[str],
    sides: tuple[Options, Options],
    workers: int,
    progress: Progress | None,
) -> list[Run]:
    """For each side, a run over the jobs that the change touches on either."""

    def start(options: Options, wanted: Sequence[str], test: Callable[[Store, str], bool]) -> Run:
        return Run([one for one in wanted if test(options.store, one)], options, workers, progress)

    def on_files(options: Options, files: Sequence[str]) -> Run:
        return start(options, files, lambda store, path: store.is_file(path))

    store = sides[1].store
    named = {
        store.real_path(one)
        for one in (sides[1].config_file, *sides[1].variables)
        if isinstance(one, str)
    }
    is_whole_tree = any(store.exists(os.path.join(path, ".git")) for path in paths)
    # A link, or a file that an option names, may serve any root.
    touches_all = any(one in named or store.real_path(one) != one for one in changed)
    if touches_all or not is_whole_tree:
        runs = [start(side, paths, lambda store, path: store.exists(path)) for side in sides]
        if not touches_all and max(len(run.jobs) for run in runs) > _FEW_JOBS:
            touched = {job.folder for side in sides for job in on_files(side, changed).jobs}
            for run in runs:
                run.jobs = [job for job in run.jobs if job.folder in touched]
        return runs
    runs = [on_files(side, changed) for side in sides]
    for run, other in (runs, runs[::-1]):
        missing = {job.folder: job for job in other.jobs}
        for job in run.jobs:
            missing.pop(job.folder, None)
        files = [path for job in missing.values() for path in _files_of(job, run.options.store)]
        run.jobs += [job for job in on_files(run.options, files).jobs if job.folder in missing]
    return runs


def _files_of(job: Job, store: Store) -> list[str]:
    """Those by which the same job can be found in another store."""
    names = [entry.name for entry in store.readable_entries(job.folder) if not entry.is_folder]
    return [*job.yaml_files, *(os.path.join(job.folder, name) for name in names)]
