"""Works out the pace of a roll, and the size of the nodes after a change.

The figures are from the Amazon EKS User Guide's "Understand each phase of node updates", Auto
Scaling's RefreshPreferences, and the AWS provider's node_group.go.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator

from eksnglint.data.instances import instance_type
from eksnglint.model.content import OTHER_KEYS, Content, Form
from eksnglint.model.effect import FieldChange, GroupChange, MachineSize, NodeSize, Rollout
from eksnglint.model.quantity import parse_percent
from eksnglint.model.sent import Sent
from eksnglint.resources.table import MANAGED, SCALING_GROUP

_MOST_AT_A_TIME = 100  # EKS's quota.
_WAIT_SECONDS = 60  # EKS waits this long after each drain, before it terminates the node.
_TIMEOUT_MINUTES = 60
_MIN_HEALTHY, _MAX_HEALTHY = 90, 100
_MINUTES = {"h": 60, "m": 1, "s": 1 / 60}
_SPAN = r"(\d{1,9}(?:\.\d{1,9})?)([hms])"
_MOST_TYPES = 6
_UNKNOWN = Rollout(None, None, None, None)
_KARPENTER = ("NodePool", "EC2NodeClass", "NodeClass")
_UPDATE_CONFIG = {
    MANAGED: ("update_config", "max_unavailable", "max_unavailable_percentage"),
    "eksctl managed": ("updateConfig", "maxUnavailable", "maxUnavailablePercentage"),
}


def costed(change: GroupChange, before: Sent, after: Sent) -> GroupChange:
    """Adds the rollout, node sizes and their warnings to a change. Both sides are in normal
    form.
    """
    # If the new instance type reaches no node, the old type keeps running.
    is_kept = any(f.effect == "none" and f.name.startswith("instance type") for f in change.fields)
    size = NodeSize(_smallest(before), _smallest(before if is_kept else after))
    rollout = _rollout(before, after) if change.effect == "roll" else None
    # A pool that allows more types launches the one that its pods need.
    shrinks = _shrinking(size) if after.type not in _KARPENTER else ()
    warnings = (*change.warnings, *shrinks, *(_too_slow(rollout) if rollout else ()))
    return change._replace(rollout=rollout, node_size=size, warnings=warnings)


def described(change: GroupChange, group: Sent) -> GroupChange:
    """Adds a new group's operating system, instance types and size to its change."""
    types = group.profile.types
    least, most = group.nodes or (None, None)
    values = {
        "system": group.profile.system,
        "instance types": ", ".join(types) if len(types) <= _MOST_TYPES else f"{len(types)} types",
        "nodes": "" if most is None else str(most) if least == most else f"{least} to {most}",
    }
    fields = (
        FieldChange(name, None, value, "create", "", change.path, change.line)
        for name, value in values.items()
        if value
    )
    return change._replace(fields=tuple(fields), node_size=NodeSize(None, _smallest(group)))


def _smallest(group: Sent) -> MachineSize | None:
    known = [found for name in group.profile.types if (found := instance_type(name))]
    if not known or len(known) < len(group.profile.types):
        return None
    smallest = min(known, key=lambda found: (found.vcpu, found.memory_mib))
    return MachineSize(smallest.vcpu, _tidy(smallest.memory_mib / 1024))


def _tidy(number: float) -> float:
    return int(number) if number == int(number) else round(number, 2)


def _shrinking(size: NodeSize) -> Iterator[str]:
    old, new = size
    if old and new:
        losses = [f"{new.vcpu} vCPU in place of {old.vcpu}"] * (new.vcpu < old.vcpu)
        if new.memory_gib < old.memory_gib:
            losses.append(f"{new.memory_gib} GiB of memory in place of {old.memory_gib}")
        if losses:
            yield f"The smallest node has {', and '.join(losses)}, so some pods may not fit."


def _rollout(before: Sent, after: Sent) -> Rollout:
    if after.type in _UPDATE_CONFIG:
        # The roll goes before any other update, so the old update_config sets its pace.
        rollout = _by_update_config(before)
    elif after.type == SCALING_GROUP:
        rollout = _by_instance_refresh(after)
    else:
        rollout = _by_budgets(after.profile.budgets or ())
    is_forced = after.settings.text("force_update_version") == "true"
    return rollout._replace(
        timeout_minutes=_timeout(after.settings) if after.type == MANAGED else None,
        blockers=() if is_forced else after.profile.blockers,
    )


