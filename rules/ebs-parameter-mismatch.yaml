severity: error
summary: A volume's IOPS or throughput does not suit its type.
reason: >-
  The launch fails if a volume's settings do not match its type. Only gp3 accepts throughput, gp2
  accepts no IOPS, io1 and io2 require IOPS, and IOPS are limited by the volume's size. An instance
  cannot boot from st1 or sc1.


  A value outside the type's range is a warning, because AWS raises those limits from time to time.
  eksctl enforces narrower ranges, and requires volumeEncrypted with a KMS key; those are errors.
remedy: >-
  Use gp3, or remove the setting.
exemptions: >-
  An unset or unknown type.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2403
bad: |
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
            ebs         = { volume_type = "gp2", throughput = 250, encrypted = true }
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
            ebs         = { volume_type = "gp3", throughput = 250, encrypted = true }
          }
        }
      }
    }
  }
