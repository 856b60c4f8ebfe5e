"""Judges a set of edits by comparing one job's lint before them with one after."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from eksnglint.data.catalogue import rule_names
from eksnglint.fix.side_effects import side_effects
from eksnglint.model.change import UNKNOWN_GIB
from eksnglint.model.effect import GroupChange
from eksnglint.model.finding import Edit, Finding, Fix, GroupName, rank
from eksnglint.model.outcome import Outcome
from eksnglint.model.view import GroupView

# The EC2 User Guide, "Root volumes for your Amazon EC2 instances".
_NOT_BOOTABLE = ("st1", "sc1")
_ABOUT_INPUTS = ("invalid-module-input", "unknown-node-group-key")

_Target = tuple[GroupName, str | None]  # A group and its environment.


class Objection(NamedTuple):
    reason: str
    group: GroupName | None = None
    environment: str = ""
    cure: Fix | None = None  # The fix for the finding that the edits uncover, if any.


def objections(edits: set[Edit], old: Outcome, new: Outcome) -> list[Objection]:
    fixed = _fixed(edits, old)
    sizes = _promised_sizes(fixed)
    unreadable, changes = side_effects(old, new, _meant_by(fixed, old))
    if unreadable:
        error = unreadable[0]
        return [Objection(f"{error.path} could not be read after the fix: {error.message}")]
    if len(old.groups) != len(new.groups) or any(c.effect in ("create", "delete") for c in changes):
        return [Objection("it would add or remove a node group")]
    found = [*_harm(sizes, old, new), *map(_also_changed, changes)]
    found += [*_held_here(fixed), *_unmoved(old, new)]
    found += uncovered(edits, old, new)
    found += [
        _about(
            finding,
            f"it would also change {finding.path}:{finding.line}, "
            "where a comment suppresses a finding",
        )
        for finding in swept_along(edits, fixed, old.suppressed)
    ]
    # A size that cannot be resolved is reported as unchecked once it takes effect.
    unresolved = sum(
        finding.fix is not None and finding.fix.delivers_gib == UNKNOWN_GIB for finding in fixed
    )
    if len(new.unchecked) > len(old.unchecked) + unresolved:
        found.append(Objection("a value that it moves could not be checked after the fix"))
    return found


def _fixed(edits: set[Edit], old: Outcome) -> list[Finding]:
    return [f for f in old.findings if f.fix and f.fix.edits and edits.issuperset(f.fix.edits)]


def swept_along(
    edits: Collection[Edit], fixed: Sequence[Finding], others: Iterable[Finding]
) -> Iterator[Finding]:
    """Yields the findings in `others` whose text the edits replace without being meant for them."""
    own = {(finding.path, finding.line, finding.column) for finding in fixed}
    for other in others:
        if (other.path, other.line, other.column) not in own and any(
            edit.path == other.path
            and (edit.line, edit.column)
            <= (other.line, other.column)
            < (edit.end_line, edit.end_column)
            for edit in edits
        ):
            yield other


def _within(environment: str | None) -> str:
    return f"in {environment}, " if environment else ""


def _where(finding: Finding) -> str:
    return _within(next(iter(finding.environments), None))


def _about(finding: Finding, reason: str) -> Objection:
    return Objection(reason, next(iter(finding.groups), None), "".join(finding.environments))


def _held_here(fixed: list[Finding]) -> Iterator[Objection]:
    """Yields the objections that another root or environment has to the very same edit."""
    for finding in fixed:
        if finding.fix and finding.fix.held_back and not finding.fix.is_needless:
            yield _about(finding, _where(finding) + finding.fix.held_back)


def _unmoved(old: Outcome, new: Outcome) -> Iterator[Objection]:
    """Objects unless a resource's new address and its `moved` block come together."""
    for environment, before in old.addresses.items():
        after = new.addresses.get(environment, before)
        left_behind = {move.old for move in after.moves - before.moves}
        for name, was in before.resources.items():
            now = after.resources.get(name, was)
            if now != was and (was, now) not in after.moves:
                reason = f"{name} would get another address with no moved block, and be deleted"
                yield Objection(_within(environment) + reason)
            elif now == was and was in left_behind:
                reason = f"its moved block would also move {name}, which has to keep its address"
                yield Objection(_within(environment) + reason)


def _subject(finding: Finding) -> tuple[Any, ...]:
    """Identifies a finding without its line or key, as a fix may move both."""
    return finding.severity, finding.groups, finding.rule, finding.environments


