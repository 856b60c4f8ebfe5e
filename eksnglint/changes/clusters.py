"""Finds the changes to a cluster that replace or delete all of its nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eksnglint.changes.differences import Difference, differences, is_same
from eksnglint.changes.fields import fields_of
from eksnglint.changes.judge import SURROUNDINGS, Verdict, deferred_lookups, in_normal_form
from eksnglint.data.changes import facts_of
from eksnglint.model.content import Content, Form, scalar
from eksnglint.model.effect import ClusterChange, ClusterEvent, weight
from eksnglint.model.planned import PlannedChange
from eksnglint.model.sent import Sent
from eksnglint.resources.resource import Lifecycle
from eksnglint.resources.table import CLUSTER, SCALING_GROUP

_REPLACED = "the cluster is replaced, and all of its nodes with it"
AUTO_MODE_OFF = "Auto Mode is switched off, so EKS terminates all of its nodes"
_CREATOR_IS_ADMIN = ("access_config", "bootstrap_cluster_creator_admin_permissions")
_AUTO_MODE_ROLE = ("compute_config", "node_role_arn")
_REMOTE_NETWORK = "remote_network_config"
_SERVICE_RANGES = ("10.100.0.0/16", "172.20.0.0/16")  # EKS picks one, if none is given.
_AUTO_MODE_SWITCH = ("compute_config", "enabled")


class Fate(NamedTuple):
    """What happens to one cluster, and the differences that cause it."""

    before: Sent
    after: Sent
    event: ClusterEvent
    causes: Sequence[Verdict]

    @property
    def is_sure(self) -> bool:
        return any(cause.difference.is_sure for cause in self.causes)

    def change(self, environment: str) -> ClusterChange:
        fields = fields_of(self.causes, self.before, self.after)
        place = self.after.origin.path, self.after.origin.line
        return ClusterChange(
            self.after.address, environment or None, *place, self.event, self.is_sure, fields
        )

    def removes(self, group: Sent) -> bool:
        """Whether the group is an Auto Mode object that loses its nodes as Auto Mode is
        turned off.
        """
        uses = group.settings.text("template", "spec", "nodeClassRef", "kind")
        return self.event == "auto-mode-off" and "NodeClass" in (group.type, uses)

    def added_to(self, own: list[Verdict], group: Sent) -> list[Verdict]:
        """Returns the cluster's verdicts as they apply to the group, followed by its own."""
        causes = [cause for cause in self.causes if cause.effect == "replace"]
        # Terraform keeps an Auto Scaling group, whose new template then names the new cluster.
        launches = [verdict.effect for verdict in own if verdict.effect in ("roll", "new-nodes")]
        is_kept = group.type == SCALING_GROUP and launches
        effect = max(launches, key=weight) if is_kept else "replace"
        return [*(cause._replace(effect=effect) for cause in causes), *own]


def fate_of(before: Sent, after: Sent) -> Fate | None:
    if after.type != before.type:
        return None
    causes = list(map(_of_the_cluster, _why_replaced(before, after)))
    replaced = Fate(before, after, "replace", causes)
    if not replaced.is_sure and (switched := _auto_mode_switched_off(before, after)):
        return switched._replace(causes=[*switched.causes, *causes])
    return replaced if causes else None


def planned_fate(cluster: PlannedChange) -> Fate | None:
    """Returns what a plan does to a cluster. A plan states both the action and its causes."""
    before, after = cluster.before, cluster.after
    if cluster.action != "replace":
        return _auto_mode_switched_off(before, after)
    old, new = in_normal_form(before).settings, in_normal_form(after).settings
    paths = (tuple(step for step in path if step != "0") for path in cluster.replace_paths)
    causes = [Verdict(Difference(p, old.get(*p), new.get(*p), True), "replace") for p in paths]
    unexplained = Verdict(Difference((), None, None, True), "replace", cluster.why)
    return Fate(before, after, "replace", list(map(_of_the_cluster, causes or [unexplained])))


def deletion(cluster: Sent, environment: str, is_sure: bool) -> ClusterChange:
    place = cluster.origin.path, cluster.origin.line
    return ClusterChange(cluster.address, environment or None, *place, "delete", is_sure, ())


def _of_the_cluster(cause: Verdict) -> Verdict:
    difference = cause.difference._replace(path=("cluster", *cause.difference.path))
    return cause._replace(difference=difference, why=cause.why or _REPLACED)


