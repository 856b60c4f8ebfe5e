severity: error
summary: The minimum, desired and maximum sizes are out of order.
reason: >-
  AWS rejects to create the group. The module's defaults are a minimum of 1, a desired size of 1 and
  a maximum of 3, so setting only min_size = 2 is enough to fail. A desired size of 0 on a
  self-managed group is a warning: Terraform does not send it, and the group starts at its minimum.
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
