severity: error
summary: A launch template setting is dropped because the module builds no template.
reason: >-
  Security groups, volumes, IMDS options, the key pair, the image and user data all travel in the
  launch template. With the template off, or one from outside, the module drops them without a word.
  If no group has a template, the node security group is attached to nothing, and rules of its own
  that would have made a difference are a warning. IMDS options that an AL2023 group gets anyway are
  a note.
remedy: >-
  Keep the module's template, and move disk_size into block_device_mappings. With an outside
  template, set them there.
exemptions: >-
  Labels, taints, instance types, disk_size, remote_access and plain tags, which need no template.
  The cluster's own security group, which EKS attaches itself. ami_id beside an outside template
  that has, or may have, an image.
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
