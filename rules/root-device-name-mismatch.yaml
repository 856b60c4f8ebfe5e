severity: warning
summary: The only block device mapping with a size is not for the AMI's data volume.
reason: >-
  Amazon Linux uses /dev/xvda, and Windows and Ubuntu use /dev/sda1. The wrong name adds a spare
  disk, and leaves the real one at its default size. The rule also reports a name with no /dev/
  prefix, and a mapping that has a size but no device name.
remedy: >-
  Use the image's own device name.
exemptions: >-
  Custom AMIs whose root device is unknown; user data that mounts a disk; other device names, which
  are assumed to be extra disks.
references:
  - https://github.com/aws/containers-roadmap/issues/1523
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        block_device_mappings = {
          sda1 = {
            device_name = "/dev/sda1"
            ebs         = { volume_size = 100, encrypted = true }
          }
        }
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
            ebs         = { volume_size = 100, encrypted = true }
          }
        }
      }
    }
  }
