severity: error
summary: The pinned release has no image for the group's Kubernetes version.
reason: >-
  The name of an Amazon Linux release starts with the Kubernetes version that it was built for, and
  EKS rejects it for any other version.


  The finding is a warning if the group sets no Kubernetes version of its own, as it may lag behind
  its cluster. It is also a warning if a pinned release, Karpenter alias or EKS-optimized AMI name
  is older than the first AMI for that Kubernetes version.
remedy: >-
  Change the Kubernetes version and the release together.
exemptions: >-
  An alias that ends in @latest; a Kubernetes version that is unknown, or newer than eksnglint's
  data; the Bottlerocket minor release just before the first one documented to support the version.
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