def uncovered(edits: set[Edit], old: Outcome, new: Outcome) -> list[Objection]:
    """Objects if a fixed finding remains, or if a new one is at least as severe."""
    fixed = _fixed(edits, old)
    mildest = {
        finding.groups: rank(finding.severity)
        for finding in sorted(fixed, key=lambda f: -rank(f.severity))
    }
    cured = Counter(map(_subject, fixed))
    fresh = Counter(map(_subject, new.findings)) - (Counter(map(_subject, old.findings)) - cured)
    return [
        _about(
            finding,
            f"{_where(finding)}after the fix, {finding.rule} would be reported: {finding.message}",
        )._replace(cure=finding.fix)
        for finding in new.findings
        if _subject(finding) in fresh
        and (
            rank(finding.severity) >= mildest.get(finding.groups, 0)
            or _is_never_brought(finding.rule)
        )
    ]


def _is_never_brought(rule: str) -> bool:
    """Whether a fix must never introduce a finding of this rule, at any severity.

    That holds for a volume that EC2 may refuse, and for the team's own policies.
    """
    return rule == "ebs-parameter-mismatch" or rule not in rule_names()


def _promised_sizes(fixed: list[Finding]) -> dict[_Target, int | None]:
    """Maps each group that the edits are for to the data volume size that its fix promises."""
    return {
        (name, next(iter(finding.environments), None)): finding.fix.delivers_gib
        for finding in fixed
        for name in finding.groups
        if finding.fix
    }


def _meant_by(fixed: list[Finding], old: Outcome) -> Callable[[GroupChange], bool]:
    targets, paths = _promised_sizes(fixed), {finding.path for finding in fixed}
    # Fixing an argument of a module call is meant to change every group of that call.
    mends_a_call = any(finding.rule in _ABOUT_INPUTS and not finding.groups for finding in fixed)

    def is_meant(change: GroupChange) -> bool:
        if (change.address, change.key) not in old.group_names:
            # A finding never names a NodePool, but may be located in one.
            return change.path in paths
        return mends_a_call or _target(change) in targets

    return is_meant


def _target(change: GroupChange) -> _Target:
    return GroupName(change.address, change.key), change.environment


def _also_changed(change: GroupChange) -> Objection:
    name, environment = _target(change)
    return Objection(f"{_within(environment)}it would also change {name}", name, environment or "")


def _harm(sizes: dict[_Target, int | None], old: Outcome, new: Outcome) -> Iterator[Objection]:
    """Objects if a fixed group does not get its promised size, or any volume loses something."""
    for was, now in zip(old.groups, new.groups, strict=True):
        if reason := next(
            volume_losses(was, now, sizes.get((was.name, was.environment or None))), ""
        ):
            yield Objection(_within(was.environment) + reason, was.name, was.environment)


def volume_losses(was: GroupView, now: GroupView, promised: int | None = None) -> Iterator[str]:
    """Yields what a group's volumes would lose. The data volume must get the `promised` size."""
    volumes = {volume["device"]: volume for volume in now.fields["volumes"]}
    boot_role = "os" if any(volume["role"] == "os" for volume in now.fields["volumes"]) else "data"
    for old in was.fields["volumes"]:
        device = old["device"]
        if (new := volumes.get(device)) is None:
            yield f"the nodes would lose {device}"
            continue
        if new["role"] == boot_role and new["type"] != old["type"] and new["type"] in _NOT_BOOTABLE:
            yield f"{device} would be {new['type']}, from which no node can boot"
        if old["encrypted"] is not False and new["encrypted"] not in (True, old["encrypted"]):
            yield f"{device} would lose its encryption"
        loses_reference = (
            "kms_key" in old["unknown"] and "kms_key" not in new["unknown"] and not new["kms_key"]
        )
        if loses_reference or old["kms_key"] not in (None, new["kms_key"]):
            yield f"{device} would lose its KMS key"
        old_size, new_size = old["size_gib"], new["size_gib"]
        # Bottlerocket's OS volume cannot use its space, and may hand all of it to the data volume.
        hands_over = old["role"] == "os" and promised == old_size
        if old_size and new_size and new_size < old_size and not hands_over:
            yield f"it would shrink {device} from {old_size} to {new_size} GiB"
        wanted = None if promised == UNKNOWN_GIB else promised
        if old["role"] == "data" and promised is not None and new_size != wanted:
            yield f"{device} would not get the size that was asked for"
