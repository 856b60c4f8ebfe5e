severity: warning
summary: A group uses a custom AMI, and no user data joins its nodes to the cluster.
reason: >-
  EKS adds no bootstrap user data when an image ID is set. A custom AMI may bootstrap itself, so the
  finding is usually a warning. It is an error if the ID is that of an EKS-optimized AMI, which
  cannot join by itself, or if the group is declared in eksctl, which rejects it.
remedy: >-
  Set enable_bootstrap_user_data = true, or pin the AMI with ami_release_version instead. Suppress
  the finding if your AMI bootstraps itself.
exemptions: >-
  User data that may bootstrap the node, or that cannot be read in full; groups with
  user_data_template_path; the module's self-managed groups.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2738
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1972
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_id = "ami-0123456789abcdef0"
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
        ami_id                     = "ami-0123456789abcdef0"
        enable_bootstrap_user_data = true
      }
    }
  }
