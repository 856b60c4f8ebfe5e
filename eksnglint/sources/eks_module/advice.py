"""Adds what only the module's inputs can tell about a group: its image, and how to fix it."""

from __future__ import annotations

import dataclasses

from eksnglint.groups import images
from eksnglint.groups.volume_editors import TERRAFORM, AdviceOnly, MappingEditor
from eksnglint.model.group import Image, NodeGroup, Template
from eksnglint.model.platform import OS
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, State, Whose, fixed
from eksnglint.sources.eks_module import switches, user_data
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.sources.eks_module.member import Member
from eksnglint.sources.eks_module.names import generated_names
from eksnglint.values.cursor import Cursor

_NO_TEMPLATE = AdviceOnly(
    "the default launch template of EKS has no encryption setting: let the module create one, and "
    "map {device} in block_device_mappings with the size and encrypted = true"
)


def claimed_os(inputs: GroupInputs) -> OS | None:
    """Returns the OS that the inputs name for a custom image, even in a key that is ignored."""
    ami_type = inputs.node("ami_type").string()
    platform = inputs.group.get("platform")
    named = OS.named((inputs.node("platform") if platform.absent else platform).string().value)
    if ami_type.unknown:
        return None
    return images.os_of_type(ami_type.value) or (
        named if named in (OS.BOTTLEROCKET, OS.WINDOWS, OS.AL2023) else None
    )


def own_image(inputs: GroupInputs) -> Image:
    # Before 20.9.0 the module looks up one image whatever the group says.
    is_typed = "ami_type" in inputs.table
    ami_type = (
        inputs.string("ami_type")
        if is_typed
        else fixed("AL2_x86_64", inputs.group.place, "ami_id", whose=Whose.MODULE)
    )
    return Image(images.os_of_type(ami_type.value), ami_type, is_type_fixed=not is_typed)


def on_template(group: Member, template: Template, image: Image) -> Template:
    inputs = group.inputs
    if template.kind == "none":
        return template._replace(editor=_NO_TEMPLATE)
    if template.kind != "generated":
        return template
    mappings = inputs.node("block_device_mappings")
    return template._replace(
        version=inputs.node("launch_template_version").string(),
        user_data=user_data.with_advice(inputs, group.user_data, image.os),
        editor=MappingEditor(
            TERRAFORM, inputs.group, mappings, template.devices, inputs.refused_defaults
        ),
    )


def on_group(group: Member, read: NodeGroup) -> NodeGroup:
    inputs, image, request = group.inputs, read.image, read.request
    builds_template = group.template_kind == "generated"
    if group.is_managed:
        remedy = "pass the same image as ami_id on the group"
        image = image._replace(conflict_advice=remedy, type_advice=inputs.type_advice)
        latest = inputs.boolean("use_latest_ami_release_version")
        if latest.value or latest.unknown:
            request = request._replace(release_version=UNSET)  # The user has pinned nothing.
        if request.version.unset and group.shared and inputs.string("ami_id").value == "":
            # The module then reads it from the cluster.
            request = request._replace(version=request.version._replace(state=State.UNKNOWN))
    if image.custom is False:
        image = switches.with_floating_image(inputs, image, builds_template)
    tags = read.scaling.autoscaler_tags
    if tags and not group.is_managed:
        tags = tags._replace(remedy="add the tags to autoscaling_group_tags")
    # With a custom image the module does not send the version, but it is still the intended one.
    version = Cursor(group.kubernetes_version(), "", None).string().value
    return dataclasses.replace(
        read,
        kubernetes_version=parse_minor_version(version) or read.kubernetes_version,
        image=image,
        request=request,
        scaling=read.scaling._replace(autoscaler_tags=tags),
        names=generated_names(inputs),
    )
