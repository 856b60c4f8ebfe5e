"""Changes to a cluster that take all of its nodes with them."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.changes.differences import Difference, differences, is_same
from eksnglint.changes.judge import Verdict, in_normal_form
from eksnglint.data.changes import facts_of
from eksnglint.model.content import Content, Form, scalar
from eksnglint.model.sent import Sent
from eksnglint.resources.resource import Lifecycle

REPLACED = "the cluster is replaced, and all of its nodes with it"
_CREATOR_IS_ADMIN = ("access_config", "bootstrap_cluster_creator_admin_permissions")
_AUTO_MODE_ROLE = ("compute_config", "node_role_arn")


def why_replaced(before: Sent, after: Sent) -> list[Verdict]:
    """Each difference for which the provider deletes the cluster and creates it again."""
    if after.type != before.type:
        return []
    old, new = in_normal_form(before).settings, in_normal_form(after).settings
    if before.resource != after.resource and after.type == "aws_eks_cluster":
        causes = [Difference(("address",), scalar(before.resource), scalar(after.resource), True)]
    else:
        forcing = _forcing(old, new, after.type, before.settings, after.settings)
        causes = [cause for cause in forcing if not Lifecycle(after.ignored).ignores(cause.path)]
    return [
        Verdict(cause._replace(path=("cluster", *cause.path)), "replace", REPLACED)
        for cause in causes
    ]


def _forcing(
    old: Content, new: Content, type: str, old_written: Content, new_written: Content
) -> Iterator[Difference]:
    facts = facts_of(type)
    for difference in differences(old, new):
        if facts.effect_of(difference.path) != "replace":
            continue
        if difference.after or ".".join(difference.path) not in facts.kept:
            yield difference
    if type != "aws_eks_cluster":
        return
    # A cluster that was made without the block has the flag on, and the block's default is off.
    if new_written.get("access_config"):
        was = old.get(*_CREATOR_IS_ADMIN) or scalar(not old_written.get("access_config"))
        yield from differences(was, new.get(*_CREATOR_IS_ADMIN) or scalar(False), _CREATOR_IS_ADMIN)
    # Auto Mode can be switched on or off in place, but its role cannot be exchanged.
    roles = old.get(*_AUTO_MODE_ROLE), new.get(*_AUTO_MODE_ROLE)
    if all(roles):
        yield from differences(*roles, _AUTO_MODE_ROLE)
    # Encryption can be switched on in place, but never off.
    encrypted = old_written.get("encryption_config")
    if encrypted and not new_written.get("encryption_config"):
        yield Difference(("encryption_config",), encrypted, None, not encrypted.may_be_null)


def auto_mode_switched_off(before: Sent, after: Sent) -> Difference | None:
    was, now = (
        in_normal_form(side).settings.get("compute_config", "enabled") for side in (before, after)
    )
    if was is None or was.shown != "true" or is_same(was, now):
        return None
    return Difference(
        ("compute_config", "enabled"), was, now, now is None or now.form is Form.SCALAR
    )
