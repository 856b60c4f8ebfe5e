"""Says what a plan does to each group. The action is certain, and differences only explain it."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.changes import traps
from eksnglint.changes.clusters import Fate, deletion, planned_fate
from eksnglint.changes.compare import compare
from eksnglint.changes.differences import Difference
from eksnglint.changes.fields import fields_of, worst
from eksnglint.changes.judge import Verdict, in_normal_form, verdicts
from eksnglint.changes.rollout import costed
from eksnglint.model.effect import ClusterChange, Effect, FieldChange, GroupChange, weight
from eksnglint.model.planned import Planned, PlannedChange
from eksnglint.model.sent import Follows, Sent
from eksnglint.resources.table import SCALING_GROUP

_VERSION = ("launch_template", "version")
_SAY_NOTHING = (_VERSION, ("description",))  # These explain nothing when a group is replaced.
# These come from data sources, which a plan may defer and which may return the same value.
_LOOKED_UP = ("user_data", "image_id")
_UNKNOWN = "it is known only after apply"
_STAYS = "the plan leaves the group on its version of the template"


def cluster_changes_of(planned: Planned) -> list[ClusterChange]:
    deleted = (deletion(cluster, "", True) for cluster in planned.deleted_clusters)
    return [*(fate.change("") for fate in _fates(planned).values()), *deleted]


def _fates(planned: Planned) -> dict[str, Fate]:
    return {fate.before.resource: fate for fate in map(planned_fate, planned.clusters) if fate}


def changes_of(planned: Planned) -> list[GroupChange]:
    fates = _fates(planned)
    judged = (_judged(change, fates.get(change.before.cluster)) for change in planned.changes)
    found = [
        *filter(None, judged),
        *compare(planned.before, planned.after, fates.values()),
        *(_unseen(*sent_and_why) for sent_and_why in planned.unseen),
    ]
    return sorted(
        found, key=lambda change: (change.key is None, change.address, -weight(change.effect))
    )


def _unseen(sent: Sent, why: str) -> GroupChange:
    place = sent.origin.path, sent.origin.line
    field = FieldChange("group", None, None, "unknown", why, *place)
    return GroupChange(sent.address, sent.key, None, *place, "unknown", (field,))


def _judged(planned: PlannedChange, cluster: Fate | None) -> GroupChange | None:
    before, after = in_normal_form(planned.before), in_normal_form(planned.after)
    found = [verdict for verdict in verdicts(before, after) if not _is_noise(verdict.difference)]
    if planned.action == "replace":
        found = list(_of_a_replacement(found, planned))
    else:
        found = [_of_an_update(verdict, after) for verdict in found]
        said = {verdict.effect for verdict in found if verdict.part == "template"}
        # A difference within the template says more than the change of its version, so that is
        # dropped.
        found = [
            verdict
            for verdict in found
            if verdict.difference.path != _VERSION or verdict.effect not in said
        ]
    found = cluster.added_to(found, after) if cluster else found
    fields = fields_of(found, before, after)
    effect: Effect = worst(found)
    place = after.origin.path, after.origin.line
    if planned.action == "replace":
        effect = "replace"
        if not any(field.effect == effect for field in fields):
            fields = (FieldChange("group", None, None, effect, planned.why, *place), *fields)
    elif not found:
        return None
    warnings = tuple(traps.warnings(before, after, effect, cluster))
    change = GroupChange(
        after.address, after.key, None, *place, effect, fields, warnings, before.nodes
    )
    return costed(change._replace(object=after.profile.object), before, after)


def _is_noise(difference: Difference) -> bool:
    if (
        difference.path[0] == "launch_configuration"
        and difference.path[1:]
        and not difference.is_sure
    ):
        # A new launch configuration has another name, and AWS has yet to fill in the rest.
        return True
    # A provider stores zero or false for what is left out, and plans null for it.
    is_users_own = any(step in ("tags", "default_tags", "labels") for step in difference.path)
    was_zero = difference.before is not None and difference.before.shown in ("0", "false")
    return was_zero and difference.after is None and not is_users_own


def _of_a_replacement(found: list[Verdict], planned: PlannedChange) -> Iterator[Verdict]:
    """Yields the verdicts that are worth showing for a group that the plan replaces.

    Every attribute that AWS fills in becomes unknown, which matters only if it is the cause.
    """
    for verdict in found:
        path = verdict.difference.path
        is_cause = verdict.part == "group" and any(
            path[: len(cause)] == cause[: len(path)] for cause in planned.replace_paths
        )
        if is_cause:
            why = verdict.why if verdict.effect == "replace" else ""
            yield Verdict(verdict.difference._replace(is_sure=True), "replace", why or planned.why)
        elif verdict.difference.is_sure and verdict.effect != "none" and path not in _SAY_NOTHING:
            yield verdict._replace(why="")


def _of_an_update(verdict: Verdict, after: Sent) -> Verdict:
    if verdict.part == "template" and verdict.effect == "none" and after.follows is Follows.PINNED:
        return verdict._replace(why=_STAYS)
    if verdict.effect == "replace":  # Our tables do not know the setting, or the provider is newer.
        triggers = after.settings.get("instance_refresh", "triggers")
        names = [trigger.shown for trigger in triggers.members()] if triggers else []
        if after.type == SCALING_GROUP and verdict.difference.path[0] in names:
            return Verdict(verdict.difference, "roll", "it is a trigger of the instance refresh")
        return Verdict(verdict.difference, "in-place")
    if verdict.difference.is_sure:
        return verdict
    is_followed = verdict.part == "template" and after.follows is Follows.LATEST
    if is_followed and verdict.difference.path[0] not in _LOOKED_UP:
        # The value refers to a resource yet to be created, so the template gets a new version.
        return verdict._replace(difference=verdict.difference._replace(is_sure=True))
    return verdict.doubted(_UNKNOWN)
