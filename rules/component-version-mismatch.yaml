severity: warning
summary: Karpenter or Cluster Autoscaler does not support the cluster's Kubernetes version.
reason: >-
  Each Kubernetes version needs a minimum Karpenter release. Cluster Autoscaler simulates the
  scheduler of its own minor version, and is tested only with that version. Its Helm chart installs
  the minor version that the chart was released with, unless image.tag is set. eksnglint reads these
  versions from a helm_release, a Deployment, an eksctl file or the EKS Blueprints add-ons module.
remedy: >-
  Upgrade Karpenter before the control plane. Give Cluster Autoscaler an image of the cluster's minor
  version, and change the two together.
exemptions: >-
  A version that is unknown, a range, or newer than eksnglint's data. A root with several clusters,
  where it is not clear which one a chart is installed on.
references:
  - https://karpenter.sh/docs/upgrading/compatibility/
  - https://github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler#releases
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.34"
    addons             = { vpc-cni = { before_compute = true } }
  }

  resource "helm_release" "karpenter" {
    name       = "karpenter"
    repository = "oci://public.ecr.aws/karpenter"
    chart      = "karpenter"
    version    = "1.2.1"
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.34"
    addons             = { vpc-cni = { before_compute = true } }
  }

  resource "helm_release" "karpenter" {
    name       = "karpenter"
    repository = "oci://public.ecr.aws/karpenter"
    chart      = "karpenter"
    version    = "1.6.0"
  }
