severity: error
summary: AL2 is used with Kubernetes 1.33 or later.
reason: >-
  AWS publishes no AL2 image past 1.32, so the apply fails. Self-managed groups default to AL2 up to
  module v20.
remedy: >-
  Move to AL2023 or Bottlerocket, and port the user data.
exemptions: >-
  Custom AMIs, unless the AMI is looked up by the name of the EKS-optimized AL2 image for such a
  version; a group that pins an older Kubernetes version; a managed group with no AMI type.
references:
  - https://github.com/awslabs/amazon-eks-ami
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.33"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type = "AL2_x86_64"
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.33"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type = "AL2023_x86_64_STANDARD"
      }
    }
  }
