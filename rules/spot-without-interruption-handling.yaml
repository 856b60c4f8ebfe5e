severity: note
summary: A self-managed group runs Spot instances, and no termination handler was found.
reason: >-
  Nothing drains a reclaimed node, so its pods wait five minutes to be rescheduled.
remedy: >-
  Use a managed group, install aws-node-termination-handler, or shorten tolerationSeconds.
exemptions: >-
  Managed groups and Karpenter.
references:
  - https://github.com/aws/containers-roadmap/issues/159
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"

    self_managed_node_groups = {
      main = {
        instance_market_options = { market_type = "spot" }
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
        capacity_type = "SPOT"
      }
    }
  }
