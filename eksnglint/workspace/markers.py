"""Words whose absence shows, without parsing, that a file has nothing for us."""

import re
from functools import lru_cache

from eksnglint.model import limits
from eksnglint.workspace import lookalikes, names

# The kinds that declare nodes, each with its API group.
NODE_KINDS = {
    "EC2NodeClass": "karpenter.k8s.aws",
    "AWSNodeTemplate": "karpenter.k8s.aws",
    "NodePool": "karpenter.sh",
    "Provisioner": "karpenter.sh",
    "NodeClass": "eks.amazonaws.com",
    "ClusterConfig": "eksctl.io",
}
KINDS = (
    rf"\b(?:{'|'.join(NODE_KINDS)}|Deployment|StatefulSet"
    r"|ReplicaSet|PodDisruptionBudget|HorizontalPodAutoscaler)\b"
)
# `kind` as a document's own key or a List item's, or inside a document in flow style.
YAML_KIND = re.compile(
    rf"""(?m)(?:^[ \t\ufeff-]*+|[{{,][ \t]*)["']?kind["']?[ \t]*:[ \t]*["']?({KINDS})"""
)
NODE_API = re.compile(r"karpenter\.(?:sh|k8s\.aws)/v\d|eksctl\.io/v\d|eks\.amazonaws\.com/v\d")
# Other words that identify an object whose apiVersion is misspelt or computed.
NODE_KEYS = ("NodeClass", "ClusterConfig", *lookalikes.KARPENTER_WORDS)
# The node groups of Crossplane, AWS Controllers for Kubernetes and Cluster API.
OTHER_TOOL = r"""(?m)^kind: *["']?(Node[gG]roup|AWSManagedMachinePool)\b"""
EKSCTL_COMMAND = re.compile(r"eksctl +create +(?:cluster|nodegroup)\b")
# Besides YAML, the files that may hold its objects or write them.
TEMPLATE_SUFFIXES = (".tpl", ".tftpl", ".tmpl", ".gotmpl", ".template", ".j2", ".envsubst",
    ".jinja", ".jinja2", ".erb", "-template")  # fmt: skip
SCRIPT_SUFFIXES = (".sh", ".bash", "Makefile", ".mk", ".jsonnet", ".libsonnet", ".cue")
SEARCHED_SUFFIXES = (*names.YAML_SUFFIXES, *TEMPLATE_SUFFIXES, *SCRIPT_SUFFIXES)
NODE_ROLES = frozenset({"class", "pool", "cluster", "lookalike"})
# A release that names Karpenter's objects, or installs a local chart.
HELM_RELEASE = (
    r"""[kK]arpenter|[nN]ode[-_]?(?:[cC]lass|[pP]ool)|chart"?\s*[=:]\s*(?:"[.$]|"[\w-]+/|[a-z])"""
    r"""|repository"?\s*[=:]\s*(?:"\.|"\$\{path\.|path\.)"""
    r"""|"helm_release"(?:(?!repository|oci:|\n\})(?s:.))*+\n\}"""
)

# Other providers' resources for the same nodes.
UNREAD_RESOURCES = ("awscc_eks_nodegroup", "eksctl_cluster", "eksctl_nodegroup")

DECLARES_NODES = (
    "terraform-aws-modules/eks",
    "terraform-aws-eks",
    "aws_eks_node_group",
    *UNREAD_RESOURCES,
    "_node_groups",
    "EC2NodeClass",
    "AWSNodeTemplate",
    "karpenter_resources_helm_config",
    "compute_config",
    "eks.amazonaws.com/v1",
    "eksctl.io/v1",
)
_AFFECTS_NODES = (
    "karpenter.sh/v1",
    "aws_ebs_encryption_by_default",
    'module "eks"',
)
_ADD_ONS = (
    "termination-handler",
    "gpu-operator",
    "local-static-provisioner",
    "topolvm",
    "karpenter.k8s.aws",
    "kubernetes-pod-disruption-budget",
)
# A NodePool's nodeClassRef names a class's kind, but does not declare a class.
CLASS_REFERENCE = re.compile(r"nodeClassRef\W{0,2}\s*(?:\{[^}]*\}|(?:\s+\w+:.*){1,3})")
_INSTALLER_APIS = ("argoproj.io/v1", "kustomize.toolkit.fluxcd.io/v", "helm.toolkit.fluxcd.io/v")
# The resource, in HCL or JSON, and not the data source that most users of a cluster have.
_CLUSTER = r"""(?:resource\s|from\s*=)\s*"?aws_eks_cluster\b|"aws_eks_cluster"\s*:"""
_SCALING_GROUP = r'aws_autoscaling_group"?[\s":]'
# One of these is in any tag, image name or user data which shows that instances join EKS.
_JOINING = ("kubernetes", "k8s", "nodeadm", "EKS", "eks:", "/eks", "-eks", "_eks", ".eks", '"eks')
# The resources that apply a Kubernetes object, each with the argument that holds it.
MANIFEST_BODIES = {
    "kubectl_manifest": "yaml_body",
    "kubernetes_manifest": "manifest",
    "k8s_manifest": "content",
    "kustomization_resource": "manifest",
}
NAMED_FOR_NODES = r"(?i)karpenter|node[-_]?(?:class|pool)"
_STARTS_AS_AN_OBJECT = r"(?:[\s\ufeff]|---|#.*+)*+(?:apiVersion|kind):"
_KIND_OR_FILE = rf"{KINDS}|file\(|[kK]arpenter|node[-_]?(?:class|pool)"


