"""Compares two stores: what the change from one to the other does to nodes, and what it adds."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from operator import attrgetter

from eksnglint.changes.compare import cluster_changes, compare, drifting, new_names, version_jumps
from eksnglint.config.settings import Options
from eksnglint.engine import installed, unread_edits
from eksnglint.engine.guard import deep_recursion, guarded
from eksnglint.engine.masking import masked
from eksnglint.engine.pairing import Pair, by_environment
from eksnglint.engine.run import Progress
from eksnglint.engine.touched import Change
from eksnglint.model.effect import ClusterChange, DiffResult, GroupChange, weight
from eksnglint.model.finding import Finding, GroupName
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import Notice, UsageError, display_path
from eksnglint.workspace.plan_files import is_plan
from eksnglint.workspace.store import Overlay, is_within
from eksnglint.workspace.versions import base_of

_UNREADABLE = "it cannot be read or rendered, so any group that takes a value from it may change"


def since_revision(
    paths: Sequence[str],
    revision: str,
    options: Options,
    workers: int = 1,
    progress: Progress | None = None,
) -> DiffResult:
    if plan := next((one for one in paths if is_plan(options.store, one)), None):
        raise UsageError(
            f"{plan} is a plan or state file, not code; run `eksnglint diff --plan {plan}`"
        )
    given = [one for one in (options.config_file, *options.variables) if isinstance(one, str)]
    base = base_of(options.store, paths[0], revision, given)
    repositories = {options.store.repository_of(options.store.real_path(one)) for one in paths}
    if len(repositories) > 1:
        raise UsageError("the paths must be in the same git repository")
    after = options._replace(store=base.working_tree)
    before = after._replace(store=base, configured_in=after.store)
    result = between(paths, before, after, base.edited, workers, progress)
    return masked(result._replace(unchecked=(*result.unchecked, *base.gaps(paths))), options)


def of_edits(paths: Sequence[str], options: Options, contents: Mapping[str, bytes]) -> DiffResult:
    """What writing this content, by real path, would do to the groups under the paths."""
    return between(
        paths, options, options._replace(store=Overlay(options.store, contents)), contents
    )


def between(
    paths: Sequence[str],
    before: Options,
    after: Options,
    edited: Collection[str],
    workers: int = 1,
    progress: Progress | None = None,
) -> DiffResult:
    """`edited` holds the absolute path of every file that may differ between the two stores."""
    for path in paths:
        if not before.store.exists(path) and not after.store.exists(path):
            raise UsageError(f"{path}: no such file or folder")
    change = Change(edited, (before, after), workers, progress)
    old, new, changed = change.old, change.new, change.files
    folders, stores = list(map(after.store.real_path, paths)), (before.store, after.store)
    pairs = change.pairs(folders)
    result = _compared(pairs, changed)
    asked = [file for file in changed if any(is_within(file, folder) for folder in folders)]
    readings = [one for pair in pairs for one in (*pair.before.readings, *pair.after.readings)]
    unread = [
        unread_edits.unknown_change(file, "it may declare nodes, and its format is not read")
        for file in sorted((old.unread_files | new.unread_files).intersection(asked))
    ]
    relisted = [
        unread_edits.unknown_change(file, "a kustomization lists it on only one side of the change")
        for file in installed.relisted(old.every_job, new.every_job)
        if any(is_within(file, folder) for folder in folders)
    ]
    result = result._replace(
        changes=(*result.changes, *unread, *relisted),
        unchecked=(*result.unchecked, *unread_edits.notices(asked, readings, stores)),
    )
    added = {pair.folder: introduced(pair.before, pair.after) for pair in pairs[::-1]}
    new.jobs = [job for job in new.jobs if job.folder in added]
    if not new.jobs:
        return result
    checked = new.check([added[job.folder] for job in new.jobs], new.baseline(None))
    return result._replace(
        findings=checked.findings,
        unchecked=tuple(sorted({*result.unchecked, *checked.unchecked} - {*checked.errors})),
        errors=(*checked.errors, *result.errors),
    )


def _compared(pairs: list[Pair], changed: list[str]) -> DiffResult:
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
                root = display_path(pair.folder)
                clusters += (event._replace(root=root) for event in cluster_changes(before, after))
            found += [
                unread_edits.unknown_change(file, _UNREADABLE)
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
    """The new outcome, less the findings that the old one had too."""
    readings = list(by_environment(before, after))
    names = {old: new for pair in readings for old, new in new_names(*pair)}
    heirs: dict[str, list[str]] = {}
    for old, new in readings:
        heirs.setdefault(old.environment, []).append(new.environment)

    def identity(
        finding: Finding, renamed: Mapping[GroupName, GroupName], environment: str
    ) -> Hashable:
        groups = tuple(renamed.get(group, group) for group in finding.groups)
        # A value that moves, as from the defaults into its group, takes its finding along.
        last_key = finding.field.rpartition(".")[2]
        return finding.rule, finding.severity, last_key, groups or finding.excerpt, environment

    known: dict[Hashable, list[Finding]] = {}
    for one in (*before.findings, *before.idle_comments.values()):
        environment = "".join(one.environments)
        for heir in {*heirs.get(environment, [environment]), *[""] * (not environment)}:
            known.setdefault(identity(one, names, heir), []).append(one)
    left = {id(one): one for one in (*after.findings, *after.idle_comments.values())}
    # Each old finding accounts for one new one, and first for the one that is most like it.
    for likeness in (attrgetter("field", "message"), attrgetter("field"), attrgetter("rule")):
        for one in list(left.values()):
            alike = known.get(identity(one, {}, "".join(one.environments)), [])
            if same := next((old for old in alike if likeness(old) == likeness(one)), None):
                alike.remove(same)
                del left[id(one)]
    return after._replace(
        findings=[one for one in after.findings if id(one) in left],
        idle_comments={key: one for key, one in after.idle_comments.items() if id(one) in left},
    )
