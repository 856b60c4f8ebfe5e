severity: warning
summary: An autoscaled group mixes instance types of different sizes.
reason: >-
  Cluster Autoscaler assumes that all nodes in a group have the same CPU and memory, so it adds too
  few nodes or too many.
remedy: >-
  Use a separate group for each instance size.
exemptions: >-
  Groups of fixed size; Karpenter; types of the same size from different families; files that
  declare more clusters than autoscalers.
references:
  - https://github.com/kubernetes/autoscaler/issues/3856
bad: |
  resource "helm_release" "autoscaler" {
    chart = "cluster-autoscaler"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large", "m6i.4xlarge"]
      }
    }
  }
good: |
  resource "helm_release" "autoscaler" {
    chart = "cluster-autoscaler"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large", "m5.large"]
      }
    }
  }
