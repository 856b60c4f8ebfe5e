"""Pairs each root and environment of the new code with its counterpart in the old code."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from eksnglint.config.settings import Options
from eksnglint.engine.environments import DEFAULT
from eksnglint.engine.run import Run
from eksnglint.model.outcome import Outcome
from eksnglint.model.sent import Reading

Side = dict[str, Outcome]  # By folder.


class Pair(NamedTuple):
    folder: str
    before: Outcome
    after: Outcome
    old_folder: str = ""  # Set for a root that has moved.

    @property
    def folders(self) -> tuple[str, str]:
        return self.old_folder or self.folder, self.folder


def in_further_workspaces(run: Run, options: Options, own: Side, other: Side) -> Side:
    """Reads jobs again in the workspaces that only the other side's code names."""
    found = {}
    for job in (job for job in run.jobs if job.folder in own and job.folder in other):
        seen, named = (_workspaces(side[job.folder]) for side in (own, other))
        if named - seen - {None} and seen & {None, DEFAULT}:
            wider = options._replace(workspaces=tuple(sorted(filter(None, named))))
            (found[job.folder],) = run.outcomes("diff", [job], wider)
    return found


def _workspaces(outcome: Outcome) -> set[str | None]:
    return {reading.workspace for reading in outcome.readings}


def _groups(readings: Iterable[Reading]) -> set[Hashable]:
    """Identifies groups in a way that survives renaming a root or a variable file."""
    return {
        (group.resource, (cluster := group.settings.get("cluster_name")) and cluster.digest)
        for reading in readings
        for group in reading.groups
    } | {
        (cluster.resource, (name := cluster.settings.get("name")) and name.digest)
        for reading in readings
        for cluster in reading.clusters
        if not reading.groups
    }


def by_root(before: Side, after: Side) -> Iterator[Pair]:
    def groups(side: Side, folder: str) -> set[Hashable]:
        return _groups(side[folder].readings if folder in side else ())

    gone = {folder: groups(before, folder) for folder in before if not groups(after, folder)}
    unpaired = dict(before)
    for folder, outcome in after.items():
        source = folder
        if not groups(before, folder):
            # A root that moves to another folder takes its state along.
            alike = [
                old_folder for old_folder, held in gone.items() if held & groups(after, folder)
            ]
            same_name = [
                path for path in alike if os.path.basename(path) == os.path.basename(folder)
            ]
            if len(candidates := same_name or alike) == 1:
                del gone[source := candidates[0]]
        yield Pair(folder, unpaired.pop(source, Outcome.empty()), outcome, source)
    for folder, outcome in unpaired.items():
        yield Pair(folder, outcome, Outcome.empty())


def by_environment(before: Outcome, after: Outcome) -> Iterator[tuple[Reading, Reading]]:
    old, new = (
        {reading.environment or DEFAULT: reading for reading in side.readings}
        for side in (before, after)
    )
    if len(old) == len(new) == 1:
        yield before.readings[0], after.readings[0]
        return
    for side, other in (old, new), (new, old):
        side |= {name: emptied for name in other.keys() - side if (emptied := _emptied(name, side))}
    gone = {name: reading for name, reading in old.items() if name not in new}
    for name, reading in new.items():
        source = name if name in old else _renamed_from(reading, gone)
        gone.pop(source, None)
        if source in old or not _is_only_assumed(reading, before):
            yield old.get(source) or Reading(name, (), is_whole=not before.errors), reading
    for name, reading in gone.items():
        if not _is_only_assumed(reading, after):
            yield reading, Reading(name, (), is_whole=not after.errors)


def _emptied(name: str, side: dict[str, Reading]) -> Reading | None:
    """Returns the default reading for a variable file that exists but sets nothing."""
    default = side.get(DEFAULT)
    if default and os.path.normpath(os.path.join(default.folder, name)) in default.files:
        return default._replace(environment=name)
    return None


def _renamed_from(reading: Reading, gone: dict[str, Reading]) -> str:
    """Returns the removed environment with the same groups. Equal values break a tie."""

    def values(reading: Reading) -> set[tuple[str, str]]:
        return {(group.settings.digest, group.template.digest) for group in reading.groups}

    alike = [
        name
        for name, old in gone.items()
        if old.workspace == reading.workspace and _groups([old]) & _groups([reading])
    ]
    candidates = [name for name in alike if values(gone[name]) == values(reading)] or alike
    return candidates[0] if len(candidates) == 1 else ""


def _is_only_assumed(reading: Reading, other: Outcome) -> bool:
    """Whether this is the default workspace, which may be unused, and the other side has others."""
    return reading.workspace == DEFAULT and any(_workspaces(other) - {DEFAULT})
