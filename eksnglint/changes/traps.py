"""What can go wrong with a change, beyond what a plan shows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.changes.clusters import Fate
from eksnglint.changes.differences import is_same
from eksnglint.model.effect import Effect
from eksnglint.model.quantity import parse_number
from eksnglint.model.sent import Sent
from eksnglint.resources.table import MANAGED, SCALING_GROUP

_NAME = {MANAGED: "node_group_name", SCALING_GROUP: "name"}


def warnings(before: Sent, after: Sent, effect: Effect, cluster: Fate | None) -> Iterator[str]:
    if cluster and cluster.event == "replace":
        return  # The warnings below apply only if the cluster is not replaced.
    if effect == "replace" and after.type in _NAME:
        yield _order(before, after)
    if effect != "replace" and after.type == MANAGED:
        yield from _refusals(before, after)
    if after.type == "EC2NodeClass" and not is_same(
        *(s.settings.get("role") for s in (before, after))
    ):
        yield "Up to Karpenter 1.6, the API server rejects a change of role."
    if after.newest_image and (not before.newest_image or effect not in ("roll", "replace")):
        yield f"It {follows_newest(after)}."


def follows_newest(sent: Sent) -> str:
    return f"follows the newest image ({sent.newest_image}), and so rolls with no edit at all"


def _order(before: Sent, after: Sent) -> str:
    if not after.creates_first:
        return (
            "The old group is deleted first, so its pods have nowhere to go until the new one is "
            "up. Set create_before_destroy, with a name prefix."
        )
    old, new = (side.settings.get(_NAME[after.type]) for side in (before, after))
    if (
        new
        and is_same(old, new)
        and is_same(*(s.settings.get("cluster_name") for s in (before, after)))
    ):
        return (
            "The new group is created first under the name that the old one still has, so the "
            "apply fails. Change its name too, or use a name prefix."
        )
    return "The new group is created first, and then the old one is deleted."


def _refusals(before: Sent, after: Sent) -> Iterator[str]:
    old, new = (side.template.get("image_id") for side in (before, after))
    is_seen = bool(before.template.parts and after.template.parts)
    if is_seen and bool(old) != bool(new) and not any(i and i.may_be_null for i in (old, new)):
        yield (
            "The plan shows a roll, but EKS refuses a launch template that "
            f"{'gains' if new else 'loses'} a custom AMI. Create a new group under another name."
        )
    for name, what in (("version", "Kubernetes"), ("release_version", "release")):
        was, now = _numbers(before.settings.text(name)), _numbers(after.settings.text(name))
        if now and now < was:
            yield f"The plan shows a roll, but EKS refuses to go back to an older {what} version."
    was_least, was_desired, least = (
        parse_number(text) if text and text.isdecimal() else None
        for text in (
            before.settings.text("scaling_config", "min_size"),
            before.settings.text("scaling_config", "desired_size"),
            after.settings.text("scaling_config", "min_size"),
        )
    )
    is_edited = not is_same(
        *(s.settings.get("scaling_config", "min_size") for s in (before, after))
    )
    is_ignored = ("scaling_config", "desired_size") in after.ignored
    # A running group has at least its old minimum, whatever size it was created with.
    running = None if was_desired is None else max(was_desired, was_least or 0)
    if is_ignored and is_edited and least and running is not None and least > running:
        yield (
            f"desired_size is ignored, so EKS refuses this unless the group has {least} or "
            "more nodes already. Scale it up first."
        )


def _numbers(version: str | None) -> list[int]:
    """Returns a version's numbers, without the commit hash that ends a Bottlerocket release."""
    ordered = re.sub(r"-(?!\d{8}$)\w+$", "", version or "")
    return [int(number) for number in re.findall(r"\d{1,18}", ordered)]
