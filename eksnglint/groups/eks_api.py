"""Inputs that the module and the plain resource both hand to the EKS API unchanged."""

from __future__ import annotations

import re

from eksnglint.model.boot import Label, Taint
from eksnglint.model.group import NODE_TEMPLATE_TAG, Access, AutoscalerTags, Keys
from eksnglint.model.setting import Presence, Setting, unresolved
from eksnglint.model.text import HOLE
from eksnglint.values.cursor import Cursor

# The provider adds 26 characters to a prefix.
NAME_LIMIT, NAME_PREFIX_LIMIT = 63, 37
TERRAFORM_KEYS = Keys(
    disk_size="disk_size",
    mappings="block_device_mappings",
    mapped_size="volume_size",
    instance_types="instance_types",
    key_pair="key_name",
    latest_template_version="latest_version",
    default_template_version="default_version",
    creates_node_security_group="create_node_security_group",
)
_MODULE_OUTPUT = r'module\.[\w.\[\]"-]+'


def ssh_key(node: Cursor) -> Setting[str]:
    """Reads an SSH key name. A key that comes from another module's output is taken to be set."""
    key = node.string()
    is_output = any(re.fullmatch(_MODULE_OUTPUT, site.value.text) for site in key.place.sites[:1])
    return key._replace(presence=Presence.CERTAIN) if key.asked and is_output else key


def remote_access(node: Cursor) -> Access:
    return Access(
        ssh_key(node.get("ec2_ssh_key")),
        node.get("source_security_group_ids").anything(),
        node.place,
    )


def labels(node: Cursor) -> tuple[Label, ...]:
    """Reads the labels, and adds one with an unknown key if some cannot be seen."""
    seen = tuple(
        Label(key, label.string().value if key in node.names() else None, label.place.at_key())
        for key, label in node.possible_children()
        if key is not None
    )
    return (*seen, Label(HOLE, None, node.place)) if node.partial else seen


def taints(node: Cursor, through_eks_api: bool = True) -> tuple[Taint, ...]:
    """Reads the taints, and adds one with an unknown key if some cannot be seen."""
    seen = tuple(
        Taint(
            taint.get("key").string().value,
            taint.get("effect").string(),
            through_eks_api,
            taint.get("value").string(),
        )
        for taint in node.children()
    )
    return (*seen, Taint(HOLE, unresolved(node.place))) if node.partial else seen


def managed_tags(tags: Cursor) -> AutoscalerTags:
    """Finds the autoscaler tags on a managed group, which do not reach its Auto Scaling group."""
    stranded = [name for name in tags.names() if name.startswith(NODE_TEMPLATE_TAG)]
    remedy = "put the tag on the Auto Scaling group with aws_autoscaling_group_tag"
    return AutoscalerTags(
        frozenset(), {name: tags.get(name).place.at_key() for name in stranded}, remedy
    )
