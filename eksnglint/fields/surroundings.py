"""Getters for a group's cluster, tags, updates, network and role."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.data.platform import EKS_MAX_UNAVAILABLE, EKS_UPDATE_STRATEGY
from eksnglint.fields.declared import Declared
from eksnglint.fields.subject import unknown
from eksnglint.fields.types import NUMBER, Field, one_of, record
from eksnglint.groups.launches import launch_of
from eksnglint.groups.security_groups import CLUSTER_TAG, security_groups_of
from eksnglint.model.fact import Fact
from eksnglint.model.setting import Whose
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import MANAGED
from eksnglint.values.cursor import Cursor

_TEMPLATE_UNSEEN = "its launch template is not in view"
_TERRAFORM_UPDATE_KEYS = ("max_unavailable", "max_unavailable_percentage", "update_strategy")
_EKSCTL_UPDATE_KEYS = ("maxUnavailable", "maxUnavailablePercentage", "updateStrategy")

# fmt: off
UPDATE_CONFIG = record(
    Field("max_unavailable", NUMBER, lambda parts: parts[0],
        "How many nodes are updated at once. Null if a percentage is set."),
    Field("max_unavailable_percentage", NUMBER, lambda parts: parts[1],
        "The same as a percentage of the group"),
    Field("update_strategy", one_of("DEFAULT", "MINIMAL"), lambda parts: parts[2],
        "`MINIMAL` removes old nodes before it launches new ones"),
)
# fmt: on


def cluster(declared: Declared) -> Fact:
    found = declared.subject.inventory.cluster_of(declared.subject.group)
    if found is None:
        return unknown("its cluster is not in view")
    return declared.text(found.node.get("name"), if_unset="its cluster has no name")


def cluster_of_node_group(declared: Declared) -> Fact:
    named = declared.text(declared.node.get("cluster_name"))
    is_in_view = declared.subject.inventory.cluster_of(declared.subject.group)
    return cluster(declared) if is_in_view or not (named.value or named.unknown) else named


def cluster_of_scaling_group(declared: Declared) -> Fact:
    """Its nodes can join only the cluster that its tag names."""
    tags = tags_of_scaling_group(declared).value
    keys = [key for key in tags if key.startswith(CLUSTER_TAG)]
    if len(keys) == 1:
        return Fact(keys[0].removeprefix(CLUSTER_TAG), tags[keys[0]].place, tags[keys[0]].is_typed)
    return cluster(declared)


def tags_with_provider_defaults(declared: Declared) -> Fact:
    resource, own = declared.resource, declared.node.get("tags")
    if provider := declared.subject.inventory.resources.provider_of(resource):
        return declared.tags(provider.node.block("default_tags").get("tags"), own)
    tags = declared.tags(declared.node.get("tags_all"), own)  # A plan has the default tags there.
    if resource.declaration.address.startswith("terragrunt["):
        return tags._replace(unknown=True, note="a generated provider may add default tags")
    return tags


def tags_of_scaling_group(declared: Declared) -> Fact:
    """The provider's default tags do not reach it. `tags` is the list before version 5."""
    lists = [declared.node.get("tags"), declared.node.get("tag")]
    tags, doubts = {}, [given for given in lists if given.partial]
    for block in (block for given in lists for block in given.children()):
        if key := block.get("key").string().value:
            tags[key] = declared.tag(key, block.get("value"))
        else:
            doubts.append(block.get("key"))
    return declared.map_of(tags, lists[-1].place, doubts)


def tags_of_eksctl_group(declared: Declared) -> Fact:
    return declared.tags(declared.resource.node.get("metadata", "tags"), declared.node.get("tags"))


def update_config(
    declared: Declared, block: Cursor, keys: Sequence[str] = _TERRAFORM_UPDATE_KEYS
) -> Fact:
    if block.unknown:
        return unknown(block.reason, block.place)
    subject = declared.subject
    count, share, strategy = map(block.get, keys)
    percentage = subject.fact(share.integer())
    nodes = subject.fact(count.integer())
    if count.unset and share.unset:
        nodes = subject.default(EKS_MAX_UNAVAILABLE, Whose.EKS)
    parts = nodes, percentage, subject.or_default(strategy.string(), EKS_UPDATE_STRATEGY, Whose.EKS)
    pace = nodes if share.unset else percentage
    return pace._replace(value=UPDATE_CONFIG.facts_of(parts), unknown=False)


def update_config_of_eksctl_group(declared: Declared) -> Fact:
    if declared.subject.group.kind != "managed":
        return Fact(None)
    return update_config(declared, declared.node.get("updateConfig"), _EKSCTL_UPDATE_KEYS)


def selected(declared: Declared, terms: Cursor) -> Fact:
    """What a class's selector terms find. Only a term with an id says so itself."""
    ids = [term.get("id") for term in terms.children() if not term.get("id").absent]
    found = declared.list_of(ids, terms)
    if ids and len(ids) == len(terms.children()):
        return found
    why = terms.reason if terms.unknown else "they are selected by tags or name"
    return found._replace(value=found.value or None, unknown=True, note=why)


def security_groups_of_launch(declared: Declared) -> Fact:
    if (template := _template(declared)) is None:
        has_none = declared.subject.group.template.kind == "none"
        return unknown("EKS attaches the cluster security group" if has_none else _TEMPLATE_UNSEEN)
    node = template.node
    interfaces = node.get("network_interfaces")
    lists = [
        node.get("security_groups"),  # Of a launch configuration.
        node.get("vpc_security_group_ids"),
        node.block("network_interfaces").get("security_groups"),
    ]
    members = [*lists[0].children(), *security_groups_of(node)]
    doubt = next((given for given in (*lists, interfaces) if given.partial), None)
    if not members and not doubt:
        is_managed = declared.resource.type == MANAGED
        return unknown("EKS attaches the cluster security group" if is_managed else "none is named")
    return declared.list_of(members, doubt or next(given for given in lists if given.children()))


def security_groups_of_eksctl_group(declared: Declared) -> Fact:
    attached = declared.texts(declared.node.get("securityGroups", "attachIDs"))
    return attached._replace(unknown=True, note="eksctl and EKS may attach more")


def role(declared: Declared, reference: Cursor) -> Fact:
    """Its ARN is not known before it is created, so a role that is declared here goes by name."""
    if (found := resource_behind(reference, "aws_iam_role")) and reference.unknown:
        return declared.text(found.node.get("name"), if_unset="its name is generated at apply")
    return declared.text(reference, if_unset="no role is in view")


def role_of_launch(declared: Declared) -> Fact:
    if (template := _template(declared)) is None:
        return unknown(_TEMPLATE_UNSEEN)
    given = template.node.block("iam_instance_profile")
    for reference in (given, given.get("name"), given.get("arn")):
        if profile := resource_behind(reference, "aws_iam_instance_profile"):
            return role(declared, profile.node.get("role"))
    return unknown("its instance profile is not in view")


def role_of_eksctl_group(declared: Declared) -> Fact:
    arn, name = (declared.node.get("iam", key) for key in ("instanceRoleARN", "instanceRoleName"))
    return declared.text(name if arn.unset else arn, if_unset="the file does not name it")


def role_of_node_class(declared: Declared) -> Fact:
    return role(declared, declared.node.get("role"))


def _template(declared: Declared) -> Resource | None:
    subject = declared.subject
    return launch_of(subject.group, declared.resource, subject.inventory.resources).template
