"""Whether nodes, and the services that launch them, are allowed to do their work."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster import access, addons, roles
from eksnglint.cluster.placement import label
from eksnglint.cluster.remedies import Remedy
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS, Tool
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource

_KEY_GRANT = Remedy(
    "a grant on the key",
    words=("create-grant", "put-key-policy", "kms-grant", "key-grant", "kms-polic", "key-polic"),
)
_CNI_PERMISSIONS = Remedy(
    "the CNI's permissions",
    software=("vpc-cni-policy",),
    words=("AmazonEKS_CNI_", "aws-node", "AssignPrivateIp", "iam_role_name", "cni/",
        "cni-irsa", "cni-role", "service_account_role_arn", "pod_identity_association"),
    opaque_types=("aws_iam_role", "aws_iam_role_policy", "aws_iam_role_policy_attachment",
        "aws_iam_policy", "aws_iam_policy_attachment", "data.aws_iam_policy_document",
        "aws_eks_pod_identity_association"),
)  # fmt: skip
_ACCESS_ENTRY = Remedy(
    "an access entry",
    types=("awscc_eks_access_entry",),
    words=("access-entr", "eks-access", "node-access"),
)
_AWS_AUTH = Remedy(
    "a mapping in aws-auth",
    software=("aws-auth",),
    words=("mapRoles", "iamidentitymapping"),
    opaque_types=(
        "kubernetes_config_map",
        "kubernetes_config_map_v1",
        "kubernetes_config_map_v1_data",
    ),
)
_PASS_ROLE = Remedy(
    "another policy for the controller",
    words=("iam:PassRole",),
    opaque_types=("aws_iam_policy", "aws_iam_role", "data.aws_iam_policy_document"),
)
# The types of access entry that let no instance join.
_NOT_FOR_NODES = ("STANDARD", "FARGATE_LINUX", "HYBRID_LINUX")


@group_rule("kms-key-blocks-autoscaling")
def kms_key_blocks_autoscaling(group: NodeGroup, inventory: Inventory) -> Faults:
    for device in group.template.devices if group.kind in ("managed", "self-managed") else ():
        if device.encrypted.value is False or not device.kms_key_maker:
            continue
        from eksnglint.cluster.keys import closed_key  # Few groups use a key of their own root.

        if key := closed_key(inventory.resources, device.kms_key_maker):
            policy = "policy" if key.has_policy else "default policy"
            yield Fault(
                device.kms_key.place.at_key(),
                f"the {policy} of {key.address} does not let Auto Scaling use the key",
                "Each instance is terminated as it launches, with Client.InternalError or "
                "InvalidKMSKey.InvalidState.",
                key.remedy,
                related=((key.place, "the key's policy" if key.has_policy else "the key"),),
                unless=(_KEY_GRANT,),
            )


@group_rule("cni-policy-missing")
def cni_policy_missing(group: NodeGroup, inventory: Inventory) -> Faults:
    if not (switch := access.withheld_cni_policy(group, inventory)).given:
        return
    cni = addons.cni(group, inventory)
    if not (cni and cni.may_have_own_role):
        yield Fault(
            switch.place,
            "the node role lacks the CNI policy, and nothing here gives vpc-cni a role of its own",
            "The CNI can then assign no addresses, so the nodes never become Ready.",
            f"remove {switch.name}, or give vpc-cni a role with AmazonEKS_CNI_Policy",
            unless=(addons.REPLACEMENT_CNI, _CNI_PERMISSIONS),
        )


@group_rule("windows-access-entry-missing")
def windows_access_entry_missing(group: NodeGroup, inventory: Inventory) -> Faults:
    is_windows = group.os is OS.WINDOWS or (group.os is None and group.boot.format == "powershell")
    if not (is_windows and group.kind == "managed" and group.image.custom):
        return
    cluster, image_id = inventory.cluster_of(group), group.template.image_id
    if not (cluster and access.uses_access_entries(cluster)):
        return
    if not access.may_have_access_entry(inventory.resources, "EC2_WINDOWS"):
        yield Fault(
            image_id.place if image_id.place.sites else group.place.at_key(),
            "EKS cannot tell that this custom image is Windows, and gives its role a Linux "
            "access entry",
            "kube-proxy then lacks the eks:kube-proxy-windows group, so pods on these nodes "
            "reach no service and no DNS.",
            'give the group a role of your own, with an access entry of type "EC2_WINDOWS"',
            unless=(_ACCESS_ENTRY,),
        )


@inventory_rule("auto-mode-access-entry-missing")
def auto_mode_access_entry_missing(inventory: Inventory) -> Faults:
    roles = list(access.auto_mode_roles(inventory.resources))
    if roles and access.may_have_access_entry(inventory.resources, "EC2"):
        return
    for role in roles:
        yield Fault(
            role.place,
            "with no built-in pool, the node role for Auto Mode gets no access entry",
            "EKS makes the entry only for the role of the built-in pools, so a node class that "
            "uses this role launches no node.",
            role.remedy,
            subject=role.address,
            unless=(_ACCESS_ENTRY,),
        )


@group_rule("node-role-unusable")
def node_role_unusable(group: NodeGroup, inventory: Inventory) -> Faults:
    if (found := roles.role_of(group, inventory)) is None:
        return
    given, role = found
    place = given.place.at_key()
    if role and roles.trusts_ec2(role) is False:
        yield Fault(
            place,
            f"{given.name} names {label(role)}, which EC2 may not assume",
            "Instances get no credentials from it, so no node joins.",
            "name the nodes' role, or one whose trust policy has the service ec2.amazonaws.com",
            related=((role.node.get("assume_role_policy").place, "the role"),),
        )
    elif group.kind == "karpenter" and roles.is_arn(given):
        yield Fault(
            place,
            "role takes the name of a role, and is given an ARN",
            "IAM refuses to add it to the instance profile, so no node is launched.",
            "give the role's name",
        )
    elif role and (passable := _passable_instead(group, role, inventory)):
        yield Fault(
            place,
            f"Karpenter may pass only {label(passable)} to instances, not {label(role)}",
            "It is denied iam:PassRole, so no node is launched from this class.",
            "name that role, or give this one to the submodule as node_iam_role_arn with "
            "create_node_iam_role = false",
            severity="warning",
            related=((passable.node.place, "the controller's policy"),),
            unless=(_PASS_ROLE,),
        )
    elif role:
        yield from _access_entry_faults(group, place, role, inventory)
    elif prefixed := roles.role_with_prefix(given, inventory.resources):
        yield Fault(
            place,
            f"{given.string().value} is only the prefix of the name of {label(prefixed)}",
            "Terraform adds a suffix to it, so no role of this name is made here.",
            "refer to the role's name as an output, or turn off the use of a name prefix",
            severity="warning",
            related=((prefixed.node.place, "the role"),),
        )


def _passable_instead(group: NodeGroup, role: Resource, inventory: Inventory) -> Resource | None:
    is_by_karpenter = group.launcher.tool is Tool.KARPENTER
    passable = roles.only_passable_role(inventory.resources) if is_by_karpenter else None
    return None if passable is role else passable


def _access_entry_faults(
    group: NodeGroup, place: Place, role: Resource, inventory: Inventory
) -> Faults:
    cluster = inventory.cluster_of(group)
    if group.kind == "managed" or (entries := roles.entries_of(role, inventory.resources)) is None:
        return
    is_auto_mode = group.launcher.tool is Tool.AUTO_MODE
    right = "EC2" if is_auto_mode else "EC2_WINDOWS" if group.os is OS.WINDOWS else "EC2_LINUX"
    types = [entry.node.get("type").string().otherwise("STANDARD") for entry in entries]
    wrong = (*_NOT_FOR_NODES, *["EC2_LINUX", "EC2_WINDOWS"] * is_auto_mode)
    if types and all(type.value in wrong for type in types):
        yield Fault(
            types[0].place,
            f"the access entry of {label(role)} is of type {types[0].value}, "
            "which these nodes cannot use",
            "The API server does not take them for nodes, so they never join.",
            f'set the type to "{right}"',
            related=((place, "the nodes' role"),),
            unless=() if is_auto_mode else (_AWS_AUTH,),
        )
    elif not entries and cluster and group.launcher.tool is Tool.KARPENTER:
        mode = cluster.node.block("access_config").get("authentication_mode").string()
        if mode.value == "API" and not roles.gets_entry_from_eks(role, inventory):
            yield Fault(
                place,
                f"{label(role)} has no access entry, and the cluster does not read aws-auth",
                "Instances launch, but the API server refuses them, so they never join.",
                f'add an access entry of type "{right}" for the role',
                severity="warning",
                related=((mode.place, "only access entries count"),),
                unless=(_ACCESS_ENTRY,),
            )
