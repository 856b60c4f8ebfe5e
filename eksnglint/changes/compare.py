"""Pairs the resources of two readings, and says what happens to each group."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from eksnglint.changes import traps
from eksnglint.changes.clusters import AUTO_MODE_OFF, Fate, deletion, fate_of
from eksnglint.changes.differences import differences
from eksnglint.changes.fields import fields_of, worst
from eksnglint.changes.judge import Verdict, in_normal_form, verdicts
from eksnglint.changes.moves import Moves, lies_under
from eksnglint.changes.rollout import costed, described
from eksnglint.model.effect import (
    ClusterChange,
    Effect,
    FieldChange,
    GroupChange,
)
from eksnglint.model.finding import GroupName
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.sent import Reading, Sent
from eksnglint.model.span import Notice
from eksnglint.model.versions import version_jump
from eksnglint.resources.table import BACKEND, CLUSTER, MANAGED, SCALING_GROUP

_INSTANCE_KEY = re.compile(r'\[(?:"[^"]*"|[^\]]*)\]')


def compare(before: Reading, after: Reading, planned: Iterable[Fate] = ()) -> list[GroupChange]:
    """Returns what happens to each group, leaving out groups that were not edited.

    `planned` is what a plan does to the clusters.
    """
    moves = _pending_moves(before, after)
    old, new = [moves.applied_to(group) for group in before.groups], list(after.groups)
    # Overlays may declare one Kubernetes object in several files.
    pairs = _take_pairs(old, new, lambda sent: (*_identity(sent), sent.origin.path))
    pairs += _take_pairs(old, new, _identity)
    pairs += _take_pairs(old, new, lambda sent: (sent.type, sent.resource))
    remade = _take_pairs(old, new, lambda sent: (sent.address, sent.key))
    fates = {fate.before.resource: fate for fate in (*_fates(before, after), *planned)}
    found = [
        *filter(None, (_edited(old, new, fates.get(old.cluster)) for old, new in pairs)),
        *(_remade(*pair) for pair in remade),
        *(_gone(sent, new, after) for sent in old),
        *(_come(sent, before) for sent in new),
    ]
    environment = after.environment if after.groups else before.environment
    return [change._replace(environment=environment or None) for change in found]


def cluster_pairs(before: Reading, after: Reading) -> list[tuple[Sent, Sent]]:
    """Pairs old and new clusters. One whose address changed is matched through its groups."""
    moves = _pending_moves(before, after)
    old, new = [moves.applied_to(cluster) for cluster in before.clusters], list(after.clusters)
    # Several of eksctl's files may use one name.
    pairs = _take_pairs(old, new, lambda cluster: (cluster.resource, cluster.origin.path))
    pairs += _take_pairs(old, new, lambda cluster: cluster.resource)
    now = {group.resource: group.cluster for group in after.groups}
    heirs = {moves.address(g.cluster): now.get(moves.address(g.resource)) for g in before.groups}
    return pairs + [
        (gone, come) for gone in old for come in new if heirs.get(gone.resource) == come.resource
    ]


def _fates(before: Reading, after: Reading) -> Iterator[Fate]:
    return filter(None, (fate_of(old, new) for old, new in cluster_pairs(before, after)))


def cluster_changes(before: Reading, after: Reading) -> Iterator[ClusterChange]:
    yield from (fate.change(after.environment) for fate in _fates(before, after))
    moves = _pending_moves(before, after)
    kept = {old.resource for old, _ in cluster_pairs(before, after)}
    # A module call that cannot be read may now hold the cluster, and is reported separately.
    out_of_sight = [
        *after.forgotten,
        *(new.address for new in after.groups if new.type == "unseen"),
    ]
    for cluster in map(moves.applied_to, before.clusters if after.is_whole else ()):
        is_hidden = any(lies_under(cluster.resource, address) for address in out_of_sight)
        if cluster.type == CLUSTER and cluster.resource not in kept and not is_hidden:
            yield deletion(cluster, before.environment, cluster.is_sure)


def backend_change(before: Reading, after: Reading) -> Iterator[GroupChange]:
    """Reports a changed backend. Adding the first is no change: `init` offers to copy the state."""
    if not (before.backend and after.backend and after.groups):
        return
    for difference in differences(before.backend, after.backend, (BACKEND,)):
        why = "unless the state is migrated, Terraform no longer knows these groups"
        verdict = Verdict(difference, "replace").doubted(why)
        fields = fields_of([verdict], after.groups[0], after.groups[0])
        place = fields[0].path, fields[0].line
        yield GroupChange(BACKEND, None, after.environment or None, *place, "unknown", fields)


def _identity(sent: Sent) -> tuple[Hashable, ...]:
    """Returns the key by which old and new groups are paired.

    Groups whose keys are unknown share an address, so what computes the key tells them apart.
    """
    existence = sent.settings.get("existence")
    return sent.type, sent.resource, existence and existence.digest


def _pending_moves(before: Reading, after: Reading) -> Moves:
    """Returns the moves still to be applied. A `moved` block in the old code too counts as done."""
    written = [move for move in after.moves if move not in before.moves]
    gone = set(map(Moves(written).address, before.resources)) - after.resources
    # Terraform itself moves a resource that gains or loses `count`.
    implied = [
        (address, address[:-3] if address.endswith("[0]") else f"{address}[0]")
        for address in sorted(gone)
    ]
    return Moves([*written, *(move for move in implied if move[1] in after.resources)])


def new_names(before: Reading, after: Reading) -> Iterator[tuple[GroupName, GroupName]]:
    """Yields each old group's name together with its name after the change."""
    moves, new = _pending_moves(before, after), {group.resource: group for group in after.groups}
    for old in before.groups:
        if heir := new.get(moves.address(old.resource)):
            yield GroupName(old.address, old.key), GroupName(heir.address, heir.key)


