"""Which resources are node groups, and what they are called when their code is read."""

from __future__ import annotations

import re

from eksnglint.groups import launch_template, membership
from eksnglint.model.group import UserData
from eksnglint.model.text import Text
from eksnglint.resources.table import MANAGED
from eksnglint.sources.plan import secrets
from eksnglint.terraform.plan_values import PlannedResource
from eksnglint.values.convert import from_plain
from eksnglint.values.cursor import Cursor

# The resources of terraform-aws-eks, from v18 and in v17.
_IN_THE_MODULE = (
    re.compile(r'(.+)\.module\.(?:eks|self)_managed_node_group\["(.+)"\]\.aws_\w+\.this\[0\]'),
    re.compile(r'(.+)\.module\.node_groups\.aws_eks_node_group\.workers\["(.+)"\]'),
)


def group_name(address: str) -> tuple[str, str | None]:
    found = next(filter(None, (pattern.fullmatch(address) for pattern in _IN_THE_MODULE)), None)
    return (found[1], found[2]) if found else (address, None)


def declared_as(address: str) -> tuple[str, str | None]:
    """The address and key by which the resource is known when its code is read."""
    return group_name(cluster_name(address))


def cluster_name(address: str) -> str:
    return address.removesuffix(".aws_eks_cluster.this[0]")


def is_node_group(group: PlannedResource) -> bool:
    """Whether the group is part of an EKS cluster. Sensitive user data is searched, never shown."""
    if group.type == MANAGED or group_name(group.address)[1]:
        return True
    tags = Cursor(from_plain({"tag": group.side.values.get("tag")}).via(group.site), "", None)
    for template in dict.fromkeys([*group.owners.values(), None]):
        values = template.side.values if template else {}
        text = secrets.decoded(values.get("user_data") or values.get("user_data_base64") or "")
        node = Cursor(template.arguments, template.address, None) if template else None
        seen = launch_template.unseen(tags.place).template
        user_data = UserData(Text(text))
        attached = launch_template.Attached(
            seen._replace(user_data=user_data), node.get("image_id") if node else None
        )
        if membership.joins_eks(tags, node, attached):
            return True
    return False
