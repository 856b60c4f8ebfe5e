severity: error
summary: A taint effect uses the EKS API's spelling where Kubernetes' is needed, or the reverse.
reason: >-
  The EKS API expects NO_SCHEDULE. The kubelet, Bottlerocket, eksctl and Karpenter expect
  NoSchedule. Each rejects the other spelling.
remedy: >-
  Use the spelling that the finding gives.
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
