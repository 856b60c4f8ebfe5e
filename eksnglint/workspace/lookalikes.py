"""The one test of whether something that cannot be read may declare nodes.

It does if it is named for nodes or a cluster, or is given settings that nodes take. That goes for a
module call, a Terragrunt unit, a file of another tool and a chart's values alike. The answer only
ever decides whether the thing is listed as unchecked.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache

from eksnglint.workspace import addresses

# A folder's text is asked about for each of its sources, and by each job that calls it.
REMEMBERED_TEXTS = 256

# Settings that nodes take.

_GROUP_SETTING = (
    r"""(?m)(?:^|[{,])[ \t]*+"?(?!num_|number_of_|replicas_per_)"""
    r"""(?:\w*?(?:node_?groups?|node_?pools|node_?class(?:es)?|worker_groups)"""
    r"""(?:_defaults|_config(?:uration)?s?|_settings|_launch_template|_instance_types?|_m(?:in|ax)_size)?"""
    r"""|ami_type|(?:cluster_|auto_mode_)?compute_config)"?[ \t]*[=:]"""
)
# Any text that `_GROUP_SETTING` matches contains one of these words.
_GROUP_WORDS = ("node_group", "nodegroup", "node_pools", "nodepools", "node_class", "nodeclass",
    "worker_groups", "ami_type", "compute_config")  # fmt: skip
# A version or a machine setting alone proves little. A call with both creates nodes.
_VERSION_WORDS = ("kubernetes_version", "k8s_version", "eks_version", "cluster_version")
_VERSION_SETTING = rf"""(?:{"|".join(_VERSION_WORDS)})"?[ \t]*[=:]"""
_MACHINE_SETTING = (
    r"""(?:instance_types|desired_size|\bworkers|(?:node|worker)s?_instance_type"""
    r"""|\b(?:node|worker)s?_\w*size)"?[ \t]*[=:]"""
)
# A database has a cluster_version and an instance_type too.
_KUBERNETES_VERSION = r"""(?:kubernetes|k8s|eks)_version"?[ \t]*[=:]"""
_INSTANCE_TYPE = r"""\binstance_type"?[ \t]*[=:]"""
# Keys that only Karpenter's classes and pools have.
_KARPENTER_KEYS = ("amiSelectorTerms", "subnetSelectorTerms", "nodeClassRef",
    "consolidationPolicy", "consolidateAfter")  # fmt: skip
# A pod selects on Karpenter's labels too, but under matchExpressions.
_KARPENTER_LABELS = ("karpenter.sh/capacity-type", "karpenter.k8s.aws/instance-")
KARPENTER_SETTING = (
    rf"""\b(?:{"|".join(_KARPENTER_KEYS)})(?=["']? *:)"""
    r"""|\brequirements(?=["']? *:[\s\[{-][\s\S]{0,400}?\bkey["']? *: *["']?karpenter\.)"""
)
KARPENTER_WORDS = (*_KARPENTER_KEYS, *_KARPENTER_LABELS)
JOINS_EKS = re.compile(
    r"kubernetes\.io/cluster|/etc/eks/|node\.eks\.aws|amazon-eks-|service/eks/|settings\.kubernetes"
)

# Names, as words with hyphens between them.

_NODES = (
    r"\b(?:node-?(?:group|pool|class)s?|(?:eks|k8s|kubernetes)-worker-nodes?"
    r"|eks(?:-cluster)?(?:(?:-self)?-managed)?-(?:workers?|nodes?)"
    r"|eks(?:-(?:cluster|blueprints?|wrapper|base|module|platform|stack|auto-mode|auto|v?\d+))*)$"
)
# These suggest nodes only as a module's whole name. As a call's name, they may mean a database.
_A_CLUSTER = (
    r"(?:terraform-)?(?:aws-)?"
    r"(?:(?:k8s-|kubernetes-)?cluster|k8s|kubernetes|karpenter|workers|(?:worker-)?nodes)"
)
_PART_OF_A_CLUSTER = (
    r"\b(?:iam|role|irsa|policy|vpc|security-group|sg)\b|cloudposse-(?:terraform-aws-)?eks-cluster"
)
# Public modules that are used with a cluster but create no nodes, and modules for other services.
_BESIDE_THE_NODES = (
    r"^(?:github-com-)?terraform-aws-modules-(?!(?:terraform-aws-)?(?:autoscaling|eks(?:-aws)?$))"
    r"|eks-blueprints-(?:addons?|teams)|eks-data-addons|modules-kubernetes-addons"
    r"|\b(?:gke|google|gcp|aks|azure|azurerm|oci|oke|doks|digitalocean|linode|elasticache|redis)\b"
)
_OTHER_CLUSTERS = r"\b(?:ecs|rds|aurora|docdb|msk|kafka|emr|redshift|opensearch|elasticsearch)\b"
_CALL_NAME = r'(?m)^[ \t]*module[ \t]+"?([\w-]+)'