def drifting(after: Reading, changes: list[GroupChange]) -> Iterator[Notice]:
    """Yields a notice for each group that was not edited, but that the next apply may roll."""
    edited = {(change.address, change.key) for change in changes}
    for group in after.groups if changes else ():
        is_rolled_by_apply = group.type in (MANAGED, SCALING_GROUP)
        if group.newest_image and is_rolled_by_apply and (group.address, group.key) not in edited:
            message = f"{_name(group)} was not edited, but {traps.follows_newest(group)}."
            yield Notice(group.origin.path, group.origin.line, message)


def version_jumps(before: Reading, after: Reading) -> Iterator[Notice]:
    """Yields a notice for each control plane that skips a minor version or is downgraded."""
    for old, new in cluster_pairs(before, after):
        name = f"{new.address} ({after.environment})" if after.environment else new.address
        was, now = (parse_minor_version(side.settings.text("version")) for side in (old, new))
        if (version := new.settings.get("version")) and (warning := version_jump(name, was, now)):
            origin = next(iter(version.origins), new.origin)
            yield Notice(origin.path, origin.line, warning)


def _take_pairs(
    old: list[Sent], new: list[Sent], identity: Callable[[Sent], Hashable]
) -> list[tuple[Sent, Sent]]:
    """Pairs the old and new entries that have the same identity, and removes them from the
    lists.
    """
    waiting: dict[Hashable, list[Sent]] = {}
    for sent in old:
        waiting.setdefault(identity(sent), []).append(sent)
    pairs = [(alike.pop(0), group) for group in new if (alike := waiting.get(identity(group)))]
    taken = {id(group) for pair in pairs for group in pair}
    old[:], new[:] = ([group for group in side if id(group) not in taken] for side in (old, new))
    return pairs


def _name(sent: Sent) -> str:
    return sent.address if sent.key is None else f'{sent.address}, group "{sent.key}",'


def _change(sent: Sent, effect: Effect, *warnings: str, why: str = "") -> GroupChange:
    place = sent.origin.path, sent.origin.line
    fields = (FieldChange("group", None, None, effect, why, *place),) if why else ()
    change = GroupChange(sent.address, sent.key, None, *place, effect, fields, warnings, sent.nodes)
    return change._replace(object=sent.profile.object)


