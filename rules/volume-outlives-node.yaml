severity: warning
summary: Each node that is replaced leaves its volume behind.
reason: >-
  No later node attaches the volume, and it is billed until someone deletes it. Every upgrade and
  scale-down adds more.
remedy: >-
  Let the volume be deleted with its node, and keep lasting data in persistent volumes.
exemptions: >-
  delete_on_termination on a network interface.
references:
  - https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_LaunchTemplateEbsBlockDeviceRequest.html
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        block_device_mappings = {
          root = {
            device_name = "/dev/xvda"
            ebs = {
              delete_on_termination = false
            }
          }
        }
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        block_device_mappings = {
          root = {
            device_name = "/dev/xvda"
            ebs = {
              delete_on_termination = true
            }
          }
        }
      }
    }
  }
