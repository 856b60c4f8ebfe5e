severity: error
summary: The rendered TOML, NodeConfig or MIME archive does not parse.
reason: >-
  The whole text counts, with the module's own header. With bootstrap on, that header has already
  opened [settings.kubernetes], and TOML allows a table to be opened once. nodeadm and Karpenter
  also refuse a MIME archive with no last boundary, and on AL2023 a part with no blank line after
  its headers; these are warnings where EKS merges the archive first. Text over 64 KB is not parsed,
  and is a warning: EC2 takes at most 16 KB. nodeadm fails on white space before the MIME headers,
  on a NodeConfig without its apiVersion and kind, on a field of the wrong type, on a CIDR,
  certificate or storage strategy that is none, and on containerd config that is not TOML. On AL2023
  Karpenter hands it any user data that is a YAML map, cloud-config included.
remedy: >-
  Correct the syntax. Drop a repeated header, and put its keys first.
exemptions: >-
  Errors that an unresolved interpolation may cause; a last boundary without the closing dashes;
  MIME slips that cloud-init accepts, where nothing else reads the archive.
references:
  - https://github.com/bottlerocket-os/bottlerocket/issues/2024
  - https://github.com/bottlerocket-os/bottlerocket/issues/3671
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type                   = "BOTTLEROCKET_x86_64"
        enable_bootstrap_user_data = true
        bootstrap_extra_args       = <<-TOML
          [settings.kubernetes]
          pod-pids-limit = 4096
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
        ami_type                   = "BOTTLEROCKET_x86_64"
        enable_bootstrap_user_data = true
        bootstrap_extra_args       = <<-TOML
          pod-pids-limit = 4096
        TOML
      }
    }
  }