def _why_replaced(before: Sent, after: Sent) -> list[Verdict]:
    """Returns each difference for which the provider deletes the cluster and creates it again."""
    if before.resource != after.resource and after.type == CLUSTER:
        addresses = scalar(before.resource), scalar(after.resource)
        return [Verdict(Difference(("address",), *addresses, True), "replace")]
    old, new = in_normal_form(before).settings, in_normal_form(after).settings
    causes = list(_by_argument(old, new, after))
    if after.type == CLUSTER:
        causes += (Verdict(found, "replace") for found in _by_rule(old, new, before, after))
        causes += _only_under_provider_5(old, new, after)
    causes = [c for c in causes if not Lifecycle(after.ignored).ignores(c.difference.path)]
    if not (old.parts and new.parts):
        return [cause.doubted("the old or the new cluster cannot be read") for cause in causes]
    return [*causes, *deferred_lookups(before, after)]


def _by_argument(old: Content, new: Content, after: Sent) -> Iterator[Verdict]:
    facts = facts_of(after.type)
    for difference in differences(old, new):
        path, verdict = difference.path, Verdict(difference, "replace")
        is_unseen = path[0] in SURROUNDINGS and not (difference.before and difference.after)
        is_kept = ".".join(path) in facts.kept and not after.settings.within(*path)
        if facts.effect_of(path) != "replace" or is_unseen or is_kept:
            continue
        is_written_out = not difference.before and new.text(*path) in _SERVICE_RANGES
        yield verdict.doubted("EKS may have chosen that range") if is_written_out else verdict


def _by_rule(old: Content, new: Content, before: Sent, after: Sent) -> Iterator[Difference]:
    # A cluster that was made without the block has the flag on, and the block's default is off.
    if after.settings.get("access_config"):
        was = old.get(*_CREATOR_IS_ADMIN) or scalar(not before.settings.get("access_config"))
        yield from differences(was, new.get(*_CREATOR_IS_ADMIN) or scalar(False), _CREATOR_IS_ADMIN)
    # Auto Mode can be switched on or off in place, but its role cannot be exchanged.
    roles = old.get(*_AUTO_MODE_ROLE), new.get(*_AUTO_MODE_ROLE)
    if all(roles):
        yield from differences(*roles, _AUTO_MODE_ROLE)
    # Encryption can be switched on in place, but never off.
    encrypted = before.settings.get("encryption_config")
    if encrypted and not after.settings.get("encryption_config"):
        yield Difference(("encryption_config",), encrypted, None, not encrypted.may_be_null)


def _only_under_provider_5(old: Content, new: Content, after: Sent) -> Iterator[Verdict]:
    """Yields the differences that replace a cluster under AWS provider 5, but not under 6.

    The EKS module needs provider 6 from v21. For any other cluster, the provider is unknown.
    """
    found = list(
        differences(old.get(_REMOTE_NETWORK), new.get(_REMOTE_NETWORK), (_REMOTE_NETWORK,))
    )
    if after.settings.get("compute_config") and not new.get(*_AUTO_MODE_ROLE):
        found += differences(old.get(*_AUTO_MODE_ROLE), None, _AUTO_MODE_ROLE)
    major = re.match(r"module v?(\d+)", after.release)
    for verdict in (Verdict(difference, "replace") for difference in found):
        if not major:
            yield verdict.doubted("this replaces the cluster with AWS provider 5, but not with 6")
        elif int(major[1]) < 21:
            yield verdict


def _auto_mode_switched_off(before: Sent, after: Sent) -> Fate | None:
    was, now = (in_normal_form(side).settings.get(*_AUTO_MODE_SWITCH) for side in (before, after))
    is_ignored = Lifecycle(after.ignored).ignores(_AUTO_MODE_SWITCH)
    if was is None or was.shown != "true" or is_same(was, now) or is_ignored:
        return None
    is_hidden = (in_normal_form(after).settings.get("compute_config") or was).form is Form.COMPUTED
    is_sure = not is_hidden and (now is None or now.form is Form.SCALAR)
    switch = Verdict(Difference(_AUTO_MODE_SWITCH, was, now, is_sure), "delete", AUTO_MODE_OFF)
    return Fate(before, after, "auto-mode-off", [switch])
