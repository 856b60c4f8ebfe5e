severity: error
summary: This module version rejects an argument or a value.
reason: >-
  The plan fails, usually after a major upgrade of the module: an argument was renamed or removed, a
  list became a map, a taint lacks a key, or a value may no longer be null. If the version
  constraint allows several releases, eksnglint checks against the installed one, or else the
  newest.
remedy: >-
  Use the form that this module version accepts.
exemptions: >-
  If the module version is newer than eksnglint's data: values, and arguments that no known release
  has.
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
