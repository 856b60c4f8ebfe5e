"""The role that a group's nodes get, and its access entry."""

from __future__ import annotations

from typing import NamedTuple

from eksnglint.cluster.placement import class_of, template_of
from eksnglint.cluster.policies import trusted_services
from eksnglint.cluster.selectors import matches
from eksnglint.model.group import NodeGroup
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.makers import output_behind
from eksnglint.resources.modelled import MODELLED_CALL
from eksnglint.resources.referents import referents
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import MANAGED, ResourceTable
from eksnglint.sources.karpenter_module.call import KarpenterCall
from eksnglint.values.cursor import Cursor

_ROLE = "aws_iam_role"


class NodeRole(NamedTuple):
    given: Cursor
    role: Resource | None  # None if the role is not found in this job.


def role_of(group: NodeGroup, inventory: Inventory) -> NodeRole | None:
    table, resource = inventory.resources, inventory.resource_of(group)
    if node_class := class_of(group, table):
        given = node_class.spec.get("role")
        if node_class.may_be_patched():
            return None
    elif resource and resource.type == MANAGED:
        given = resource.node.get("node_role_arn")
    elif template := template_of(group, inventory):
        named = template.block("iam_instance_profile")
        parts = [named.get(key) for key in named.names()] or [named]
        if (profile := referents(parts[0], table).only) is None:
            return None
        given = profile.node.get("role")
    else:
        return None
    return None if given.unset else NodeRole(given, _role_named(given, table))


def _role_named(given: Cursor, table: ResourceTable) -> Resource | None:
    if found := referents(given, table).only:
        return found if found.type == _ROLE else None
    name = given.string().value
    roles = table.of_type(_ROLE) if name else []
    return next((role for role in roles if role.node.get("name").string().value == name), None)


def role_with_prefix(given: Cursor, table: ResourceTable) -> Resource | None:
    """Returns the role whose `name_prefix` is the given name, unless a role may have that name."""
    if (name := given.string().value) is None:
        return None
    roles = table.of_type(_ROLE)
    if any(matches(name, role.node.get("name").text().chars) is not False for role in roles):
        return None
    prefixed = (
        role for role in roles if role.node.get("name_prefix").string().value in (name, f"{name}-")
    )
    return next(prefixed, None)


def only_passable_role(table: ResourceTable) -> Resource | None:
    """Returns the only role that Karpenter may pass to instances, if all its policies are known."""
    calls = [call for call in table.of_type(MODELLED_CALL) if isinstance(call, KarpenterCall)]
    if len(calls) != 1 or not (controller := calls[0].behind("iam_role_name")):
        return None
    for policy in table.of_type("aws_iam_role_policy", "aws_iam_role_policy_attachment"):
        if referents(policy.node.get("role"), table).includes(controller) is not False:
            return None
    return calls[0].only_passable_role()


def is_arn(given: Cursor) -> bool:
    value = given.value
    if value and value.basis and value.basis.operation == "same":  # One interpolation in YAML.
        given = Cursor(value.basis.operand, given.name, None)
    basis = given.value.basis if given.value else None
    if output := output_behind(given):
        return output.name.endswith("_arn")
    is_attribute = basis is not None and basis.operation == "attribute" and basis.inputs[1] == "arn"
    return is_attribute or given.text().chars.startswith("arn:")


def trusts_ec2(role: Resource) -> bool | None:
    services = trusted_services(role.node.get("assume_role_policy"))
    if services is None:
        return None
    names = [service.text().chars for service in services]
    if any(name.startswith("ec2.") for name in names):
        return True
    return None if any(name.startswith(HOLE) for name in names) else False


def entries_of(role: Resource, table: ResourceTable) -> list[Resource] | None:
    """Returns the role's access entries, or None if an entry with an unknown principal may be
    one.
    """
    found = []
    for entry in table.of_type("aws_eks_access_entry"):
        principal = entry.node.get("principal_arn")
        is_ours = referents(principal, table).includes(role)
        if is_ours is None and (name := principal.text().chars.rpartition("/")[2]):
            own = (
                role.node.get("name").text().chars
                or role.node.get("name_prefix").text().chars + HOLE
            )
            is_ours = None if HOLE in name else matches(name, own)
        if is_ours is None:
            return None
        found += [entry] if is_ours else []
    return found


def gets_entry_from_eks(role: Resource, inventory: Inventory) -> bool:
    """Whether a managed group or built-in pool may use the role, so that EKS creates its entry."""
    table = inventory.resources
    given = [
        maker.node.get("node_role_arn")
        if maker.type == MANAGED
        else maker.node.block("compute_config").get("node_role_arn")
        for maker in table.node_makers
    ]
    is_unclear = inventory.has_unread_nodes or any(
        cluster.has_unknown_groups for cluster in inventory.clusters
    )
    return is_unclear or any(referents(node, table).includes(role) is not False for node in given)
