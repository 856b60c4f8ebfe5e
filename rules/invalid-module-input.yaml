severity: error
summary: This module version refuses an argument or a value.
reason: >-
  The plan fails, usually after a major upgrade: an argument was renamed or removed, a list became a
  map, a taint lacks a key, or a null arrives where none is taken. An open version constraint is
  judged by the newest release that it allows, unless another is installed.
remedy: >-
  Use the form that this version takes.
exemptions: >-
  Values, and arguments that no known release has, when the version is newer than eksnglint's data.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/blob/master/docs/UPGRADE-21.0.md
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        taints = [{ key = "CriticalAddonsOnly", effect = "NO_SCHEDULE" }]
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
        taints = { addons = { key = "CriticalAddonsOnly", effect = "NO_SCHEDULE" } }
      }
    }
  }
