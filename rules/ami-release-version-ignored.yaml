severity: error
summary: ami_release_version does not pin the image.
reason: >-
  The module sends the newest release when use_latest_ami_release_version is true, which is the
  default from v21, and none beside ami_id. Nodes that seem pinned roll at the next apply. Before
  v21 a null ami_id also drops the pin. It is a note when one group opts out of a pin in the
  defaults.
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
