severity: error
summary: An AMI type, version or release is sent beside a custom image.
reason: >-
  EKS refuses all three when the launch template has an image id. The module sends the cluster's
  version unless the group has ami_id.
remedy: >-
  Drop those arguments. In the module, pass the same image as ami_id.
exemptions: >-
  The AMI type CUSTOM; ami_id with ami_type in the module, which sends neither.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3459
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3360
bad: |
  resource "aws_launch_template" "nodes" {
    image_id  = "ami-0123456789abcdef0"
    user_data = base64encode("#!/bin/bash\n/etc/eks/bootstrap.sh demo\n")
  }

  resource "aws_eks_node_group" "main" {
    version = "1.32"

    launch_template {
      id      = aws_launch_template.nodes.id
      version = aws_launch_template.nodes.latest_version
    }
  }
good: |
  resource "aws_launch_template" "nodes" {
    image_id  = "ami-0123456789abcdef0"
    user_data = base64encode("#!/bin/bash\n/etc/eks/bootstrap.sh demo\n")
  }

  resource "aws_eks_node_group" "main" {
    launch_template {
      id      = aws_launch_template.nodes.id
      version = aws_launch_template.nodes.latest_version
    }
  }
