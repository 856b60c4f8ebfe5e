severity: error
summary: A generated name is over AWS's limit.
reason: >-
  The module appends -eks-node-group- to a group's name to make the IAM role's name prefix. That
  prefix is limited to 38 characters, which leaves 22 for the name. The node group's own name is
  limited to 63 characters, or 37 if it is used as a prefix. v17 builds that prefix from the
  cluster's name and the group's key.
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
