severity: note
summary: A suppression comment hides nothing.
reason: >-
  The finding is gone, or the comment is in the wrong place. If it stays, it may hide a new finding
  later.
remedy: >-
  Remove the comment.
exemptions: >-
  Rules that are not selected; files outside the given paths; files with something unchecked; runs
  with --var or --var-file.
references: []
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        # eksnglint: ignore[disk-size-ignored] sized elsewhere
        max_size = 5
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
        max_size = 5
      }
    }
  }
