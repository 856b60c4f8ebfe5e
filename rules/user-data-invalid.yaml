severity: error
summary: The rendered TOML, NodeConfig or MIME archive does not parse.
reason: >-
  eksnglint parses the whole rendered user data, including the header that the module adds. With
  enable_bootstrap_user_data, that header already declares [settings.kubernetes], and TOML does not
  allow a table to be declared twice.


  nodeadm and Karpenter reject a MIME archive with no closing boundary and, on AL2023, a part with
  no blank line after its headers. These are warnings if EKS merges the archive first. User data
  over 64 KB is not parsed, and is a warning, as EC2 accepts at most 16 KB.


  nodeadm also fails on white space before the MIME headers, a NodeConfig without apiVersion and
  kind, a field of the wrong type, an invalid CIDR, certificate or storage strategy, and containerd
  configuration that is not TOML. On AL2023, Karpenter passes any user data that is a YAML map to
  nodeadm as a NodeConfig, even cloud-config.
remedy: >-
  Correct the syntax. Remove a repeated table header, and put its keys before any other table.
exemptions: >-
  Errors that may be caused by an unknown interpolated value; a last boundary without the closing
  dashes; MIME errors that cloud-init tolerates, if nothing else reads the archive.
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
