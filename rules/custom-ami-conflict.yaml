severity: error
summary: An AMI type, Kubernetes version or release version is set with a custom AMI.
reason: >-
  EKS rejects all three when the launch template has an image ID. The module passes the cluster's
  Kubernetes version unless the group has ami_id.
remedy: >-
  Remove those arguments. With the module, also pass the AMI as ami_id on the group.
exemptions: >-
  The AMI type CUSTOM; ami_id together with ami_type in the module, which then passes no AMI type to
  EKS.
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
