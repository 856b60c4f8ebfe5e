"""Predicts a fix's effect on nodes from `diff`'s tables, without a second evaluation."""

from __future__ import annotations

from eksnglint.data.changes import facts_of
from eksnglint.model.change import Proposal
from eksnglint.model.effect import Effect
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool


def expected_effect(proposal: Proposal, group: NodeGroup | None) -> Effect | None:
    """Returns the fix's effect on running nodes, or None if it leaves them alone.

    An automatic fix that affects nodes always changes their disks or user data.
    """
    if not proposal.replaces_nodes:
        return None
    if group is None or proposal.unsafe or proposal.held_back:
        return "unknown"
    if group.launcher.tool is Tool.EKSCTL:
        return facts_of("eksctl managed").otherwise
    if group.launcher.tool is Tool.KARPENTER:
        return facts_of("EC2NodeClass").effect_of(["blockDeviceMappings"])
    # Whether a self-managed group rolls depends on its instance refresh.
    if group.kind == "managed" and group.template.attached:
        return facts_of("aws_launch_template").otherwise
    return "unknown"
