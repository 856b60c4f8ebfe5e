severity: error
summary: ami_release_version does not pin the image.
reason: >-
  When use_latest_ami_release_version is true, which is the default from v21, the module uses the
  newest release instead of yours. Nodes that look pinned then roll at the next apply. The module
  also ignores the release version when ami_id is set and, before v21, when ami_id is null. The
  finding is only a note when one group overrides a pin that it inherits from the group defaults.
remedy: >-
  Set use_latest_ami_release_version = false.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/blob/master/docs/UPGRADE-21.0.md
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_release_version = "1.32.3-20250519"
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
        ami_release_version            = "1.32.3-20250519"
        use_latest_ami_release_version = false
      }
    }
  }
