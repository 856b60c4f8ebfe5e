"""`aws_launch_template`, and block device mappings in Terraform's spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from eksnglint.groups.security_groups import second_cluster_security_group
from eksnglint.groups.volume_editors import TERRAFORM, AdviceOnly, BlockEditor
from eksnglint.model.group import Template, UserData
from eksnglint.model.setting import Place, Setting, unresolved
from eksnglint.model.storage import BlockDevice
from eksnglint.model.text import HOLE, Text
from eksnglint.resources.makers import key_maker
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import ResourceTable
from eksnglint.terraform.functions.encoding import decode_base64
from eksnglint.values.convert import to_text
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, Map

TYPE = "aws_launch_template"


class Attached(NamedTuple):
    template: Template
    image_id: Cursor | None  # None when the template cannot be seen.


def block_device(mapping: Cursor, ebs: Cursor) -> BlockDevice:
    return BlockDevice(
        mapping.place,
        ebs.place,
        device=mapping.get("device_name").string(),
        size=ebs.get("volume_size").integer(),
        type=ebs.get("volume_type").string(),
        encrypted=ebs.get("encrypted").boolean(),
        iops=ebs.get("iops").integer(),
        throughput=ebs.get("throughput").integer(),
        snapshot=ebs.get("snapshot_id").string(),
        kms_key=ebs.get("kms_key_id").string(),
        deleted_with_node=ebs.get("delete_on_termination").boolean(),
        kms_key_maker=key_maker(ebs.get("kms_key_id")),
    )


def unseen(place: Place, kind_known: bool = True) -> Attached:
    """Returns a placeholder for a template that is declared elsewhere, or may not be used."""
    template = Template(
        "outside" if kind_known else "unknown",
        devices_known=False,
        hop_limit=unresolved(place),
        tokens=unresolved(place),
        user_data=UserData(Text(HOLE)),
        image_id=unresolved(place),
        instance_type=unresolved(place),
        editor=AdviceOnly("map {device} in the launch template that the group refers to"),
    )
    return Attached(template, None)


def name_in(reference: Cursor) -> Cursor:
    """The id or name in a block that refers to a template, in either of its spellings."""
    keys = [
        reference.get(lead + key) for key in ("id", "name") for lead in ("", "launch_template_")
    ]
    return next((key for key in keys if not key.unset), keys[0])


def referred_to(group: Resource, reference: Cursor, table: ResourceTable) -> Resource | None:
    """Returns the launch template that a group refers to, by its id, name or version."""
    named = name_in(reference)
    if found := template_behind(named):
        return found
    for template in table.of_type(TYPE) if named.name.endswith("name") else ():
        is_beside = template.caller is group.caller and not template.title
        if is_beside and _is_same_name(template.node.get("name"), named):
            return template
    return None if named.string().value else template_behind(reference.get("version"))


def _is_same_name(name: Cursor, other: Cursor) -> bool:
    """Whether two names in one module are equal.

    Unknown names are equal if they are the same expression, and it depends on no instance.
    """
    if not (name.unknown and other.unknown):
        return name.string().value == other.string().value is not None
    written = {site.value.text for node in (name, other) for site in node.place.sites[-1:]}
    return len(written) == 1 and not re.search(r"\b(?:each|count)\.|\.value\b", written.pop())


def template_behind(reference: Cursor, follows_lookups: bool = True) -> Resource | None:
    owner = resource_behind(reference, TYPE)
    if owner is None or owner.mode == "resource":
        return owner
    found = (
        template_behind(owner.node.get(key), False) for key in ("id", "name") if follows_lookups
    )
    return next(filter(None, found), None)


def node_of(template: Resource, group: Resource) -> Cursor:
    """Returns the template's arguments nested under the group, so that a finding shows both."""
    return Cursor(template.arguments, template.address, group.declaration.place)


def read(declared: Resource, group: Resource) -> Attached:
    resource = node_of(declared, group)
    mappings = resource.get("block_device_mappings")
    members = [mappings] if isinstance(mappings.data, Map) else mappings.children()
    devices = tuple(block_device(mapping, mapping.block("ebs")) for mapping in members)
    metadata = resource.block("metadata_options")
    template = Template(
        "generated" if declared.declaration is group.declaration else "outside",
        devices,
        devices_known=not mappings.partial,
        hop_limit=metadata.get("http_put_response_hop_limit").integer(),
        tokens=metadata.get("http_tokens").string(),
        user_data=encoded_user_data(resource.get("user_data")),
        monitoring=resource.block("monitoring").get("enabled").boolean(),
        image_id=resource.get("image_id").string(),
        instance_type=resource.get("instance_type").string(),
        prohibited=tuple(setting for setting in _prohibited(resource) if setting[1].surely_asked),
        editor=BlockEditor(TERRAFORM, resource, mappings, devices),
        second_cluster_security_group=second_cluster_security_group(resource),
    )
    return Attached(template, resource.get("image_id"))


def _prohibited(resource: Cursor) -> Iterator[tuple[str, Setting[Any]]]:
    for key in ("arn", "name"):
        yield (
            f"iam_instance_profile.{key}",
            resource.block("iam_instance_profile").get(key).string(),
        )
    for interface in resource.get("network_interfaces").children():
        yield "subnet_id", interface.get("subnet_id").string()
    shutdown = resource.get("instance_initiated_shutdown_behavior").string()
    yield shutdown.name, shutdown
    if (hibernates := resource.block("hibernation_options").get("configured").boolean()).value:
        yield "hibernation_options.configured", hibernates
    yield from spot_market(resource.block("instance_market_options"))


def spot_market(options: Cursor) -> tuple[tuple[str, Setting[Any]], ...]:
    market = options.get("market_type").string()
    return ((f"{options.name}.{market.name}", market),) if market.value == "spot" else ()


def encoded_user_data(node: Cursor) -> UserData:
    try:
        text = (
            to_text(decode_base64(node.value, node.place.span))
            if node.value and not node.unset
            else Text("")
        )
    except InvalidValue:
        text = Text(HOLE)
    return UserData(
        text,
        ((node.place, text),),
        join_advice=(
            "add a bootstrap step to the launch template's user_data, or remove image_id and pin "
            "the AMI with release_version"
        ),
    )