def _number(settings: Content, *path: str, default: int) -> int | None:
    """Returns the whole number at `path`, `default` if it is absent, or None if it is unknown."""
    text = _text(settings, *path, default=str(default))
    return int(text) if text and re.fullmatch(r"\d{1,9}", text) else None


def _text(settings: Content, *path: str, default: str) -> str | None:
    for step in path:
        if settings.form is not Form.MAP:
            return None
        if (part := settings.get(step)) is None:
            return None if OTHER_KEYS in settings.parts else default
        settings = part
    return settings.text()


def _paced(nodes: tuple[int, int] | None, limit: Callable[[int], int]) -> Rollout:
    """Returns the nodes replaced at a time, and the number of batches, at both size limits.

    `limit` gives the nodes at a time for a group size. At least one is always replaced.
    """
    if nodes is None:
        return _UNKNOWN
    least, most = (min(size, max(limit(size), 1)) for size in nodes)
    batches = math.ceil(nodes[0] / (least or 1)), math.ceil(nodes[1] / (most or 1))
    return Rollout((least, most), batches, None, None)


def _by_update_config(group: Sent) -> Rollout:
    block, *keys = _UPDATE_CONFIG[group.type]
    count, percent = (_number(group.settings, block, key, default=0) for key in keys)
    if percent:
        rollout = _paced(group.nodes, lambda size: min(size * percent // 100, _MOST_AT_A_TIME))
        return rollout._replace(percent_at_a_time=percent)
    if count is None or (percent is None and not count):
        return _UNKNOWN
    return _paced(group.nodes, lambda size: count) if group.nodes else _at_most(count or 1)


def _by_instance_refresh(group: Sent) -> Rollout:
    def healthy(key: str, default: int) -> int | None:
        return _number(group.settings, "instance_refresh", "preferences", key, default=default)

    least = healthy("min_healthy_percentage", _MIN_HEALTHY)
    most = healthy("max_healthy_percentage", _MAX_HEALTHY)
    # A maintenance policy may stand in for the preferences, and a change of zones has no refresh.
    has_policy = group.settings.get("instance_maintenance_policy")
    if least is None or most is None or has_policy or not group.settings.get("instance_refresh"):
        return _UNKNOWN
    most = max(most, _MAX_HEALTHY)  # A plan holds 0 if the percentage is left out.
    rollout = _paced(group.nodes, lambda size: size * most // 100 - math.ceil(size * least / 100))
    return rollout._replace(percent_at_a_time=most - least or None)


def _by_budgets(budgets: tuple[str, ...]) -> Rollout:
    """Returns the pace that disruption budgets allow.

    A NodePool has no fixed size, so a percentage gives no number of nodes.
    """
    counts = [int(budget) for budget in budgets if re.fullmatch(r"\d{1,9}", budget)]
    shares = [share for share in map(parse_percent, budgets) if share is not None]
    if 0 in (*counts, *shares):
        return _at_most(0)
    rollout = _at_most(min(counts)) if counts else _UNKNOWN
    return rollout._replace(percent_at_a_time=_tidy(min(shares)) if shares else None)


def _at_most(count: int) -> Rollout:
    return Rollout((count, count), None, None, None)


def _timeout(settings: Content) -> float | None:
    text = _text(settings, "timeouts", "update", default=f"{_TIMEOUT_MINUTES}m")
    if not text or not re.fullmatch(f"(?:{_SPAN})+", text):
        return None
    return _tidy(sum(float(number) * _MINUTES[unit] for number, unit in re.findall(_SPAN, text)))


def _too_slow(rollout: Rollout) -> Iterator[str]:
    """Warns if the roll outlasts the update timeout.

    Only the one wait that EKS documents is counted, so a roll may time out with no warning.
    """
    if rollout.batches and rollout.timeout_minutes is not None:
        least, most = (batches * _WAIT_SECONDS / 60 for batches in rollout.batches)
        if most >= rollout.timeout_minutes:
            when = "" if least >= rollout.timeout_minutes else " at the group's maximum size"
            yield (
                f"The apply times out before the roll ends{when}, as EKS waits {_WAIT_SECONDS} "
                "seconds in each batch. Raise timeouts.update, or first apply an update_config "
                "that updates more nodes at a time."
            )
