severity: warning
summary: This configuration does not encrypt the volume that holds container data.
reason: >-
  The stock images are not encrypted, and a mapping encrypts only its own device. In Karpenter, any
  blockDeviceMappings replaces the encrypted defaults. It is a warning where a mapping lacks or
  refuses encryption, or another device has it. Where nothing is mapped, or an eksctl group has no
  volume key, it is a note, since the account's default then decides, and node configuration does
  not show that. It is also a note where container data is on local NVMe.
remedy: >-
  Map the data volume with encrypted = true. If the account encrypts by default, declare
  aws_ebs_encryption_by_default in this root or one beside it, or set ebs-encryption-by-default in
  .eksnglint.yaml. To make the note fail a run too, put "severity: {unencrypted-data-volume:
  warning}" in that file.
exemptions: >-
  Karpenter with no mappings; a volume made from a snapshot; an opaque image on which some mapped
  volume is encrypted. A mapping that asks for encryption but is malformed, which another rule
  reports.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2005
  - https://github.com/aws/karpenter-provider-aws/issues/1408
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
            ebs         = { volume_size = 100 }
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
