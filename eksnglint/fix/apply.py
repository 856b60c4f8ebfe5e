"""Writes the verified edits for `--fix`, or turns them into a patch for `--diff`."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import product
from typing import Any

from eksnglint.fix.drafts import Linter
from eksnglint.fix.loop import FixLoop, Signature, Wanted, signature
from eksnglint.fix.patch import WITHHELD, patch_of
from eksnglint.fix.side_effects import changes_between
from eksnglint.fix.write import write_all
from eksnglint.model.effect import Effect, GroupChange, weight
from eksnglint.model.finding import Affected, CheckResult, Finding, GroupName
from eksnglint.model.span import InputError, Notice, display_path


def verified(
    run: Linter,
    wanted: Wanted,
    allows_unsafe: bool,
    baseline: Container[Finding] = (),
) -> tuple[FixLoop, list[GroupChange]]:
    """Makes the fixes in memory, and returns those that pass verification with their effects."""
    loop = FixLoop(run, allows_unsafe, baseline)
    while True:
        loop.run(wanted)
        changes = list(_changes(loop))
        if not (idle := dict(_reaching_no_node(loop, changes))):
            return loop, changes
        loop.restart(without=idle)


def fix_run(
    run: Linter,
    baseline: Container[Finding],
    writes: bool,
    allows_unsafe: bool = False,
) -> CheckResult:
    """Runs the fixes. Returns the findings that remain if `writes`, and otherwise those on disk."""
    loop, changes = verified(run, lambda finding: finding not in baseline, allows_unsafe, baseline)
    drafts = loop.drafts
    untouched = run.check(drafts.asked(drafts.start), baseline)
    remaining = run.check(drafts.asked(loop.draft), baseline)
    done: dict[str, Any] = {
        "fixed": tuple(loop.explained(finding) for made in loop.made for finding in made.findings),
        "affected": _affected(changes),
    }
    left = tuple(map(loop.explained, remaining.findings))
    if not writes:
        reasons = {signature(finding): finding.fix.held_back for finding in left if finding.fix}
        remains = {(finding.rule, group) for finding in left for group in finding.groups}
        findings = tuple(
            _held(loop.explained(finding), reasons, remains) for finding in untouched.findings
        )
        return _with_patch(untouched._replace(findings=findings, **done), loop)
    try:
        write_all(loop.draft.contents, expected=drafts.originals)
    except InputError as error:
        return untouched._replace(errors=(*untouched.errors, error.notice))
    return remaining._replace(findings=left, **done)


def _changes(loop: FixLoop) -> Iterator[GroupChange]:
    """Yields the changes to groups in every root and environment that reads the edited files."""
    drafts = loop.drafts
    for job, old, new in drafts.changed(drafts.start, loop.draft):
        root = display_path(drafts.jobs[job].folder)
        yield from (change._replace(root=root) for change in changes_between(old, new))


def _reaching_no_node(loop: FixLoop, changes: list[GroupChange]) -> Iterator[tuple[Signature, str]]:
    """Yields the fixes that should change nodes but would not, as in an unused template version."""
    idle = {
        (change.root, GroupName(change.address, change.key)): field.why
        for change in changes
        for field in change.fields
        if change.effect in ("none", "in-place")
        and field.effect == "none"
        and field.after is not None
    }
    for made in loop.made:
        roots = [display_path(loop.drafts.jobs[job].folder) for job in sorted(made.jobs)]
        for finding in made.findings:
            whys = [idle[key] for key in product(roots, finding.groups) if key in idle]
            # An ignored key may well ask for what the group has anyway, so unsafe fixes are exempt.
            if whys and finding.fix and finding.fix.replaces_nodes and not finding.fix.unsafe:
                yield signature(finding), f"the edit would have no effect on the nodes: {whys[0]}"


def _held(
    finding: Finding, reasons: dict[Signature, str], remains: set[tuple[str, GroupName]]
) -> Finding:
    is_cured = finding.groups and remains.isdisjoint(product([finding.rule], finding.groups))
    if is_cured and finding.fix and finding.fix.why_not:
        # Another fix resolves this finding, so nothing is held back.
        return finding._replace(fix=None)
    if finding.fix and (reason := reasons.get(signature(finding))):
        return finding._replace(fix=finding.fix.restricted(reason))
    return finding


def _affected(changes: list[GroupChange]) -> tuple[Affected, ...]:
    """Returns each affected group once, with its worst effect in any environment."""
    worst: dict[tuple[str, GroupName], Effect] = {}
    for change in changes:
        key = change.root, GroupName(change.address, change.key)
        worst[key] = max(worst.get(key, change.effect), change.effect, key=weight)
    return tuple(Affected(*key, effect) for key, effect in worst.items() if effect != "none")


def _with_patch(result: CheckResult, loop: FixLoop) -> CheckResult:
    outcomes = [*loop.drafts.start.outcomes, *loop.draft.outcomes]
    secrets = {line for outcome in outcomes for line in outcome.secret_lines}
    patch, paths = patch_of(loop.drafts.originals, loop.draft.contents, secrets)
    withheld = [Notice(path, 1, f"{WITHHELD}; use --fix") for path in paths]
    return result._replace(patch=patch, unchecked=(*result.unchecked, *withheld))
