"""The node security group that a call creates, in addition to EKS's primary one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eksnglint.groups.security_groups import CLUSTER_TAG
from eksnglint.model.dropped import Dropped, UnattachedRules
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Setting
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.values.cursor import Cursor


def _is_on(call: ModuleCall, switch: str) -> bool:
    return bool(call.input(switch).boolean().otherwise(True).value)


def _has_second_tagged_group(call: ModuleCall) -> bool:
    """Whether the node security group carries the cluster's tag, as the primary one does."""
    tags = call.input("node_security_group_tags")
    is_retagged = tags.partial or any(key.startswith(CLUSTER_TAG) for key in tags.names())
    return _is_on(call, "create_node_security_group") and not is_retagged


def tags_on_both(call: ModuleCall) -> dict[str, Setting[str]]:
    """The call's tags that reach both of the security groups that carry the cluster's tag."""
    copies = _is_on(call, "create_cluster_primary_security_group_tags") and _is_on(
        call, "create_primary_security_group_tags"
    )
    if not (copies and call.traits.tags_primary_security_group and _has_second_tagged_group(call)):
        return {}
    narrower = (call.input("node_security_group_tags"), call.input("cluster_tags"))
    overridden = {"Name", *(key for node in narrower for key in node.names())}
    tags = call.input("tags").string_map()
    return {key: value for key, value in tags.items() if key not in overridden}


def unattached_rules(call: ModuleCall, groups: Sequence[NodeGroup]) -> Iterator[Dropped]:
    """Yields the additional rules if no group has a launch template to attach them with."""
    if any(group.template.kind != "none" for group in groups):
        return
    rules = call.input("node_security_group_additional_rules")
    is_discoverable = not call.input("node_security_group_tags").unset
    if is_discoverable or not _is_on(call, "create_node_security_group"):
        return
    if any(map(_differs_from_primary, rules.children())):
        switch = (
            "use_custom_launch_template"
            if call.traits.has_template_switch
            else "create_launch_template"
        )
        setting = rules.anything()._replace(place=rules.place.at_key())
        yield Dropped(setting, UnattachedRules(switch))


def _differs_from_primary(rule: Cursor) -> bool:
    """Whether a rule differs from what the primary security group does anyway.

    That group allows all egress, and ingress from the nodes and the control plane.
    """
    if any(not rule.get(key).unset for key in ("self", "source_cluster_security_group")):
        return False
    if rule.get("type").string().value == "egress":
        ranges = rule.get("cidr_blocks").strings().value
        return bool(ranges and "0.0.0.0/0" not in ranges)
    return bool(rule.names()) and not rule.get("type").unknown
