"""Pairs the snapshots of two readings, and says what happens to each group."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator

from eksnglint.changes import traps
from eksnglint.changes.fields import fields_of, worst
from eksnglint.changes.judge import MANAGED, SCALING_GROUP, in_normal_form, verdicts
from eksnglint.changes.moves import Moves, lies_under
from eksnglint.model.effect import Effect, FieldChange, GroupChange
from eksnglint.model.finding import GroupName
from eksnglint.model.snapshot import Reading, Snapshot
from eksnglint.model.span import Notice
from eksnglint.model.versions import version_jump

_INSTANCE_KEY = re.compile(r'\[(?:"[^"]*"|[^\]]*)\]')


def compare(before: Reading, after: Reading) -> list[GroupChange]:
    """Groups that were not edited are left out."""
    moves = _pending_moves(before, after)
    old, new = [moves.snapshot(one) for one in before.snapshots], list(after.snapshots)
    # Overlays may declare one Kubernetes object in several files.
    pairs = _take_pairs(old, new, lambda one: (*_identity(one), one.origin.path))
    pairs += _take_pairs(old, new, _identity)
    pairs += _take_pairs(old, new, lambda one: (one.type, one.resource))
    remade = _take_pairs(old, new, lambda one: (one.address, one.key))
    found = [
        *filter(None, (_edited(*pair) for pair in pairs)),
        *(_remade(*pair) for pair in remade),
        *(_gone(one, new, after) for one in old),
        *(_come(one, before) for one in new),
    ]
    environment = after.environment if after.snapshots else before.environment
    return [change._replace(environment=environment or None) for change in found]


def _identity(one: Snapshot) -> tuple[Hashable, ...]:
    """Groups whose keys are unknown share an address, and differ in what gives the key."""
    existence = one.settings.get("existence")
    return one.type, one.resource, existence and existence.digest


def _pending_moves(before: Reading, after: Reading) -> Moves:
    """A `moved` block that the old code had too has been applied."""
    written = [move for move in after.moves if move not in before.moves]
    gone = set(map(Moves(written).address, before.resources)) - after.resources
    # Terraform itself moves a resource that gains or loses `count`.
    implied = [(one, one[:-3] if one.endswith("[0]") else f"{one}[0]") for one in sorted(gone)]
    return Moves([*written, *(move for move in implied if move[1] in after.resources)])


def new_names(before: Reading, after: Reading) -> Iterator[tuple[GroupName, GroupName]]:
    """Each old group's name, with the one that it has now."""
    moves, new = _pending_moves(before, after), {one.resource: one for one in after.snapshots}
    for old in before.snapshots:
        if heir := new.get(moves.address(old.resource)):
            yield GroupName(old.address, old.key), GroupName(heir.address, heir.key)


def drifting(after: Reading, changes: list[GroupChange]) -> Iterator[Notice]:
    """The groups that were not edited, but that the apply of these changes may roll."""
    edited = {(change.address, change.key) for change in changes}
    for one in after.snapshots if changes else ():
        is_rolled_by_apply = one.type in (MANAGED, SCALING_GROUP)
        if one.newest_image and is_rolled_by_apply and (one.address, one.key) not in edited:
            message = f"{_name(one)} was not edited, but {traps.follows_newest(one)}."
            yield Notice(one.origin.path, one.origin.line, message)


def version_jumps(before: Reading, after: Reading) -> Iterator[Notice]:
    """The control planes that skip a minor version, or go back."""
    moves = _pending_moves(before, after)
    for new in after.clusters:
        olds = [old for old in before.clusters if moves.address(old.address) == new.address]
        if len(olds) > 1:  # Several of eksctl's files may use one name.
            olds = [old for old in olds if old.path == new.path]
        name = f"{new.address} ({after.environment})" if after.environment else new.address
        if len(olds) == 1 and (warning := version_jump(name, olds[0].version, new.version)):
            yield Notice(new.path, new.line, warning)


def _take_pairs(
    old: list[Snapshot], new: list[Snapshot], identity: Callable[[Snapshot], Hashable]
) -> list[tuple[Snapshot, Snapshot]]:
    """Removes them from both lists."""
    waiting: dict[Hashable, list[Snapshot]] = {}
    for one in old:
        waiting.setdefault(identity(one), []).append(one)
    pairs = [(alike.pop(0), one) for one in new if (alike := waiting.get(identity(one)))]
    taken = {id(one) for pair in pairs for one in pair}
    old[:], new[:] = ([one for one in side if id(one) not in taken] for side in (old, new))
    return pairs


