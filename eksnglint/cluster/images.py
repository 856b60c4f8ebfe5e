"""The AMI type that the author wrote, whether or not it is sent."""

from __future__ import annotations

from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.setting import UNSET, Setting
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.eks_module.group import inputs_of


def written_ami_type(group: NodeGroup, inventory: Inventory) -> Setting[str]:
    """Returns the AMI type as written, wherever it selects the AMI or the user data's format."""
    inputs = inputs_of(inventory.resource_of(group))
    if inputs and inputs.traits.ami_type_picks_format:
        return inputs.node("ami_type").string()
    return group.request.ami_type if group.launcher.tool is not Tool.EKSCTL else UNSET
