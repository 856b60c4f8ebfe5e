severity: warning
summary: A managed group's launch template version is the string $Latest or $Default.
reason: >-
  EKS stores the version number instead, so every plan shows a change and every apply starts an
  update. The module passes such a string itself if you attach your own launch template and set no
  launch_template_version.
remedy: >-
  Refer to the template's latest_version or default_version.
exemptions: >-
  Auto Scaling groups; v17 with its own template; ignore_changes on the template.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2087
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1446
bad: |
  resource "aws_launch_template" "nodes" {
    name_prefix = "nodes-"
  }

  resource "aws_eks_node_group" "main" {
    launch_template {
      id      = aws_launch_template.nodes.id
      version = "$Latest"
    }
  }
good: |
  resource "aws_launch_template" "nodes" {
    name_prefix = "nodes-"
  }

  resource "aws_eks_node_group" "main" {
    launch_template {
      id      = aws_launch_template.nodes.id
      version = aws_launch_template.nodes.latest_version
    }
  }
