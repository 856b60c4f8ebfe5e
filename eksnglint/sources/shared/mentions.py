"""Mentions of things that we do not model, but that would make a finding wrong."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from eksnglint.model.inventory import Mention

# A brace after white space closes the block; any other closes an interpolation.
_KARPENTER_VERSION = (
    r"karpenter(?:[^}]|(?<=\S)\}){0,400}?"
    r"(?:(?:version|default|revision|tag)\s*[=:]|controller:)\W{0,6}v?"
)
_PATTERNS = {
    Mention.OTHER_CNI: r"cilium|calico|tigera|weave-net|antrea|aws-vpc-cni"
    r'|addon_name"?\s*[=:]\s*"vpc-cni',
    Mention.REPLACEMENT_CNI: r"cilium|calico|tigera|weave-net|antrea",
    Mention.PREFIX_DELEGATION: r"ENABLE_PREFIX_DELEGATION(?!\W{1,8}false)",
    Mention.RESERVED_INTERFACES: r"CUSTOM_NETWORK_CFG(?!\W{1,8}false)|reserved_?ENIs",
    Mention.CNI_PERMISSIONS: r"AmazonEKS_CNI_|vpc_cni_policy|aws-node(?!-term)"
    r"|AssignPrivateIp|\.(?:worker_)?iam_role_name\b(?<!var\.iam_role_name)",
    Mention.OTHER_EGRESS: r'vpc[-_]endpoint|"aws_(?:route|route_table\w*|nat_gateway)"'
    r"|vpc[-_]attachment|vpc[-_]peering"
    r"|transit[-_]gateway|nat[-_]instance|fck[-_]nat|alternat\b|_route_table_ids|https?_proxy",
    Mention.OTHER_KEY_GRANTS: r"kms\s+(?:create-grant|put-key-policy)",
    Mention.OTHER_ACCESS_ENTRIES: r"create-access-entry|awscc_eks_access_entry",
    Mention.SEPARATE_ADDONS: r'eks-blueprints-addons|addon_name"?\s*[=:]\s*(?!\s|"[\w-]+")',
    Mention.OTHER_CAPACITY: r"karpenter|aws_eks_fargate_profile|fargate-profile"
    r'|"aws_autoscaling_group"',
    Mention.KARPENTER: r"karpenter",
    Mention.CLUSTER_AUTOSCALER: r"cluster[-_]autoscaler(?!/)",
    Mention.GPU_OPERATOR: r"gpu[-_]operator",
    Mention.TERMINATION_HANDLER: r"termination[-_]handler|spot[-_]interrupt",
    Mention.LOCAL_VOLUME_PROVISIONER: r"local[-_](?:static|volume|path)[-_]provisioner"
    r"|topolvm|openebs|lvm[-_]localpv|nvme[-_]provisioner|no-provisioner|directpv|longhorn|rook-ceph",
    Mention.AUTOSCALING_GROUP_TAGS: r"aws_autoscaling_group_tag\b",
    Mention.OTHER_BUDGETS: r"kubernetes[-_]pod[-_]disruption[-_]budget",
    Mention.DNS_TOLERATIONS: r"(?s:(?:aws_eks_addon\b.{0,300}?|eks-blueprints-addons.{0,3000}?)"
    r"coredns.{0,600}?tolerations)",
    Mention.OTHER_REPLICA_CONTROL: r"kind\W*ScaledObject|kubernetes_horizontal_pod_autoscaler",
    Mention.KARPENTER_BEFORE_1_1: rf"{_KARPENTER_VERSION}(?:0\.\d+|1\.0)\.\d",
    Mention.KARPENTER_BEFORE_1_15: rf"{_KARPENTER_VERSION}1\.(?:\d|1[0-4])\.\d",
}
# What counts too in a module whose code is not at hand, by the words of its source.
_REMOTE_SOURCE = r'\bsource"?\s*[=:]\s*"(?!\.)[^"]*?(?:{})'
_IN_A_SOURCE = {
    Mention.CNI_PERMISSIONS: r"cni",
    Mention.OTHER_EGRESS: r"private-?link|endpoints|egress|\b(?:nat|tgw)\b",
    Mention.OTHER_KEY_GRANTS: r"(?:kms|key)[-_/](?:grant|polic)",
    Mention.OTHER_ACCESS_ENTRIES: r"(?:eks|node)[\w-]*access",
}
# What counts too in the scripts beside a job, and in the roots beside it that only add to it.
_NEARBY = {
    Mention.CNI_PERMISSIONS: r"AmazonEKS_CNI_|vpc_cni_policy"
    r'|"vpc-cni"[^}]{0,400}(?:service_account_role_arn|pod_identity_association)',
    Mention.OTHER_EGRESS: r'"aws_(?:route|vpc_endpoint)"|vpc-endpoints',
    Mention.OTHER_KEY_GRANTS: r'kms\s+(?:create-grant|put-key-policy)|"aws_kms_grant"',
    Mention.OTHER_ACCESS_ENTRIES: r'create-access-entry|"aws_eks_access_entry"(?s:.){0,400}?"EC2',
    Mention.PREFIX_DELEGATION: _PATTERNS[Mention.PREFIX_DELEGATION],
}
_COMMENT = r"(?m)(?:^|\s)(?:#|//\s).*"


def reads_of_key(key: str, or_perhaps: bool = False) -> str:
    """A pattern for taking a key out of a map, or perhaps doing so in any function or list."""
    name = re.escape(key)
    as_attribute = rf'(?<!\bvar)(?<!\blocal)\.{name}\b(?![.\w/-]*")'
    as_argument = rf',\s*"{name}"\s*[,)]' if or_perhaps else rf'lookup\([^()"]*,\s*"{name}"'
    return rf'{as_attribute}|\[\s*"{name}"\s*\]|{as_argument}'


def _without_comments(text: str) -> str:
    return re.sub(_COMMENT, "", text)


def _holds(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text) and re.search(pattern, _without_comments(text)))


# The same object for each job, so that they can share the answer.
_NEARBY_TESTS = {mention: partial(_holds, pattern) for mention, pattern in _NEARBY.items()}


class MentionSearch:
    """Searches one cluster's files, comments left out, only when a rule asks."""

    def __init__(
        self,
        texts: Callable[[], Iterable[str]],
        any_nearby: Callable[[Callable[[str], bool]], bool] = lambda test: False,
    ) -> None:
        self._text = cache(lambda: _without_comments("\n".join(texts())))
        self._search = cache(lambda pattern, flags: bool(re.search(pattern, self._text(), flags)))
        self._any_nearby = cache(any_nearby)

    def finds(self, mention: Mention) -> bool:
        named, near = _IN_A_SOURCE.get(mention), _NEARBY_TESTS.get(mention)
        return (
            self._search(_PATTERNS[mention], re.I | re.M)
            or (named is not None and self._search(_REMOTE_SOURCE.format(named), re.I))
            or (near is not None and self._any_nearby(near))
        )

    def reads_key(self, key: str) -> bool:
        return self._search(reads_of_key(key), 0)
