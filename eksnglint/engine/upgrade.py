"""Upgrades the roots for which `diff` proves that no node changes, and says why not for others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eksnglint.config.settings import Options
from eksnglint.data.upgrade import target
from eksnglint.engine.diff import introduced
from eksnglint.engine.guard import deep_recursion, guarded
from eksnglint.engine.job_reader import JobReader
from eksnglint.engine.masking import masked
from eksnglint.engine.run import Run
from eksnglint.fix.patch import WITHHELD, patch_of
from eksnglint.fix.side_effects import side_effects
from eksnglint.fix.write import write_all
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.merge import merge
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import InputError, Notice, display_path
from eksnglint.model.upgrade import RootUpgrade, Status, UpgradeResult
from eksnglint.upgrade import proof
from eksnglint.upgrade.calls import Calls
from eksnglint.upgrade.draft import UpgradeEdits
from eksnglint.upgrade.root import Root
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.store import Overlay


class _Reading(NamedTuple):
    """One root under one set of options."""

    root: Root
    options: Options
    reader: JobReader
    is_asked_for: bool
    run: Run


def upgrade(paths: Sequence[str], options: Options, writes: bool) -> UpgradeResult:
    run, trees = Run(paths, options), TreeCache(options.cache)
    errors: list[Notice] = []
    with deep_recursion():
        readings, calls = _readings(run, trees, errors), Calls(trees)
        for reading in readings:
            with guarded(reading.root.job.folder, reading.root.reasons, "upgrading this"):
                reading.root.examine(calls)
        for reading in readings:
            with guarded(reading.root.job.folder, reading.root.reasons, "upgrading this"):
                reading.root.look_for_unseen_calls(calls)
        done = [(family, _proved(family)) for family in _families(readings)]
    drafts = [draft for _, draft in done if draft]
    contents = {path: new for draft in drafts for path, new in draft.contents.items()}
    originals = {path: old for draft in drafts for path, old in draft.originals.items()}
    result = UpgradeResult(target().version)
    if writes:
        try:
            write_all(contents, expected=originals)
        except InputError as error:
            return result._replace(errors=(*errors, error.notice))
    else:
        patch, withheld = patch_of(originals, contents, set(_secret_lines(readings)))
        message = f"{WITHHELD}; run without --diff"
        errors += [Notice(path, 1, message) for path in withheld]
        result = result._replace(patch=patch)
    roots = [
        root_upgrade for family, draft in done for root_upgrade in _outcomes(family, draft, writes)
    ]
    reach = {reading.root.job: reading.reader.reach for reading in readings}
    found = run.check([Outcome.empty(reach.get(job)) for job in run.jobs])
    asked = [reading.root for reading in readings if reading.is_asked_for]
    errors += [
        notice for root in asked for held in root.inventories.values() for notice in held.errors
    ]
    run.keep_secrets_of(reading.reader.reach for reading in readings)
    result = result._replace(
        roots=tuple(sorted(roots)),
        is_written=writes,
        unchecked=tuple(sorted({*found.unchecked, *(n for root in asked for n in root.unchecked)})),
        errors=tuple(sorted({*errors, *found.errors})),
    )
    return masked(result, options)


def _readings(run: Run, trees: TreeCache, errors: list[Notice]) -> list[_Reading]:
    """The roots that were asked for, and all others that would get an edited file."""

    def read(job: Job, options: Options, is_asked_for: bool) -> Iterator[_Reading]:
        config = run.config_of(job.folder)
        with guarded(job.folder, errors):
            reader = JobReader(job._replace(yaml_files=()), config, options)
            index = Index(reader.files, options.modules(config), job.folder)
            inventories = dict(reader.inventories(tries_other_files=True))
            root = Root(job, inventories, reader.modules, index, trees)
            yield _Reading(root, options, reader, is_asked_for, run)

    given = run.options
    jobs = [job for job in run.jobs if job.is_root or job.is_terragrunt]
    found = [reading for job in jobs for reading in read(job, given, True)]
    # A chosen file or workspace hides the root's other environments.
    named = tuple(entry for entry in given.variables if not isinstance(entry, str))
    if (every := given._replace(variables=named, workspace=None)) != given:
        others = [j for j in jobs if j.variable_files or run.config_of(j.folder).environments]
        found += [reading for job in others for reading in read(job, every, True)]
    if files := sorted({path for reading in found for path in reading.root.call_files}):
        known = {job.folder for job in jobs}
        plain = given._replace(variables=(), workspace=None, tf_vars={})
        witnesses = [job for job in run.witnesses(files) if job.folder not in known]
        found += [reading for job in witnesses for reading in read(job, plain, False)]
    used = {folder for reading in found for folder in reading.reader.reach.used}
    return [
        reading
        for reading in found
        if not (reading.root.job.may_be_used and reading.root.job.folder in used)
    ]


def _families(readings: list[_Reading]) -> list[list[_Reading]]:
    """Groups the roots that share an edited file, since they must be upgraded together."""
    families: list[tuple[set[str], list[_Reading]]] = []
    for reading in readings:
        paths = {reading.root.job.folder, *(call.span.source.path for call in reading.root.calls)}
        kin = [family for family in families if family[0] & paths]
        families = [family for family in families if not family[0] & paths]
        members = [member for _, held in kin for member in held]
        families.append((paths.union(*(held for held, _ in kin)), [*members, reading]))
    return [held for _, held in families if any(reading.is_asked_for for reading in held)]


def _proved(family: list[_Reading]) -> UpgradeEdits | None:
    """Returns the family's edits if they are proved safe, or else None.

    The reasons for a refusal are added to each root.
    """
    roots = [reading.root for reading in family]
    asked = {id(call) for reading in family if reading.is_asked_for for call in reading.root.calls}
    for root in roots:
        message = (
            "this call has to be upgraded together with a shared module, but is outside the given "
            "paths; include it"
        )
        root.reasons += [
            Notice.at(call.span, message) for call in root.calls if id(call) not in asked
        ]
    if not asked:
        return None
    draft, failures = None, list[Notice]()
    with guarded(roots[0].job.folder, failures, "upgrading this"):
        draft = UpgradeEdits(roots)
        for reading in family:
            objections = _objections(reading, draft)
            reading.root.refuse([draft.in_old_code(notice) for notice in objections])
    for root in roots:
        root.reasons += failures
    refused = sorted({display_path(root.job.folder) for root in roots if root.reasons})
    for root in roots if refused else ():
        if display_path(root.job.folder) not in refused and root.calls:
            others = f" and {len(refused) - 1} more" if len(refused) > 1 else ""
            message = f"it shares this call with {refused[0]}{others}, which cannot be upgraded"
            root.reasons.append(Notice.at(root.calls[0].span, message))
    return None if refused else draft


def _objections(reading: _Reading, draft: UpgradeEdits) -> Iterator[Notice]:
    job, options = reading.root.job, reading.options
    edited = options._replace(store=Overlay(options.store, draft.contents))
    old, new = (reading.run.outcomes("diff", [job], side)[0] for side in (options, edited))
    accepted = reading.run.baseline(None)
    findings = merge(found for found in introduced(old, new).findings if found not in accepted)
    # A fix may leave an error as it was, but nothing is proved of code that cannot be read.
    return proof.objections(side_effects(old._replace(errors=[]), new), findings)


def _outcomes(
    family: list[_Reading], draft: UpgradeEdits | None, writes: bool
) -> Iterator[RootUpgrade]:
    for folder in dict.fromkeys(reading.root.job.folder for reading in family):
        roots = [reading.root for reading in family if reading.root.job.folder == folder]
        reasons = sorted({notice for root in roots for notice in root.reasons})
        releases = sorted({release for root in roots for release in root.releases})
        if not reasons and not releases and not any(root.calls for root in roots):
            continue
        status: Status = "refused" if reasons else "upgraded" if draft else "current"
        left = {notice for root in roots for notice in root.left} if draft else set()
        edited = {call.span.source.path for root in roots for call in root.calls}
        yield RootUpgrade(
            display_path(folder),
            status,
            tuple(releases),
            tuple(sorted({name for root in roots for name in root.inventories if name})),
            tuple(sorted(map(display_path, edited & draft.contents.keys()))) if draft else (),
            tuple(reasons),
            tuple(sorted(map(draft.in_new_code, left) if draft and writes else left)),
        )


def _secret_lines(readings: list[_Reading]) -> Iterator[str]:
    for reader in (reading.reader for reading in readings if reading.root.calls):
        for source in reader.files.sources():
            yield from reader.usage.sensitivity.secret_lines(source)
