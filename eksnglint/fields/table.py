"""Each public field of a group, declared once.

`show`, policies, the JSON Schema of the configuration and docs/fields.md all derive from this.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from eksnglint.fields import node, pod_storage, scheduling, surroundings, volumes
from eksnglint.fields.readers import from_reader
from eksnglint.fields.types import (
    BOOLEAN,
    NUMBER,
    TEXT,
    Field,
    Type,
    list_of,
    map_of,
    one_of,
    record,
)
from eksnglint.model import disk_pressure
from eksnglint.model.fact import Fact
from eksnglint.model.platform import OS, Kind
from eksnglint.model.spelling import did_you_mean


def _is_wholly_unknown(fact: Fact) -> bool:
    return fact.unknown and fact.value is None


# fmt: off
DECLARATION = (
    Field("address", TEXT, lambda s: Fact(s.group.address),
        "The module call, resource or object that declares the group", has_origin=False),
    Field("key", TEXT, lambda s: Fact(s.group.key, unknown=s.group.key_unknown),
        "Its key in a module call, or its name in an eksctl file", has_origin=False),
    Field("kind", one_of(*get_args(Kind)), lambda s: Fact(s.group.kind),
        "What launches its nodes. Auto Mode counts as `karpenter`.", has_origin=False),
    Field("source", TEXT, lambda s: Fact(str(s.group.launcher)),
        "How it is declared, such as `module 20.37.2` or `eksctl`", has_origin=False),
    Field("root", TEXT, lambda s: Fact(s.inventory.root),
        "The folder of its Terraform root, Terragrunt unit or manifests", has_origin=False),
    Field("environment", TEXT, lambda s: Fact(s.environment or None),
        "Null when only the root's default environment is read", has_origin=False),
    Field("path", TEXT, lambda s: Fact(s.span.path), "The file that declares it", has_origin=False),
    Field("line", NUMBER, lambda s: Fact(s.span.line), "The line in that file", has_origin=False),
)

NODES = (
    Field("os", one_of(*(os.value for os in OS)), node.os,
        "The operating system. It is `amazon-linux` where it may be AL2 or AL2023."),
    Field("ami_type", TEXT, lambda s: s.fact(s.group.request.ami_type),
        "The AMI type that is sent to EKS"),
    Field("kubernetes_version", TEXT, node.kubernetes_version,
        "Such as `\"1.33\"`: the group's own, or else its cluster's"),
    Field("kubernetes_minor", NUMBER, node.kubernetes_minor,
        "The minor version as a number, such as 33", has_origin=False),
    Field("support_ends", TEXT, node.support_ends,
        "The day on which EKS's standard support for that version ends, such as `\"2026-07-29\"`"),
    Field("release_version", TEXT, lambda s: s.fact(s.group.request.release_version),
        "The AMI release that is sent to EKS"),
    Field("instance_types", list_of(TEXT), node.instance_types,
        "The listed types, or else the launch template's, or else EKS's default. For Karpenter, "
        "every type that the class's pools allow.", sent=lambda s: s.group.instances.types),
    Field("capacity_type", one_of("ON_DEMAND", "SPOT", "CAPACITY_BLOCK"), node.capacity_type,
        "A managed group's capacity type, or else EKS's default. Unknown on other kinds.",
        sent=lambda s: s.group.instances.capacity_type),
    Field("min_size", NUMBER, lambda s: s.fact(s.group.scaling.min_size),
        "The least number of nodes. Null for Karpenter."),
    Field("max_size", NUMBER, lambda s: s.fact(s.group.scaling.max_size),
        "The greatest number of nodes. Null for Karpenter."),
    Field("desired_size", NUMBER, lambda s: s.fact(s.group.scaling.desired_size),
        "The number of nodes that is asked for. Null for Karpenter."),
    Field("labels", map_of(TEXT), scheduling.labels,
        "Those of the group and its user data, without the ones that EKS or Kubernetes add. For "
        "Karpenter, those that all the class's pools share."),
    Field("taints", list_of(scheduling.TAINT), scheduling.taints,
        "From the same places as labels, with Karpenter's start-up taints"),
    Field("custom_launch_template", BOOLEAN, node.custom_launch_template,
        "Whether it has a launch template other than the one that EKS makes"),
    Field("imds_tokens", one_of("optional", "required"), lambda s: s.fact(s.group.template.tokens),
        "`required` refuses IMDSv1. Null where it is left to the image or the account."),
    Field("imds_hop_limit", NUMBER, lambda s: s.fact(s.group.template.hop_limit),
        "The hop limit of the instance metadata service"),
    Field("monitoring", BOOLEAN, node.monitoring, "Whether detailed CloudWatch monitoring is on"),
    Field("max_pods", NUMBER, node.max_pods,
        "The limit that you set, or else the one that EKS, the image or Karpenter works out. "
        "Unknown where it differs by instance type."),
    Field("max_pods_range", node.POD_RANGE, node.max_pods_range,
        "The same limit over all the allowed instance types", has_origin=False),
    Field("user_data", TEXT, node.user_data,
        "Null without `--show-user-data`. With it, the decoded text, with `${unknown}` for what "
        "cannot be resolved and stars for secrets. The module's own header is abridged.",
        is_unresolved=_is_wholly_unknown),
)

STORAGE = (
    Field("disk_size", NUMBER, lambda s: s.fact(s.group.request.disk_size),
        "The disk size in GiB that is sent to EKS"),
    Field("asked_disk_size", NUMBER, lambda s: s.fact(s.group.asked_disk_size),
        "The size written on the group, whether or not it is sent"),
    Field("block_devices", list_of(volumes.DEVICE), volumes.block_devices,
        "The block device mappings that are sent to AWS", has_origin=False),
    Field("volumes", list_of(volumes.VOLUME), volumes.volumes,
        "The disks that a node ends up with", is_unresolved=volumes.lacks_size_or_encryption),
    Field("data_volume", volumes.VOLUME, volumes.data_volume,
        "The volume that holds images and pod storage",
        has_origin=False, is_unresolved=_is_wholly_unknown),
    Field("on_instance_store", BOOLEAN, lambda s: Fact(disk_pressure.on_instance_store(s.group)),
        "Whether pod storage is on local NVMe disks"),
    Field("node_storage_gib", NUMBER, pod_storage.node_storage_gib,
        "The size of the disk that holds pod storage. For local NVMe, that of the smallest allowed "
        "type."),
    Field("pod_storage_gib", NUMBER, pod_storage.pod_storage_gib,
        "Roughly what the scheduler counts: the capacity, less the eviction threshold and what the "
        "kubelet reserves. For Karpenter, its own estimate."),
    Field("image_gc_high", pod_storage.THRESHOLD, pod_storage.image_gc_high,
        "Where the kubelet starts to delete unused images", is_unresolved=_is_wholly_unknown),
    Field("image_gc_low", pod_storage.THRESHOLD, pod_storage.image_gc_low,
        "Where it stops deleting them", is_unresolved=_is_wholly_unknown),
    Field("eviction", pod_storage.THRESHOLD, pod_storage.eviction,
        "Where it starts to evict pods. Null if it never does.", is_unresolved=_is_wholly_unknown),
)

SURROUNDINGS = (
    Field("cluster", TEXT, from_reader("cluster"),
        "The name of its cluster. For a Karpenter class, that of the only cluster in its root."),
    Field("tags", map_of(TEXT), from_reader("tags"),
        "The tags of the node group, Auto Scaling group or class. A managed group's include the "
        "provider's `default_tags`, and an eksctl group's include `metadata.tags`. Those by which "
        "a tool marks its own resources are left out, and so are a launch template's."),
    Field("update_config", surroundings.UPDATE_CONFIG, from_reader("update_config"),
        "How EKS replaces the nodes of a managed group. Null on other kinds."),
    Field("node_repair", BOOLEAN, from_reader("node_repair"),
        "Whether EKS repairs or replaces unhealthy nodes. Unknown for Karpenter, where a "
        "feature gate of the controller decides."),
    Field("subnets", list_of(TEXT), from_reader("subnets"),
        "The subnets, as written. Unknown where they are made at apply, or selected by tags."),
    Field("security_groups", list_of(TEXT), from_reader("security_groups"),
        "The ids of the nodes' security groups. One that is made at apply is unknown."),
    Field("role", TEXT, from_reader("role"),
        "The nodes' IAM role: its ARN or name as written, or the name of the `aws_iam_role` that "
        "the group refers to"),
)
# fmt: on

SECTIONS = {
    "Declaration": DECLARATION,
    "Nodes": NODES,
    "Storage": STORAGE,
    "Surroundings": SURROUNDINGS,
}
FIELDS = {field.name: field for section in SECTIONS.values() for field in section}
# A fix may well change a group's surroundings, so it is verified without them.
VERIFIED = (*DECLARATION, *NODES, *STORAGE)
GROUP = record(*FIELDS.values())


class NoSuchField(Exception):
    """Its message is for the user."""


def field_path(name: str) -> list[str]:
    """A field and, after a dot, one of its parts. A label's own name may hold more dots."""
    return name.split(".", 1)


def named_fields() -> Iterator[tuple[str, Field]]:
    """Each field, and each part of a record, by the name that a user gives it."""
    for field in FIELDS.values():
        yield field.name, field
        yield from ((f"{field.name}.{part.name}", part) for part in field.type.parts)


def type_at(name: str) -> Type:
    type = GROUP
    for step in field_path(name):
        type = type_of_part(type, step, "name the whole list")
    return type


def type_of_part(whole: Type, name: str, advice_on_lists: str) -> Type:
    if part := whole.part(name):
        return part
    if whole.json == "array":
        raise NoSuchField(f"a list has no field {name!r}; {advice_on_lists}")
    known = list(dict(named_fields())) if whole is GROUP else [part.name for part in whole.parts]
    listed = f"; there are {', '.join(known)}" if known and whole is not GROUP else ""
    raise NoSuchField(f"there is no field {name!r}{did_you_mean(name, known) or listed}")
