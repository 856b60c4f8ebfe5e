severity: error
summary: An instance type's CPU does not match the AMI type.
reason: >-
  EKS refuses the group, after the cluster is built. The default AMI type and the default instance
  type are both x86.
remedy: >-
  Match ami_type to the instances, and split a group that mixes CPUs.
exemptions: >-
  Custom images; unknown instance types; eksctl and Karpenter, which pick the image.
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
