"""Inputs that the release has, and that reach no argument of this group or its launch template."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.dropped import Dropped, SizeUnderTemplate, TemplateOff
from eksnglint.model.group import NodeGroup
from eksnglint.resources.made import block
from eksnglint.sources.eks_module import attachment, launch_template, switches, user_data
from eksnglint.sources.eks_module.group import work_out
from eksnglint.sources.eks_module.member import Member


def ignored_inputs(group: Member, read: NodeGroup) -> Iterator[Dropped]:
    """Yields the inputs that the model never sends. `_reasons` only supplies the explanation."""
    for reason in _reasons(group, read):
        if reason.setting.asked and not group.sends(reason.setting.name):
            yield reason
    yield from attachment.broken_reference(group.inputs, group.template_kind)


def _reasons(group: Member, read: NodeGroup) -> Iterator[Dropped]:
    inputs = group.inputs
    yield Dropped(inputs.node("disk_size").integer(), SizeUnderTemplate())
    if group.template_kind in ("none", "outside"):
        yield from _without_a_template(group, read)
    elif group.template_kind == "generated":
        yield from user_data.left_out(inputs, group.user_data, read.os)
    if group.is_managed:
        yield from switches.unpinned_release(inputs)
        yield from switches.unused_role_inputs(inputs)


def _without_a_template(group: Member, read: NodeGroup) -> Iterator[Dropped]:
    inputs, is_none = group.inputs, group.template_kind == "none"
    by_id = inputs.traits.has_template_switch
    switch = "use_custom_launch_template" if is_none and by_id else "create_launch_template"
    reason = TemplateOff(switch, not is_none, blank_name="" if by_id else "launch_template_name")
    with inputs.noting_apart() as would_send:
        work_out(block(group.place, launch_template.launch_settings(group)))
    # EKS attaches the cluster's security group itself where no template names any.
    primary = {"attach_cluster_primary_security_group", "cluster_primary_security_group_id"}
    would_send = would_send - primary if group.is_managed else would_send | primary
    if group.is_managed and not read.template.image_id.unset:
        # When the template has an image, setting ami_id stops the group from sending its version.
        would_send.discard("ami_id")
    for name in inputs.written_names():
        if name in would_send or name in user_data.INPUTS:
            setting = inputs.node(name).anything()
            is_blank = setting.value is False or (setting.given and not str(setting.value).strip())
            # Every current instance type is EBS-optimized anyway.
            is_granted = name == "ebs_optimized"
            if not is_blank:
                yield Dropped(setting, reason, name in user_data.INPUTS, changes_nothing=is_granted)
