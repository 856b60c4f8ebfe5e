severity: error
summary: An instance type's CPU architecture does not match the AMI type.
reason: >-
  EKS rejects the group, but only after the cluster has been created. The default AMI type and the
  default instance type are both x86_64.
remedy: >-
  Set ami_type to match the instance types. Use a separate group for each architecture.
exemptions: >-
  Custom AMIs; unknown instance types; eksctl and Karpenter, which choose the AMI themselves.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1494
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        instance_types = ["m7g.large"]
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type       = "AL2023_ARM_64_STANDARD"
        instance_types = ["m7g.large"]
      }
    }
  }
