severity: warning
summary: This configuration does not encrypt the volume that holds container data.
reason: >-
  The EKS-optimized AMIs are not encrypted, and a block device mapping encrypts only its own device.
  In Karpenter, setting blockDeviceMappings replaces all of the encrypted defaults.


  The finding is a warning if the data volume's mapping does not enable encryption, or only another
  device is mapped. It is a note if nothing is mapped, or an eksctl group has no volume settings:
  encryption then depends on the account's default, which the code does not show. It is also a note
  if container data is on local NVMe.
remedy: >-
  Map the data volume with encrypted = true. If the account encrypts by default, declare
  aws_ebs_encryption_by_default in this root or one beside it, or set ebs-encryption-by-default in
  .eksnglint.yaml. To make the note fail a run too, put "severity: {unencrypted-data-volume:
  warning}" in that file.
exemptions: >-
  Karpenter with no mappings; a volume created from a snapshot; a custom AMI whose root device is
  unknown, if any mapped volume is encrypted; a malformed mapping that enables encryption, which
  another rule reports.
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
