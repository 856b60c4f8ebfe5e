severity: error
summary: vpc-cni is installed after the nodes that need it.
reason: >-
  From module v21, a cluster starts with no network plugin. The add-on waits for the node group, and
  the group waits for the add-on, until the apply times out. An existing cluster is not affected. If
  vpc-cni is not listed at all, the finding is a warning.
remedy: >-
  Set before_compute = true on vpc-cni.
exemptions: >-
  Auto Mode; another network plugin; a separate aws_eks_addon; groups that start with no nodes.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3446
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3497
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = {} }

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large"]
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
        instance_types = ["m6i.large"]
      }
    }
  }
