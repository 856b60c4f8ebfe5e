severity: error
summary: A Bottlerocket setting has a value of the wrong type.
reason: >-
  Bottlerocket rejects the setting, so the node never joins. The usual causes are a number where a
  string is needed, and an unquoted key with dots, which TOML reads as nested tables. Karpenter also
  needs the image garbage collection percentages to be strings; that case is a warning.
remedy: >-
  Quote the key or the value.
exemptions: >-
  Unknown values; image garbage collection percentages outside Karpenter, which may be integers or
  strings.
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
