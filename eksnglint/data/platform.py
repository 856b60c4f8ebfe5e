"""What EKS, EC2 and AWS's images choose for a setting that is left out.

From the EKS API model in botocore 1.45.8 (CreateNodegroup), the EBS User Guide on gp3 volumes,
and volume_type in templates/*/variables-default.json of awslabs/amazon-eks-ami.
"""

from eksnglint.model.platform import OS

EKS_INSTANCE_TYPE = "t3.medium"
EKS_CAPACITY_TYPE = "ON_DEMAND"
EKS_MAX_UNAVAILABLE = 1
EKS_UPDATE_STRATEGY = "DEFAULT"
# The EKS User Guide, "Automatically repair nodes in EKS clusters", and the API's NodeRepairConfig.
EKS_REPAIRS, AUTO_MODE_REPAIRS = False, True
GP3_BASELINE = {"iops": 3000, "throughput": 125}
IMAGE_VOLUME_TYPES: dict[OS | None, str] = {OS.AL2: "gp2", OS.AL2023: "gp3"}
BOTTLEROCKET_GP3_FROM = (1, 33)
KARPENTER_VOLUME_TYPE = "gp3"  # Used when an EC2NodeClass has no block device mappings.
KUBELET_KEPT_FREE_PERCENT = 10  # The hard eviction threshold nodefs.available.
KUBELET_RESERVED_GIB = 1  # The ephemeral storage in kube-reserved.

# EKS defaulted to Amazon Linux 2 before the first version, and drops it from the second.
_AL2023_IS_DEFAULT, _AL2_IS_GONE = (1, 30), (1, 33)


def eks_disk_size(os: OS | None) -> int:
    """Returns the default disk size in GiB of a managed group without a launch template."""
    return 50 if os is OS.WINDOWS else 20


def default_os(kubernetes_version: tuple[int, int] | None) -> OS:
    """What EKS gives a managed group with no AMI type. A group keeps it through upgrades."""
    if kubernetes_version and kubernetes_version < _AL2023_IS_DEFAULT:
        return OS.AL2
    is_sure = kubernetes_version and kubernetes_version >= _AL2_IS_GONE
    return OS.AL2023 if is_sure else OS.AMAZON_LINUX
