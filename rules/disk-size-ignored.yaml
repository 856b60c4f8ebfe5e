severity: error
summary: disk_size is dropped because the group uses a launch template.
reason: >-
  The module attaches a launch template by default, and EKS refuses a disk size beside one, so the
  module sends null. Nodes get the image's 20 GiB and later hit DiskPressure. It is a note when the
  data volume has that size anyway, or may have.
remedy: >-
  Size the data volume in block_device_mappings: /dev/xvdb on Bottlerocket, /dev/xvda on Amazon
  Linux. Turning the template off also works, but loses the node security group, encryption, IMDS
  settings and user data.
exemptions: >-
  Groups on EKS's own template; v17 with create_launch_template = true.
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
