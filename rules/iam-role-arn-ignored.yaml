severity: error
summary: A managed group's role, or its extra policies, are not used.
reason: >-
  The module creates its own role unless create_iam_role is false on the group, and it attaches
  additional policies only to a role that it creates. The finding is only a note when one group opts
  out of policies that it inherits from the group defaults.
remedy: >-
  Set create_iam_role = false on the group. The module's top-level create_iam_role controls only the
  cluster's role.
exemptions: >-
  v17; self-managed groups; a group that sets create_iam_role = true to override a role in the group
  defaults.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2553
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1772
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        iam_role_arn = "arn:aws:iam::111122223333:role/nodes"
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
        create_iam_role = false
        iam_role_arn    = "arn:aws:iam::111122223333:role/nodes"
      }
    }
  }