@lru_cache(maxsize=4 * REMEMBERED_TEXTS)
def mentions(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text))


def may_declare_nodes(source: str, settings: str, name: str = "") -> bool:
    """Whether an unread module may declare nodes, judging by its source, settings and name.

    `settings` is any text that contains its arguments. `name` is the user's name for it, which for
    a module call is taken from `settings`.
    """
    if is_beside_the_nodes(source):
        return False
    is_scaling_group = "autoscaling" in source or "asg" in source
    if takes_node_arguments(settings) or (is_scaling_group and JOINS_EKS.search(settings)):
        return True
    is_called_nodes = is_a_name_for_nodes(name) or _has_a_call_named_for_nodes(settings)
    return is_named_for_nodes(source) or (
        is_called_nodes and not re.search(_PART_OF_A_CLUSTER, _words(source))
    )


def has_signs_of_nodes(call: str) -> bool:
    """Whether its text could make `may_declare_nodes` true, whatever its source."""
    return (
        takes_node_arguments(call)
        or bool(JOINS_EKS.search(call))
        or _has_a_call_named_for_nodes(call)
    )


@lru_cache(maxsize=REMEMBERED_TEXTS)
def takes_node_arguments(text: str) -> bool:
    if any(word in text for word in _GROUP_WORDS) and re.search(_GROUP_SETTING, text):
        return True
    if not any(word in text for word in _VERSION_WORDS):
        return False
    pairs = ((_VERSION_SETTING, _MACHINE_SETTING), (_KUBERNETES_VERSION, _INSTANCE_TYPE))
    return any(re.search(version, text) and re.search(machine, text) for version, machine in pairs)


@lru_cache(maxsize=REMEMBERED_TEXTS)
def is_named_for_nodes(source: str) -> bool:
    words = _words(source)
    if re.search(_BESIDE_THE_NODES, words):
        return False
    if re.fullmatch(_A_CLUSTER, _hyphenated(_own_name(source))):
        return not re.search(_OTHER_CLUSTERS, words)
    return is_a_name_for_nodes(words) and not re.search(_PART_OF_A_CLUSTER, words)


@lru_cache(maxsize=REMEMBERED_TEXTS)
def is_a_name_for_nodes(name: str) -> bool:
    """Whether the name of a module call, a unit or a component suggests nodes."""
    return bool(re.search(_NODES, _hyphenated(name).removesuffix("-aws")))


@lru_cache(maxsize=REMEMBERED_TEXTS)
def is_beside_the_nodes(source: str) -> bool:
    """Whether a module is known to declare no nodes, whatever its arguments."""
    return bool(re.search(_BESIDE_THE_NODES, _words(source)))


def is_for_another_cloud(class_reference: str) -> bool:
    """Whether a NodePool refers to another cloud's node class. All clouds share the kind."""
    is_ours = re.search(r"(?i)aws|ec2", class_reference)
    return not is_ours and bool(re.search(r"kind\W+\w+NodeClass\b", class_reference))


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _has_a_call_named_for_nodes(text: str) -> bool:
    return any(map(is_a_name_for_nodes, re.findall(_CALL_NAME, text)))


def _hyphenated(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


def _path_of(source: str) -> str:
    """Returns a source's descriptive part, without its scheme, version or provider."""
    if addresses.is_local(source) or os.path.isabs(source):
        # The folders further up say where the repository lies.
        return "/".join(re.findall(r"[^/\\]+", source)[-2:])
    address = addresses.parse(source)
    name = re.sub(
        r"^(\w[\w-]*/[\w-]+)/aws$", r"\1", address.identity.removeprefix("app.terraform.io/")
    )
    name = re.sub(r"(?:-v?[\d.]+)?\.(?:zip|tgz|tar\.\w+)$", "", name)
    return f"{name}/{address.folder}".rstrip("/")


def _words(source: str) -> str:
    return _hyphenated(_path_of(source))


def _own_name(source: str) -> str:
    return _path_of(source).rpartition("/")[2]
