severity: warning
summary: Listing some hard eviction signals turns off memory or disk eviction.
reason: >-
  Bottlerocket's eviction-hard, the --eviction-hard flag, and Karpenter's evictionHard on AL2 and
  Bottlerocket replace the default signals instead of adding to them. A signal that is not listed
  never triggers an eviction.
remedy: >-
  List every signal.
exemptions: >-
  A NodeConfig's evictionHard and eksctl's kubeletExtraConfig, which are merged key by key;
  merge-default-eviction-settings or mergeDefaultEvictionSettings.
references:
  - https://github.com/bottlerocket-os/bottlerocket/issues/3350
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
          [settings.kubernetes.eviction-hard]
          "nodefs.available" = "10%"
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
          [settings.kubernetes.eviction-hard]
          "memory.available" = "100Mi"
          "nodefs.available" = "10%"
          "nodefs.inodesFree" = "5%"
        TOML
      }
    }
  }
