"""The launch templates or configuration that a group launches its instances from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.groups import launch_template
from eksnglint.model.group import NodeGroup
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor

_CONFIGURATION = "aws_launch_configuration"


class Launch(NamedTuple):
    """One way in which a group launches instances."""

    reference: Cursor
    # The launch template or configuration, or None if it is declared elsewhere.
    template: Resource | None
    overrides: tuple[Cursor, ...] = ()
    key: str | None = None  # Set for a template that only some overrides use.
    is_by_template: bool = True


def launches_of(group: Resource, table: ResourceTable) -> Iterator[Launch]:
    node = group.node
    plain, legacy = node.block("launch_template"), node.get("launch_configuration")
    mixed = node.block("mixed_instances_policy").block("launch_template")
    if mixed.data is None or (mixed.unknown and plain.data is not None):
        if plain.data is None or (plain.unknown and not legacy.unset):
            yield Launch(legacy, _configuration(group, legacy, table), is_by_template=False)
        else:
            yield Launch(plain, launch_template.referred_to(group, plain, table))
        return
    reference = mixed.block("launch_template_specification")
    main = launch_template.referred_to(group, reference, table)
    launches = {main: Launch(reference, main)}
    for override in mixed.get("override").children():
        own = override.block("launch_template_specification")
        found = main if own.unset else launch_template.referred_to(group, own, table)
        launch = launches.get(found) or Launch(own, found, key=found.address if found else "other")
        launches[found] = launch._replace(overrides=(*launch.overrides, override))
    # If every override has a template of its own, the group's main template launches nothing.
    is_used = len(launches) == 1 or mixed.get("override").partial
    yield from (launch for launch in launches.values() if launch.overrides or is_used)


def launch_of(group: NodeGroup, resource: Resource, table: ResourceTable) -> Launch:
    """Returns the launch that the group was read from."""
    launches = list(launches_of(resource, table))
    return next((launch for launch in launches if launch.key == group.key), launches[0])


def _configuration(group: Resource, reference: Cursor, table: ResourceTable) -> Resource | None:
    if found := resource_behind(reference, _CONFIGURATION):
        return found if found.mode == "resource" else None
    name = reference.string().value
    beside = (found for found in table.of_type(_CONFIGURATION) if found.caller is group.caller)
    return (
        next((c for c in beside if c.node.get("name").string().value == name), None)
        if name
        else None
    )
