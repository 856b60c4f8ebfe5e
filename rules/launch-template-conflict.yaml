severity: error
summary: A setting cannot be combined with a launch template.
reason: >-
  EKS refuses a disk size or remote access beside a template, and an instance type in both places.
  It also refuses a template that sets an instance profile, a subnet, a Spot request, hibernation or
  shutdown behaviour. Module v17 sends an instance type even when the group names none.
remedy: >-
  Move the size and key into the template, and remove the rest.
exemptions: >-
  Templates that serve only an Auto Scaling group.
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
