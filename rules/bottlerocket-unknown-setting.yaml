severity: error
summary: A TOML key is not a Bottlerocket setting.
reason: >-
  Bottlerocket rejects unknown settings, so the node never joins. Karpenter drops unknown keys under
  settings.kubernetes instead. A key outside [settings] has no effect. The eviction tables accept
  only the kubelet's six signals, and the reservation tables only the resources that it can reserve.


  A name that resembles no known setting may be new, so it is a warning. Several settings that lack
  the same table header are reported as one finding.
remedy: >-
  Use Bottlerocket's name, under [settings].
exemptions: >-
  Keys of free-form tables, such as sysctls and labels.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/5380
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
          maxPods = 110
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
          max-pods = 110
        TOML
      }
    }
  }
