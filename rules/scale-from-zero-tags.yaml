severity: note
summary: A group can scale to zero, and Cluster Autoscaler cannot see its labels or taints.
reason: >-
  When a group has no nodes, the autoscaler reads its labels and taints from node-template tags on
  the Auto Scaling group. Tags on a managed node group are not copied there. Pods that select the
  group then never trigger a scale-up.
remedy: >-
  Tag the Auto Scaling group itself.
exemptions: >-
  A managed group's own labels, taints and resource tags, which the autoscaler reads from the EKS
  API; files with an aws_autoscaling_group_tag, or with more clusters than autoscalers.
references:
  - https://github.com/aws/containers-roadmap/issues/724
bad: |
  resource "helm_release" "autoscaler" {
    chart = "cluster-autoscaler"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"

    self_managed_node_groups = {
      main = {
        ami_type             = "AL2_x86_64"
        min_size             = 0
        bootstrap_extra_args = "--kubelet-extra-args --node-labels=pool=batch"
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

    self_managed_node_groups = {
      main = {
        ami_type               = "AL2_x86_64"
        min_size               = 0
        bootstrap_extra_args   = "--kubelet-extra-args --node-labels=pool=batch"
        autoscaling_group_tags = { "k8s.io/cluster-autoscaler/node-template/label/pool" = "batch" }
      }
    }
  }
