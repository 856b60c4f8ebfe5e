"""Whether nodes, and the services that launch them, are allowed to do their work."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster import access, addons
from eksnglint.cluster.remedies import Remedy
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.resources.inventory import Inventory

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
