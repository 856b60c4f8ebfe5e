"""Compares two versions of the files: the effect on nodes, and the findings that are new."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from operator import attrgetter

from eksnglint.changes.compare import (
    backend_change,
    cluster_changes,
    compare,
    drifting,
    new_names,
    version_jumps,
)
from eksnglint.config.settings import Options
from eksnglint.engine import installed, unread_edits
from eksnglint.engine.guard import deep_recursion, guarded
from eksnglint.engine.masking import masked
from eksnglint.engine.other_values import compare_root, not_yet_said, tasks_for
from eksnglint.engine.pairing import Pair, by_environment
from eksnglint.engine.run import Progress
from eksnglint.engine.touched import Comparison
from eksnglint.engine.workers import spread
from eksnglint.model.effect import ClusterChange, DiffResult, GroupChange, weight
from eksnglint.model.finding import Finding, GroupName
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import Notice, UsageError, display_path
from eksnglint.workspace.plan_files import is_plan
from eksnglint.workspace.store import Overlay, Store, is_within
from eksnglint.workspace.versions import base_of

_SUBMODULE = (
    "this submodule moves to another commit, and one of the two is not in this clone; "
    "`git submodule update --init` and `git fetch` in it bring both"
)
_UNREADABLE = "it cannot be read or rendered, so any group that takes a value from it may change"


def since_revision(
    paths: Sequence[str],
    revision: str,
    options: Options,
    workers: int = 1,
    progress: Progress | None = None,
) -> DiffResult:
    if plan := next((path for path in paths if is_plan(options.store, path)), None):
        raise UsageError(
            f"{plan} is a plan or state file, not code; run `eksnglint diff --plan {plan}`"
        )
    given = [entry for entry in (options.config_file, *options.variables) if isinstance(entry, str)]
    base = base_of(options.store, paths[0], revision, given)
    repositories = {options.store.repository_of(options.store.real_path(path)) for path in paths}
    if len(repositories) > 1:
        raise UsageError("the paths must be in the same git repository")
    after = options._replace(store=base.working_tree)
    before = after._replace(store=base, configured_in=after.store)
    result = between(paths, before, after, base.edited, workers, progress)
    moved = [
        unread_edits.unknown_change(folder, _SUBMODULE) for folder in sorted(base.unread_submodules)
    ]
    return masked(
        result._replace(
            changes=(*result.changes, *moved), unchecked=(*result.unchecked, *base.gaps(paths))
        ),
        options,
    )


def of_edits(paths: Sequence[str], options: Options, contents: Mapping[str, bytes]) -> DiffResult:
    """Returns what writing `contents`, keyed by real path, would do to the current groups."""
    after = options._replace(store=Overlay(options.store, contents))
    return between(paths, options, after, contents, tries_other_values=False)


def between(
    paths: Sequence[str],
    before: Options,
    after: Options,
    edited: Collection[str],
    workers: int = 1,
    progress: Progress | None = None,
    tries_other_values: bool = True,
) -> DiffResult:
    """`edited` holds the absolute path of every file that may differ between the two stores."""
    for path in paths:
        if not before.store.exists(path) and not after.store.exists(path):
            raise UsageError(f"{path}: no such file or folder")
    change = Comparison(edited, (before, after), workers, progress)
    new, changed = change.new, change.files
    folders, stores = list(map(after.store.real_path, paths)), (before.store, after.store)
    pairs = change.pairs(folders)
    result = _compared(pairs, changed, stores)
    assumed, errors = _under_other_values(change, workers) if tries_other_values else ([], [])
    unknown = [*not_yet_said(assumed, result.changes), *_unread(change, pairs, folders)]
    changes = sorted((*result.changes, *unknown), key=attrgetter("root"))
    result = result._replace(
        changes=tuple(
            edit for edit in changes if edit.effect != "unknown" or not new.accepts_gap(edit.path)
        ),
        errors=(*result.errors, *errors),
    )
    added = {pair.folder: introduced(pair.before, pair.after) for pair in pairs[::-1]}
    new.jobs = [job for job in new.jobs if job.folder in added]
    if not new.jobs:
        return result
    checked = new.check([added[job.folder] for job in new.jobs], new.baseline(None))
    related = _related_to_the_edit(checked.unchecked, pairs, result.changes, changed)
    return result._replace(
        findings=checked.findings,
        unchecked=tuple(sorted({*result.unchecked, *related} - {*checked.errors})),
        errors=(*checked.errors, *result.errors),
    )


def _under_other_values(change: Comparison, workers: int) -> tuple[list[GroupChange], list[Notice]]:
    found = list(spread(compare_root, list(tasks_for(change)), workers))
    change.new.keep_secrets_of(reach for assumed in found for reach in assumed.reaches)
    return (
        [edit for assumed in found for edit in assumed.changes],
        [error for assumed in found for error in assumed.errors],
    )


def _unread(change: Comparison, pairs: list[Pair], folders: list[str]) -> Iterator[GroupChange]:
    """Yields an unknown change for each edited file that may matter but that no job read."""
    old, new = change.old, change.new
    stores = old.options.store, new.options.store

    def is_asked_for(file: str) -> bool:
        return any(is_within(file, folder) for folder in folders)

    asked = list(filter(is_asked_for, change.files))
    for file in sorted((old.unread_files | new.unread_files).intersection(asked)):
        why = "it may declare nodes, and its format is not read"
        yield unread_edits.unknown_change(file, why, stores)
    for file in filter(is_asked_for, installed.relisted(old.every_job, new.every_job)):
        why = "a kustomization lists it on only one side of the change"
        yield unread_edits.unknown_change(file, why)
    sides = [side for pair in pairs for side in (pair.before, pair.after)]
    read = [file for file in asked if any(side.reach.reads.holds_any([file]) for side in sides)]
    trees = {job.surroundings.roots for job in new.every_job if job.surroundings}
    yield from unread_edits.of_values(asked, read, trees, stores)


def _related_to_the_edit(
    notices: Sequence[Notice], pairs: list[Pair], changes: Sequence[GroupChange], edited: list[str]
) -> Iterator[Notice]:
    """Keeps the notices of roots whose groups change, and new notices in edited files."""
    changing = {change.root for change in changes if change.effect != "none"}
    of_changing_roots = {
        notice[:2]
        for pair in pairs
        if display_path(pair.folder) in changing
        for notice in pair.after.unchecked
    }
    known = {(old.path, old.message) for pair in pairs for old in pair.before.unchecked}
    new = {
        notice[:2]
        for pair in pairs
        for notice in pair.after.unchecked
        if (notice.path, notice.message) not in known and os.path.abspath(notice.path) in edited
    }
    return (notice for notice in notices if notice[:2] in of_changing_roots | new)


def _compared(pairs: list[Pair], changed: list[str], stores: Sequence[Store]) -> DiffResult:
    changes: list[GroupChange] = []
    clusters: list[ClusterChange] = []
    warnings: dict[Notice, None] = {}
    unchecked: list[Notice] = []
    errors: list[Notice] = []
    for pair in pairs:
        for before, after in by_environment(pair.before, pair.after):
            found: list[GroupChange] = []
            with deep_recursion(), guarded(pair.folder, errors, "comparing this"):
                found += compare(before, after)
                found += backend_change(before, after)
                root = display_path(pair.folder)
                clusters += (event._replace(root=root) for event in cluster_changes(before, after))
            found += [
                unread_edits.unknown_change(file, _UNREADABLE, stores)
                for file in sorted({*before.unread, *after.unread}.intersection(changed))
            ]
            found.sort(key=lambda change: (change.address, -weight(change.effect)))
            changes += [change._replace(root=display_path(pair.folder)) for change in found]
            warnings |= dict.fromkeys([*version_jumps(before, after), *drifting(after, found)])
        unchecked += [
            error._replace(message=f"in the old code: {error.message}")
            for error in pair.before.errors
            if error not in pair.after.errors
        ]
    changes.sort(key=lambda change: change.root)
    return DiffResult(
        tuple(changes), (), tuple(unchecked), tuple(errors), tuple(warnings), tuple(clusters)
    )


def introduced(before: Outcome, after: Outcome) -> Outcome:
    """Returns the new outcome without the findings that the old one also had."""
    readings = list(by_environment(before, after))
    names = {old: new for pair in readings for old, new in new_names(*pair)}
    heirs: dict[str, list[str]] = {}
    for old, new in readings:
        heirs.setdefault(old.environment, []).append(new.environment)

    def identity(
        finding: Finding, renamed: Mapping[GroupName, GroupName], environment: str
    ) -> Hashable:
        groups = tuple(renamed.get(group, group) for group in finding.groups)
        # Only the last key counts, so moving a value from the defaults to a group is no new
        # finding.
        last_key = finding.field.rpartition(".")[2]
        return finding.rule, finding.severity, last_key, groups or finding.excerpt, environment

    known: dict[Hashable, list[Finding]] = {}
    for old_finding in (*before.findings, *before.idle_comments.values()):
        environment = "".join(old_finding.environments)
        for heir in {*heirs.get(environment, [environment]), *[""] * (not environment)}:
            known.setdefault(identity(old_finding, names, heir), []).append(old_finding)
    left = {id(finding): finding for finding in (*after.findings, *after.idle_comments.values())}
    # Each old finding cancels one new finding, starting with the closest matches.
    for likeness in (attrgetter("field", "message"), attrgetter("field"), attrgetter("rule")):
        for new_finding in list(left.values()):
            alike = known.get(identity(new_finding, {}, "".join(new_finding.environments)), [])
            if same := next((old for old in alike if likeness(old) == likeness(new_finding)), None):
                alike.remove(same)
                del left[id(new_finding)]
    return after._replace(
        findings=[finding for finding in after.findings if id(finding) in left],
        idle_comments={
            key: finding for key, finding in after.idle_comments.items() if id(finding) in left
        },
    )
