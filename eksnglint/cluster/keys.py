"""Whether Auto Scaling's service-linked role may use a KMS key of this configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.cluster.policies import document_of, members
from eksnglint.cluster.software import calls
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE
from eksnglint.resources.makers import key_maker
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map

_ROLE = "AWSServiceRoleForAutoScaling"
# The account itself, or a user or role whose name is written out.
_SOMEONE_ELSE = re.compile(rf"(?:\d{{12}}|arn:.*:(?:root|(?:user|role)/[^{HOLE}*]+))")
_MODULE_SOURCES = ("terraform-aws-modules/kms", "terraform-aws-modules/terraform-aws-kms")
_MODULE_PRINCIPALS = ("key_owners", "key_administrators", "key_users", "key_service_users")
_MODULE_POLICIES = ("key_service_roles_for_autoscaling", "policy", "key_statements", "grants",
    "source_policy_documents", "override_policy_documents")  # fmt: skip


class ClosedKey(NamedTuple):
    """A KMS key that Auto Scaling may not use."""

    address: str
    place: Place  # The key's policy, or the key itself if it has the default policy.
    has_policy: bool
    remedy: str


def closed_key(table: ResourceTable, address: str) -> ClosedKey | None:
    """Returns the key if Auto Scaling cannot use it. `address` is its resource or module call."""
    grants = table.of_type("aws_kms_grant", "aws_kms_key_policy")
    if any(key_maker(grant.node.get("key_id")) in (address, "") for grant in grants):
        return None
    if key := next((key for key in table.of_type("aws_kms_key") if key.address == address), None):
        return _closed_resource(key)
    makers = (call for call in calls(table, *_MODULE_SOURCES) if call.address == address)
    return next(map(_closed_module, makers), None)


def _closed_resource(key: Resource) -> ClosedKey | None:
    policy = key.node.get("policy")
    if not policy.unset and any(map(_may_be_the_role, _principals(policy))):
        return None
    remedy = (
        f"in the key's policy, let the {_ROLE} role use the key and create grants; "
        "or add an aws_kms_grant for that role"
    )
    place = key.node.place if policy.unset else policy.place.at_key()
    return ClosedKey(key.address, place, not policy.unset, remedy)


def _closed_module(call: Resource) -> ClosedKey | None:
    if not all(call.node.get(name).unset for name in _MODULE_POLICIES):
        return None
    named = (principal for name in _MODULE_PRINCIPALS for principal in members(call.node.get(name)))
    if any(map(_may_be_the_role, named)):
        return None
    remedy = f"add the ARN of the {_ROLE} role to key_service_roles_for_autoscaling"
    return ClosedKey(call.address, call.node.place, True, remedy)


def _may_be_the_role(principal: Cursor | None) -> bool:
    if principal is None:
        return True
    if resource_behind(principal, "aws_caller_identity"):
        return False
    if role := resource_behind(principal, "aws_iam_role"):
        # The resource cannot make a service-linked role, but the data source can look one up.
        name = Cursor(role.argument("name"), "name", None).string().value
        return role.mode == "data" and (name is None or _ROLE in name)
    text = principal.text().chars
    return _ROLE in text or not _SOMEONE_ELSE.fullmatch(text)


def _principals(policy: Cursor) -> Iterator[Cursor | None]:
    """Yields each AWS principal that the policy may allow. None stands for any principal."""
    if source := resource_behind(policy, "aws_iam_policy_document"):
        yield from _principals_in_blocks(Cursor(source.arguments, source.address, None))
        return
    if (document := document_of(policy)) is None:
        yield None
        return
    for statement in members(document.get("Statement")):
        if statement.get("Effect").string().value == "Deny":
            continue
        principal = statement.get("Principal")
        yield from members(principal.get("AWS")) if isinstance(principal.data, Map) else [None]


def _principals_in_blocks(document: Cursor) -> Iterator[Cursor | None]:
    if any(name.startswith(("source_", "override_")) for name in document.names()):
        yield None
    for statement in members(document.get("statement")):
        if statement.get("effect").string().value == "Deny":
            continue
        if statement.get("principals").unset:
            yield None
        for principals in members(statement.get("principals")):
            if principals.get("type").string().value != "Service":
                yield from members(principals.get("identifiers"))
