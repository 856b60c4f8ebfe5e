severity: error
summary: A taint effect is spelt for the wrong layer.
reason: >-
  The EKS API takes NO_SCHEDULE. The kubelet, Bottlerocket, eksctl and Karpenter take NoSchedule.
  Each refuses the other.
remedy: >-
  Spell it for the layer that reads it.
references:
  - https://github.com/pulumi/pulumi-eks/issues/1425
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        taints = { addons = { key = "CriticalAddonsOnly", effect = "NoSchedule" } }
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
