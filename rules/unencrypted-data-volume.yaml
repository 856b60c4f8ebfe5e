severity: warning
summary: This configuration does not encrypt the volume that holds container data.
reason: >-
  The stock images are not encrypted, and a mapping encrypts only its own device. In Karpenter, any
  blockDeviceMappings replaces the encrypted defaults. Account-wide default encryption would cover
  it, but node configuration does not show that.
remedy: >-
  Map the data volume with encrypted = true. If the account encrypts by default, declare
  aws_ebs_encryption_by_default in the same root, or set ebs-encryption-by-default in
  .eksnglint.yaml.
exemptions: >-
  Karpenter with no mappings; a volume made from a snapshot; an opaque image on which some mapped
  volume is encrypted.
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
