severity: error
summary: disk_size is ignored because the group uses a launch template.
reason: >-
  The module attaches a launch template by default. EKS does not allow a disk size together with a
  launch template, so the module ignores disk_size. Nodes get the AMI's default of 20 GiB, and later
  run into DiskPressure. The finding is only a note if the data volume has, or may have, that size
  anyway.
remedy: >-
  Size the data volume in block_device_mappings: /dev/xvdb on Bottlerocket, /dev/xvda on Amazon
  Linux. Turning the launch template off also works, but loses the node security group, encryption,
  IMDS settings and user data.
exemptions: >-
  Groups that use the default launch template of EKS; v17 with create_launch_template = true.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1845
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2037
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        disk_size = 100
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
        block_device_mappings = {
          xvda = {
            device_name = "/dev/xvda"
            ebs         = { volume_size = 100, volume_type = "gp3", encrypted = true }
          }
        }
      }
    }
  }
