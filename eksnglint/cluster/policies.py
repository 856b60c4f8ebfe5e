"""IAM policy documents, however they are written."""

from __future__ import annotations

from eksnglint.resources.resource import resource_behind
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, Map, Seq


def members(node: Cursor) -> list[Cursor]:
    """Returns the members of a list. A policy may also give a single value in place of a list."""
    if isinstance(node.data, Seq):
        return [member for _, member in node.possible_children()]
    return [] if node.unset else [node]


def document_of(policy: Cursor) -> Cursor | None:
    document = policy.value and (
        policy.value if isinstance(policy.data, Map) else policy.value.encodes
    )
    if document is None and not (policy.unset or policy.wholly_unknown):
        from eksnglint.values.yaml_reader import read_documents

        try:
            document = next(iter(read_documents(policy.text(), policy.place.span)), None)
        except InvalidValue:
            return None
    node = Cursor(document, policy.name, policy.place)
    return node if "Statement" in node.names() else None


def trusted_services(policy: Cursor) -> list[Cursor] | None:
    """Returns the services that a role's trust policy names, or None if some are unknown."""
    if source := resource_behind(policy, "aws_iam_policy_document"):
        if any(name.startswith(("source_", "override_")) for name in source.node.names()):
            return None
        statements = members(source.node.get("statement"))
        principals = [
            found for statement in statements for found in members(statement.get("principals"))
        ]
        kinds = [
            (found.get("type").string().value, found.get("identifiers")) for found in principals
        ]
    elif document := document_of(policy):
        principals = [
            statement.get("Principal") for statement in members(document.get("Statement"))
        ]
        kinds = [(kind, found.get(kind)) for found in principals for kind in found.names() or ["*"]]
    else:
        return None
    if not kinds or any(kind in (None, "*") or named.text().chars == "*" for kind, named in kinds):
        return None
    return [service for kind, named in kinds if kind == "Service" for service in members(named)]
