severity: error
summary: The minimum, desired and maximum sizes are out of order.
reason: >-
  AWS refuses to create the group. The module's defaults are 1, 1 and 3, so min_size = 2 fails on
  its own. A self-managed group's desired size of 0 is a warning: Terraform leaves it out, and the
  group starts at its minimum.
remedy: >-
  Set all three.
references:
  - https://github.com/sassoftware/viya4-iac-aws/issues/298
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        min_size = 2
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
        min_size     = 2
        desired_size = 2
        max_size     = 4
      }
    }
  }
