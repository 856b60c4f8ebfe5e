severity: warning
summary: Each apply undoes what Cluster Autoscaler did to the group's size.
reason: >-
  Terraform tracks the desired size of an aws_eks_node_group or aws_autoscaling_group. After the
  autoscaler has added nodes, the next apply removes them.
remedy: >-
  List the desired size under ignore_changes.
exemptions: >-
  The module's groups, which already ignore it; groups of fixed size; clusters with no sign of
  Cluster Autoscaler, or with Karpenter and only a leftover autoscaler tag; an Auto Scaling group
  without the autoscaler's discovery tags.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2961
bad: |
  resource "aws_eks_node_group" "main" {
    scaling_config {
      min_size     = 2
      desired_size = 2
      max_size     = 10
    }

    tags = { "k8s.io/cluster-autoscaler/enabled" = "true" }
  }
good: |
  resource "aws_eks_node_group" "main" {
    scaling_config {
      min_size     = 2
      desired_size = 2
      max_size     = 10
    }

    tags = { "k8s.io/cluster-autoscaler/enabled" = "true" }

    lifecycle {
      ignore_changes = [scaling_config[0].desired_size]
    }
  }
