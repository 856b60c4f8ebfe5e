severity: error
summary: A setting is ignored because the module creates no launch template.
reason: >-
  Security groups, volumes, IMDS options, the key pair, the AMI and user data are all set through
  the launch template. If the group turns the module's launch template off, or uses your own, the
  module silently ignores them.


  If no group has a launch template, the node security group is attached to nothing. Additional
  rules on it that would have made a difference are then a warning. IMDS options that an AL2023
  group gets by default are a note.
remedy: >-
  Keep the module's launch template, and move disk_size into block_device_mappings. If you use your
  own launch template, put the settings there.
exemptions: >-
  Labels, taints, instance types, disk_size, remote_access and plain tags, which need no launch
  template; the cluster's primary security group, which EKS attaches itself; ami_id with your own
  launch template, if that has or may have an AMI.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2651
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3175
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        use_custom_launch_template = false
        disk_size                  = 90
        vpc_security_group_ids     = ["sg-0123456789abcdef0"]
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
        vpc_security_group_ids = ["sg-0123456789abcdef0"]
        block_device_mappings = {
          xvda = {
            device_name = "/dev/xvda"
            ebs         = { volume_size = 90, encrypted = true }
          }
        }
      }
    }
  }
