severity: note
summary: A managed group labels itself Spot or On-Demand through user data.
reason: >-
  EKS already sets eks.amazonaws.com/capacityType. Nothing breaks, but the label ties the group to
  custom user data.
remedy: >-
  Select on EKS's label, or set yours through labels.
exemptions: >-
  Self-managed groups.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2005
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
          [settings.kubernetes.node-labels]
          "node.kubernetes.io/lifecycle" = "spot"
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
        ami_type = "BOTTLEROCKET_x86_64"
        labels   = { "node.kubernetes.io/lifecycle" = "spot" }
      }
    }
  }