def _name(one: Snapshot) -> str:
    return one.address if one.key is None else f'{one.address}, group "{one.key}",'


def _change(one: Snapshot, effect: Effect, *warnings: str, why: str = "") -> GroupChange:
    place = one.origin.path, one.origin.line
    fields = (FieldChange("group", None, None, effect, why, *place),) if why else ()
    return GroupChange(one.address, one.key, None, *place, effect, fields, warnings, one.nodes)


def _digests(one: Snapshot) -> object:
    written = {name: input.content.digest for name, input in one.written.items()}
    unmodelled = {name: content.digest for name, content in one.unmodelled.items()}
    line_ends = {path: content.digest for path, content in one.line_ends.items()}
    ignored = one.ignored, one.ignored_in_template
    return one.settings.digest, one.template.digest, written, unmodelled, line_ends, ignored


def _edited(before: Snapshot, after: Snapshot) -> GroupChange | None:
    if _digests(before) == _digests(after):
        return None
    before, after = in_normal_form(before), in_normal_form(after)
    if not (found := list(verdicts(before, after))):
        return None
    effect = worst(found)
    change = _change(after, effect, *traps.warnings(before, after, effect))
    return change._replace(fields=fields_of(found, before, after), nodes=before.nodes)


def _remade(before: Snapshot, after: Snapshot) -> GroupChange:
    if "unseen" in (before.type, after.type):
        return _change(after, "unknown", why="its nodes can be read on only one side of the change")
    why = f"Terraform knew it as {before.resource}, and now as {after.resource}"
    if before.type != after.type:
        kinds = (
            "managed" if side.type in (MANAGED, "eksctl managed") else "self-managed"
            for side in (before, after)
        )
        why = "it was {} and is now {}".format(*kinds)
    warning = "Nothing makes the new group before the old one is deleted."
    return _change(after, "replace", warning, why=why)._replace(nodes=before.nodes)


def _may_hide(other: Reading, one: Snapshot) -> bool:
    """Whether the other side has something unknown that may be this very group."""
    bare = _INSTANCE_KEY.sub("", one.address)
    return any(
        (not stand_in.is_sure or not one.is_sure)
        and (stand_in.key is None or one.key in (None, stand_in.key))
        and (
            lies_under(*sorted([bare, _INSTANCE_KEY.sub("", stand_in.address)], reverse=True))
            or _is_template_of(one, stand_in)
            or _is_template_of(stand_in, one)
        )
        for stand_in in other.snapshots
    )


def _is_template_of(template: Snapshot, one: Snapshot) -> bool:
    """A chart's template that is not read goes by the end of its path."""
    path = one.origin.path
    return path == template.origin.path and "templates/" in template.address


def _gone(one: Snapshot, come: list[Snapshot], after: Reading) -> GroupChange:
    if not after.is_whole:
        return _change(one, "unknown", why="the new code cannot be read in full")
    if any(lies_under(one.resource, address) for address in after.forgotten):
        return _change(one, "none", why="a removed block leaves it running, unmanaged")
    if _may_hide(after, one) or one.type == "unseen":
        return _change(one, "unknown", why="it is not known which of these groups are left")
    heirs = [other for other in come if other.type == one.type and _is_beside(one, other)]
    if not heirs or one.type not in (MANAGED, SCALING_GROUP):
        return _change(one, "delete")
    heir = min(heirs, key=lambda other: len(list(verdicts(*map(in_normal_form, (one, other))))))
    cure = "add a moved block" + (", and keep its name and template name" if one.key else "")
    warning = (
        f"If this is a rename to {heir.key or heir.address}, the old group is still deleted, and "
        f"nothing makes the new one first. To keep it, {cure}."
    )
    return _change(one, "delete", warning)


def _is_beside(one: Snapshot, other: Snapshot) -> bool:
    return one.address == other.address or one.key == other.key


def _come(one: Snapshot, before: Reading) -> GroupChange:
    if not before.is_whole:
        return _change(one, "unknown", why="the old code cannot be read in full")
    if _may_hide(before, one):
        return _change(one, "unknown", why="it is not known whether the group was there before")
    return _change(one, "create")
