severity: error
summary: The image garbage collection thresholds are in the wrong order, or out of range.
reason: >-
  The kubelet rejects to start unless both thresholds are percentages and the low one is below the
  high one. The defaults are 85 and 80, so setting only the high threshold to 80 or less is enough
  to fail.
remedy: >-
  Set both, with the low one below the high one.
exemptions: >-
  User data that may set the other threshold, through unresolved lines or a script that edits the
  kubelet's files. Thresholds that a script writes with jq or sed are not read.
references:
  - https://github.com/kubernetes/kubernetes/pull/18073
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type             = "BOTTLEROCKET_x86_64"
        bootstrap_extra_args = <<-TOML
          [settings.kubernetes]
          image-gc-high-threshold-percent = 70
        TOML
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
        ami_type             = "BOTTLEROCKET_x86_64"
        bootstrap_extra_args = <<-TOML
          [settings.kubernetes]
          image-gc-high-threshold-percent = 70
          image-gc-low-threshold-percent = 60
        TOML
      }
    }
  }
