severity: error
summary: The pinned Amazon Linux release is for another Kubernetes version.
reason: >-
  A release starts with the Kubernetes version that it was built for, and EKS refuses any other. It
  is a warning where the group sends no version of its own.
remedy: >-
  Change the version and the release together.
exemptions: >-
  Bottlerocket, whose releases number the OS.
references:
  - https://github.com/hashicorp/terraform-provider-aws/issues/14492
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.33"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_release_version            = "1.32.3-20250519"
        use_latest_ami_release_version = false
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
        ami_release_version            = "1.32.3-20250519"
        use_latest_ami_release_version = false
      }
    }
  }
