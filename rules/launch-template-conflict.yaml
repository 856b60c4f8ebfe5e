severity: error
summary: A setting cannot be combined with a launch template.
reason: >-
  On a group with a launch template, EKS rejects a disk size, remote access, and an instance type
  that is set in both places. It also rejects a launch template that sets an instance profile, a
  subnet, a Spot request, hibernation or shutdown behaviour. Module v17 passes a default instance
  type even if the group sets none.
remedy: >-
  Move the disk size and SSH key into the launch template, and remove the rest.
exemptions: >-
  Launch templates that are used only by an Auto Scaling group.
references:
  - https://docs.aws.amazon.com/eks/latest/userguide/launch-templates.html
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        remote_access = { ec2_ssh_key = "ops" }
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
        key_name = "ops"
      }
    }
  }
