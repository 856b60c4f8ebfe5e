"""For each way to declare nodes, the fields that are read straight from its arguments.

No rule needs these, so a `NodeGroup` does not hold them, and a plain check never evaluates them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from eksnglint.data.platform import AUTO_MODE_REPAIRS, EKS_REPAIRS
from eksnglint.fields import surroundings
from eksnglint.fields.declared import Declared, declaration_of
from eksnglint.fields.subject import Subject, unknown
from eksnglint.model.fact import Fact
from eksnglint.model.platform import Tool
from eksnglint.model.setting import Whose
from eksnglint.resources.table import MANAGED, SCALING_GROUP

Reader = Mapping[str, Callable[[Declared], Fact]]

# A reader that has no line for a field leaves it unset.
_MANAGED: Reader = {
    "cluster": surroundings.cluster_of_node_group,
    "tags": surroundings.tags_with_provider_defaults,
    "update_config": lambda d: surroundings.update_config(d, d.node.block("update_config")),
    "node_repair": lambda d: d.flag(d.node.block("node_repair_config").get("enabled"), EKS_REPAIRS),
    "subnets": lambda d: d.texts(d.node.get("subnet_ids")),
    "security_groups": surroundings.security_groups_of_launch,
    "role": lambda d: surroundings.role(d, d.node.get("node_role_arn")),
}
_SCALING_GROUP: Reader = {
    "cluster": surroundings.cluster_of_scaling_group,
    "tags": surroundings.tags_of_scaling_group,
    "node_repair": lambda d: Fact(False, note="EKS does not manage this group"),
    "subnets": lambda d: d.texts(d.node.get("vpc_zone_identifier")),
    "security_groups": surroundings.security_groups_of_launch,
    "role": surroundings.role_of_launch,
}
_EKSCTL: Reader = {
    "cluster": surroundings.cluster,
    "tags": surroundings.tags_of_eksctl_group,
    "update_config": surroundings.update_config_of_eksctl_group,
    "node_repair": lambda d: d.flag(d.node.get("nodeRepairConfig", "enabled"), EKS_REPAIRS),
    "subnets": lambda d: d.texts(d.node.get("subnets"), if_unset="eksctl picks them"),
    "security_groups": surroundings.security_groups_of_eksctl_group,
    "role": surroundings.role_of_eksctl_group,
}
_NODE_CLASS: Reader = {
    "cluster": surroundings.cluster,
    "tags": lambda d: d.tags(d.node.get("tags")),
    "node_repair": lambda d: unknown("a feature gate of Karpenter's controller decides it"),
    "subnets": lambda d: surroundings.selected(d, d.node.get("subnetSelectorTerms")),
    "security_groups": lambda d: surroundings.selected(d, d.node.get("securityGroupSelectorTerms")),
    "role": surroundings.role_of_node_class,
}
_AUTO_MODE_CLASS: Reader = {
    **_NODE_CLASS,
    "node_repair": lambda d: d.subject.default(AUTO_MODE_REPAIRS, Whose.EKS),
}
# The class that EKS makes for its built-in pools. Its node is the cluster, if that is in view.
_DEFAULT_CLASS: Reader = {
    "cluster": surroundings.cluster,
    "tags": lambda d: Fact({}),
    "node_repair": lambda d: d.subject.default(AUTO_MODE_REPAIRS, Whose.EKS),
    "subnets": lambda d: unknown("EKS takes them from the cluster"),
    "security_groups": lambda d: unknown("EKS takes them from the cluster"),
    "role": lambda d: surroundings.role(d, d.node.block("compute_config").get("node_role_arn")),
}


def from_reader(name: str) -> Callable[[Subject], Fact]:
    """The getter of a field that each reader has a line for."""

    def get(subject: Subject) -> Fact:
        declared = declaration_of(subject)
        line = _reader_of(declared).get(name)
        return line(declared) if line else Fact(None)

    return get


def _reader_of(declared: Declared) -> Reader:
    tool = declared.subject.group.launcher.tool
    if tool is Tool.AUTO_MODE:
        return _AUTO_MODE_CLASS if declared.resource.type == "NodeClass" else _DEFAULT_CLASS
    by_type = {MANAGED: _MANAGED, SCALING_GROUP: _SCALING_GROUP, "ClusterConfig": _EKSCTL}
    return by_type.get(declared.resource.type, _NODE_CLASS)
