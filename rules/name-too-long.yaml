severity: error
summary: A generated name is over AWS's limit.
reason: >-
  The module adds -eks-node-group- to a group's name for its IAM role prefix, which may have 38
  characters, so a name may have 22. A node group's own name may have 63, or 37 as a prefix. v17
  makes that prefix from the cluster's name and the group's key.
remedy: >-
  Shorten the name, set iam_role_name, or set iam_role_use_name_prefix = false.
exemptions: >-
  A role that is not created; a name that is partly unknown.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1713
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        name = "general-purpose-workloads"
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
        name                     = "general-purpose-workloads"
        iam_role_use_name_prefix = false
      }
    }
  }
