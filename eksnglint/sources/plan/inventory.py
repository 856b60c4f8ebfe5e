"""Hands each resource on one side of a plan to its adapter."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.groups import readers
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.span import Notice, display_path
from eksnglint.resources.inventory import Cluster, Inventory
from eksnglint.resources.table import CLUSTER, MANAGED, SCALING_GROUP
from eksnglint.sources.kubernetes import objects
from eksnglint.sources.plan import carriers
from eksnglint.sources.plan.names import is_node_group
from eksnglint.sources.plan.resources import PlanResources, at, template_references
from eksnglint.sources.shared.unresolved import unresolved_notices
from eksnglint.terraform.plan import Plan
from eksnglint.terraform.plan_values import PlannedResource

_LAUNCHES_FROM = ("launch_template", "mixed_instances_policy", "launch_configuration")


def read(planned: PlanResources, inventory: Inventory) -> None:
    """Adds the plan's groups to `inventory`, after removing what AWS filled in from `planned`."""
    makers = [*planned.of_type(MANAGED), *planned.of_type(SCALING_GROUP)]
    for group in makers:
        _as_written(group, planned.plan)
    inventory.resources.add_producer(planned.of_type)
    readers.read(makers, inventory)
    seen = {resource.address for resource in inventory.groups_by_resource() if resource}
    inventory.unchecked += [
        Notice.at(
            resource.site.entry,
            f"{resource.address} is not checked: "
            "its user data is sensitive or known only after apply",
        )
        for resource in planned.of_type(SCALING_GROUP)
        if resource.address not in seen and is_node_group(resource)
    ]
    read_objects(planned, inventory)
    for encryption in planned.of_type("aws_ebs_encryption_by_default"):
        inventory.encrypts_by_default |= encryption.side.values.get("enabled") is not False
    inventory.unchecked += unresolved_notices(inventory.groups, ())


def read_objects(planned: PlanResources, inventory: Inventory) -> dict[str, str]:
    """Reads Auto Mode's pools and Kubernetes objects. Returns why each unread one is unread."""
    known = {cluster.address for cluster in inventory.clusters}
    for resource in planned.of_type(CLUSTER):
        node = resource.node
        if resource.address not in known:
            version = parse_minor_version(node.get("version").string().value)
            inventory.clusters.append(Cluster(resource.address, node.place, (), version))
        if not node.block("compute_config").unknown:
            readers.read([resource], inventory)
    carried = carriers.read(planned, inventory)
    objects.read(carried.manifests, inventory)
    return carried.unread


def shortcomings(plan: Plan) -> tuple[list[Notice], list[Notice]]:
    """Returns the errors and the unchecked notices for a failed or partial plan."""
    path = display_path(plan.source.path)
    if plan.has_errored:
        message = "planning failed, so the plan lacks changes; correct its errors and plan again"
        return [Notice(path, 1, message)], []
    message = (
        "the plan is partial, as with -target or deferred changes; a full plan may change more"
    )
    return [], [Notice(path, 1, message)] if plan.is_partial else []


def _as_written(group: PlannedResource, plan: Plan) -> None:
    """Removes the values that AWS filled in, which the rules would mistake for the author's."""
    values, unknown = group.side.values, group.side.unknown
    for name in _filled_in(group, plan) if group.type == MANAGED else ():
        values, unknown = _without(values, (name,)), unknown and _without(unknown, (name,))
    if unknown and any(map(values.get, _LAUNCHES_FROM)):
        # A group has only one of them, and the provider leaves the others unknown.
        unknown = unknown | {name: None for name in _LAUNCHES_FROM if name not in values}
    for path, lead in template_references(group.side):
        version, template = at(values, (*path, "version")), group.owners.get((*path, f"{lead}id"))
        if template and _is_behind(version, template):
            # The plan holds only the latest version, which these nodes do not get.
            del group.owners[*path, f"{lead}id"], group.owners[*path, f"{lead}name"]
            values = _without(values, (*path, f"{lead}name"))
    group.side = group.side._replace(values=values, unknown=unknown)


def _filled_in(group: PlannedResource, plan: Plan) -> Iterator[str]:
    """Yields the arguments whose values EKS reported, rather than the author set."""
    values, before = group.side.values, group.resource.before
    was = before.values if before and "create" not in group.resource.actions else {}
    template = group.owners.get(("launch_template", 0, "id"))
    names = ["node_group_name"] if values.get("node_group_name_prefix") else []
    if values.get("launch_template"):
        names.append("disk_size")
    if template and template.side.values.get("image_id"):
        names += ["ami_type", "version", "release_version"]
    is_pinned = at(plan.expressions(group.resource), ("release_version", "constant_value"))
    if values.get("version") != was.get("version") and not is_pinned:
        names.append("release_version")  # The plan keeps the old one, and EKS picks a new one.
    return (name for name in names if values.get(name) == was.get(name))


def _is_behind(version: Any, template: PlannedResource) -> bool:
    values = template.side.values
    number = values.get("default_version") if version == "$Default" else version
    return str(number).isdecimal() and str(number) != str(values.get("latest_version"))


def _without(data: Any, path: tuple[str | int, ...]) -> Any:
    """Returns a copy with `path` set to None, as both sides of a plan may share `data`."""
    copy = data.copy()
    copy[path[0]] = _without(data[path[0]], path[1:]) if path[1:] else None
    return copy
