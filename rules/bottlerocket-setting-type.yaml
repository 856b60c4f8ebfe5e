severity: error
summary: A Bottlerocket setting has a value of the wrong type.
reason: >-
  Bottlerocket refuses it, so the node never joins. Usually a number stands where a string is
  needed, or a key with dots lacks its quotes and so makes nested tables. Under Karpenter the image
  clean-up percentages must be strings, which is a warning.
remedy: >-
  Quote the key or the value.
exemptions: >-
  Unresolved values; image clean-up percentages as integers or strings, outside Karpenter.
references:
  - https://github.com/bottlerocket-os/bottlerocket/issues/2883
  - https://github.com/aws/karpenter-provider-aws/issues/6787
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
          [settings.kernel.sysctl]
          "vm.max_map_count" = 524288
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
          [settings.kernel.sysctl]
          "vm.max_map_count" = "524288"
        TOML
      }
    }
  }