@lru_cache(maxsize=lookalikes.REMEMBERED_TEXTS)
def terraform_is_relevant(text: str) -> bool:
    if any(word in text for word in DECLARES_NODES + _AFFECTS_NODES):
        return True
    if "aws_eks_cluster" in text and re.search(_CLUSTER, text):
        return True
    if has_scaling_group(text) and speaks_of_joining(text):
        return True
    if "helm_release" in text and ("cluster-autoscaler" in text or re.search(HELM_RELEASE, text)):
        return True
    if "local_file" in text and re.search(NAMED_FOR_NODES, text):
        return True
    return any(word in text for word in MANIFEST_BODIES) and bool(re.search(_KIND_OR_FILE, text))


def has_scaling_group(text: str) -> bool:
    return lookalikes.mentions(_SCALING_GROUP, text)


def speaks_of_joining(text: str) -> bool:
    return any(word in text for word in _JOINING)


def roles_of(path: str, text: str) -> frozenset[str]:
    """`yaml_roles` for a file of any name. Outside YAML, only what declares nodes counts."""
    if path.endswith(names.YAML_SUFFIXES):
        return yaml_roles(text)
    if path.endswith(SCRIPT_SUFFIXES):
        is_suspect = NODE_API.search(text) or EKSCTL_COMMAND.search(text)
        return frozenset({"lookalike"} if is_suspect else ())
    is_terraforms = (
        path.endswith((*names.CONFIGURATION_SUFFIXES, *names.VARIABLE_SUFFIXES))
        or '"terraform_version"' in text
    )
    is_named_so = path.endswith((*TEMPLATE_SUFFIXES, ".json"))
    if not is_terraforms and (is_named_so or re.match(_STARTS_AS_AN_OBJECT, text)):
        return yaml_roles(text) & NODE_ROLES
    return frozenset()


def yaml_roles(text: str) -> frozenset[str]:
    """What YAML may hold: any of class, pool, cluster, autoscaler, workload and policy.

    A lookalike may declare nodes in a way that only a closer look can tell. An oversize file is
    one of which `text` is only the start.
    """
    roles = _plain_roles(text) if "kind" in text else frozenset()
    if roles & NODE_ROLES:
        return roles
    if has_signs_of_nodes(text):
        return roles | {"lookalike"}
    return roles | {"oversize"} if is_cut_short(text) else roles


def node_kinds_in(text: str) -> set[str]:
    """Which of class and pool a template or Terraform code names as an object's kind."""
    bare = CLASS_REFERENCE.sub("", text) if "NodeClass" in text else text
    kinds = re.findall(r"kind\W{1,6}(?:EC2)?Node(Class|Pool)\b", bare) if "Node" in bare else []
    return {kind.lower() for kind in kinds}


def names_an_installer(text: str) -> bool:
    return any(api in text for api in _INSTALLER_APIS)


def is_cut_short(text: str) -> bool:
    return len(text) > limits.FILE_BYTES // 4 and len(text.encode()) > limits.FILE_BYTES


def has_signs_of_nodes(text: str) -> bool:
    # Looking for a plain word is many times quicker than looking for a choice of them.
    names_a_group = any(word in text for word in ("karpenter.", "eksctl.io", "amazonaws.com/v"))
    if names_a_group and NODE_API.search(text):
        return True
    if any(word in text for word in ("eks.aws.", "k8s.aws/v", "x-k8s.io")) and re.search(
        OTHER_TOOL, text
    ):
        return True
    return any(word in text for word in NODE_KEYS)


def _plain_roles(text: str) -> frozenset[str]:
    kinds = set(YAML_KIND.findall(CLASS_REFERENCE.sub("", text)))
    is_karpenter = "karpenter." in text
    workloads = kinds & {"Deployment", "StatefulSet", "ReplicaSet"}
    holds = {
        "class": (is_karpenter and kinds & {"EC2NodeClass", "AWSNodeTemplate"})
        or ("NodeClass" in kinds and "eks.amazonaws.com" in text),
        "pool": is_karpenter and kinds & {"NodePool", "Provisioner"},
        "cluster": "ClusterConfig" in kinds and "eksctl.io" in text,
        "autoscaler": "Deployment" in kinds and re.search(r"image.*cluster-autoscaler", text),
        "workload": workloads,
        "policy": kinds & {"PodDisruptionBudget", "HorizontalPodAutoscaler"}
        or (workloads and "karpenter.sh/do-not-disrupt" in text),
    }
    return frozenset(role for role, found in holds.items() if found)


def add_ons_in(text: str) -> list[str]:
    """Returns the add-ons named in the text, which can rule out findings in other roots."""
    words = text.replace("_", "-")
    named = [name for name in _ADD_ONS if name in words]
    return [name for name in named if name in re.sub(r"#.*", "", words)]
