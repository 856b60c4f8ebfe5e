severity: error
summary: A managed group's role, or its extra policies, are not used.
reason: >-
  The module creates a role unless create_iam_role is false on the group, and attaches extra
  policies only to a role that it creates. It is a note when one group opts out of policies in the
  defaults.
remedy: >-
  Set create_iam_role = false on the group. The module's own flag is for the cluster's role.
exemptions: >-
  v17; self-managed groups; a group that sets create_iam_role = true over a role in the defaults.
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
