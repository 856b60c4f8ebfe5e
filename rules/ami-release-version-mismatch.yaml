severity: error
summary: The pinned release has no image for the group's Kubernetes version.
reason: >-
  An Amazon Linux release starts with the Kubernetes version that it was built for, and EKS refuses
  any other. That is a warning where the group sends no version of its own. It is also a warning
  when a release, a Karpenter alias or a stock image's name is older than the first image for the
  version.
remedy: >-
  Change the version and the release together.
exemptions: >-
  An alias of @latest; a version that is unknown, or newer than eksnglint's data; the Bottlerocket
  series just before the first one that is documented to have the image.
references:
  - https://github.com/awslabs/amazon-eks-ami/blob/main/CHANGELOG.md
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
