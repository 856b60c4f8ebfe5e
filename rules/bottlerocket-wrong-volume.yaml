severity: error
summary: A large size goes to Bottlerocket's OS volume, not its data volume.
reason: >-
  Bottlerocket boots from /dev/xvda, and keeps images and pod storage on /dev/xvdb. Space on
  /dev/xvda is paid for and never used. It is a note when the data volume is no smaller, and a
  warning when containers use the instance store.
remedy: >-
  Put the size on /dev/xvdb. The OS volume needs 4 GiB.
exemptions: >-
  An OS volume of up to 10 GiB; a data volume that is mapped at least as large.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2005
  - https://github.com/bottlerocket-os/bottlerocket/issues/3350
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type = "BOTTLEROCKET_x86_64"
        block_device_mappings = {
          xvda = {
            device_name = "/dev/xvda"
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
        ami_type = "BOTTLEROCKET_x86_64"
        block_device_mappings = {
          xvdb = {
            device_name = "/dev/xvdb"
            ebs         = { volume_size = 100, encrypted = true }
          }
        }
      }
    }
  }
