"""The `aws_autoscaling_group` resource."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.groups import eks_api, images, launch_configuration, launch_template, membership
from eksnglint.groups.launch_template import Attached
from eksnglint.groups.launches import Launch, launches_of
from eksnglint.groups.volumes import effective_volumes
from eksnglint.model.group import AutoscalerTags, Image, Instances, NodeGroup, Scaling, Template
from eksnglint.model.platform import Launcher, Tool
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, Setting, State, as_list, unresolved
from eksnglint.resources.resource import Declaration, Resource, resource_behind
from eksnglint.resources.table import ResourceTable
from eksnglint.userdata.reader import read as read_user_data
from eksnglint.values.cursor import Cursor

_JOIN_ADVICE = "add a bootstrap step to the user data, so that the node joins the cluster"


def read(resource: Resource, table: ResourceTable) -> Iterator[NodeGroup]:
    for launch in launches_of(resource, table):
        template = launch_template.node_of(launch.template, resource) if launch.template else None
        if launch.template is None or template is None:
            attached = launch_template.unseen(launch.reference.place)
        elif launch.template.type == "aws_launch_template":
            attached = launch_template.read(launch.template, resource)
        else:
            attached = launch_configuration.read(template)
        # An Auto Scaling group that an EKS module creates always holds nodes.
        if resource.declaration.launcher or membership.joins_eks(resource.node, template, attached):
            yield _group(resource, launch, template, attached)


def _group(
    scaling_group: Resource, launch: Launch, template_node: Cursor | None, attached: Attached
) -> NodeGroup:
    resource, declaration = scaling_group.node, scaling_group.declaration
    template, image_id = attached
    template = template._replace(
        user_data=template.user_data._replace(join_advice=_JOIN_ADVICE),
        version=launch.reference.get("version").string(),
        prohibited=(),
    )
    image = _image(declaration, image_id, template)
    template = declaration.with_advice(template, image)
    version = declaration.cluster.node.get("version") if declaration.cluster else None
    group = NodeGroup(
        address=declaration.address,
        key=launch.key or declaration.key,
        key_unknown=declaration.is_key_unknown,
        kind="self-managed",
        launcher=declaration.launcher or Launcher(Tool.AUTOSCALING_GROUP),
        place=declaration.place,
        call=declaration.call,
        kubernetes_version=parse_minor_version(version.string().value) if version else None,
        image=image,
        template=template,
        volumes=effective_volumes(image, template, declaration.place),
        boot=read_user_data(template.user_data, image.os, declaration.place),
        scaling=Scaling(
            resource.get("min_size").integer(),
            resource.get("max_size").integer(),
            resource.get("desired_capacity").integer(),
            _autoscaler_tags(resource),
            omits_zero_desired_size=True,
        ),
        instances=Instances(
            _types(resource, launch, template_node, template.instance_type),
            spot=_spot(resource, template_node),
        ),
        keys=eks_api.TERRAFORM_KEYS,
    )
    return declaration.completed(group)


def _image(declaration: Declaration, image_id: Cursor | None, template: Template) -> Image:
    claimed_os = declaration.claimed_os() or images.os_of_user_data(template.user_data.text.chars)
    if image_id is None or image_id.unset:
        return Image(claimed_os, custom=None)
    if resource_behind(image_id, "image") and (own := declaration.own_image()):
        return own
    if declaration.launcher and not image_id.string().surely_asked:
        return Image(claimed_os, custom=None)  # If the id is empty, the source looks up an AMI.
    return images.custom_image(image_id, claimed_os)


def _types(
    resource: Cursor, launch: Launch, template: Cursor | None, single: Setting[str]
) -> Setting[tuple[str, ...]]:
    overrides = resource.block("mixed_instances_policy").block("launch_template").get("override")
    if template and not (requirements := template.get("instance_requirements")).unset:
        return unresolved(requirements.place)
    listed = [override.get("instance_type").string().value for override in launch.overrides]
    if overrides.partial or not all(listed):
        return unresolved(overrides.place)
    if listed:
        return Setting(tuple(filter(None, listed)), State.GIVEN, overrides.place)
    return as_list(single)


def _spot(resource: Cursor, template: Cursor | None) -> Setting[Any]:
    distribution = resource.block("mixed_instances_policy").block("instances_distribution")
    share = distribution.get("on_demand_percentage_above_base_capacity").integer()
    if share.value is not None and share.value < 100:
        return share
    if template is None:
        return UNSET
    market = template.block("instance_market_options").get("market_type").string()
    price = template.get("spot_price").string()
    return market if market.value == "spot" else price if price.value else UNSET


def _autoscaler_tags(resource: Cursor) -> AutoscalerTags:
    keys = [tag.get("key") for tag in membership.tags_of(resource)]
    is_open = any(resource.get(name).partial for name in ("tag", "tags"))
    is_open = is_open or any(key.wholly_unknown for key in keys)
    seen = None if is_open else frozenset(key.text().chars for key in keys)
    return AutoscalerTags(
        seen, {}, "add a tag block to the Auto Scaling group for each label and taint"
    )