def _digests(sent: Sent) -> object:
    written = {name: input.content.digest for name, input in sent.written.items()}
    unmodelled = {name: content.digest for name, content in sent.unmodelled.items()}
    line_ends = {path: content.digest for path, content in sent.line_ends.items()}
    ignored = sent.ignored, sent.ignored_in_template
    return sent.settings.digest, sent.template.digest, written, unmodelled, line_ends, ignored


def _edited(before: Sent, after: Sent, cluster: Fate | None) -> GroupChange | None:
    if cluster and cluster.removes(after):
        return _change(after, "delete" if cluster.is_sure else "unknown", why=AUTO_MODE_OFF)
    if _digests(before) == _digests(after) and before.awaited == after.awaited and not cluster:
        return None
    before, after = in_normal_form(before), in_normal_form(after)
    found = list(verdicts(before, after))
    if not (found := cluster.added_to(found, after) if cluster else found):
        return None
    effect = worst(found)
    change = _change(after, effect, *traps.warnings(before, after, effect, cluster))
    change = change._replace(fields=fields_of(found, before, after), nodes=before.nodes)
    return costed(change, before, after)


def _remade(before: Sent, after: Sent) -> GroupChange:
    if "unseen" in (before.type, after.type):
        return _change(after, "unknown", why="its nodes can be read on only one side of the change")
    why = f"Terraform knew it as {before.resource}, and now as {after.resource}"
    if before.type != after.type:
        kinds = (
            "managed" if side.type in (MANAGED, "eksctl managed") else "self-managed"
            for side in (before, after)
        )
        why = "it was {} and is now {}".format(*kinds)
    warning = "The old group may be deleted before the new one is created."
    change = _change(after, "replace", warning, why=why)._replace(nodes=before.nodes)
    return costed(change, before, after)


def without_instance_keys(address: str) -> str:
    return _INSTANCE_KEY.sub("", address)


def _may_hide(other: Reading, sent: Sent) -> bool:
    """Whether the other side has something unknown that may be this very group."""
    bare = without_instance_keys(sent.address)
    return any(
        (not stand_in.is_sure or not sent.is_sure)
        and (stand_in.key is None or sent.key in (None, stand_in.key))
        and (
            lies_under(*sorted([bare, without_instance_keys(stand_in.address)], reverse=True))
            or _is_template_of(sent, stand_in)
            or _is_template_of(stand_in, sent)
        )
        for stand_in in other.groups
    )


def _is_template_of(template: Sent, sent: Sent) -> bool:
    """Whether `template` is an unread Helm template in the file that declares `sent`."""
    path = sent.origin.path
    return path == template.origin.path and "templates/" in template.address


def _gone(sent: Sent, come: list[Sent], after: Reading) -> GroupChange:
    if not after.is_whole:
        return _change(sent, "unknown", why="the new code cannot be read in full")
    if any(lies_under(sent.resource, address) for address in after.forgotten):
        return _change(sent, "none", why="a removed block leaves it running, unmanaged")
    if _may_hide(after, sent) or sent.type == "unseen":
        return _change(sent, "unknown", why="it is not known which of these groups remain")
    heirs = [other for other in come if other.type == sent.type and _is_beside(sent, other)]
    if not heirs or sent.type not in (MANAGED, SCALING_GROUP):
        return _change(sent, "delete")
    heir = min(heirs, key=lambda other: len(list(verdicts(*map(in_normal_form, (sent, other))))))
    cure = "add a moved block" + (", and keep its name and template name" if sent.key else "")
    warning = (
        f"If this is a rename to {heir.key or heir.address}, the old group is still deleted, "
        f"possibly before the new one is created. To keep it, {cure}."
    )
    return _change(sent, "delete", warning)


def _is_beside(sent: Sent, other: Sent) -> bool:
    return sent.address == other.address or sent.key == other.key


def _come(sent: Sent, before: Reading) -> GroupChange:
    if not before.is_whole:
        return _change(sent, "unknown", why="the old code cannot be read in full")
    if sent.type == "unseen":
        return _change(sent, "unknown", why="it is not known whether it declares any nodes")
    if _may_hide(before, sent):
        return _change(sent, "unknown", why="it is not known whether the group was there before")
    return described(_change(sent, "create"), sent)
