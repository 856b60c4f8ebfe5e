severity: warning
summary: A suppression comment names no known rule.
reason: >-
  The comment hides nothing, though it reads as if it did.
remedy: >-
  Write it as eksnglint: ignore[rule-name], followed by the reason.
references: []
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        disk_size = 100 # eksnglint: ignore[disk-size] sized elsewhere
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
        disk_size = 100 # eksnglint: ignore[disk-size-ignored] sized elsewhere
      }
    }
  }
