severity: error
summary: The user data is in a format that the node cannot read.
reason: >-
  Bottlerocket reads only TOML. For a managed Amazon Linux group with an EKS-optimized AMI, EKS
  accepts only MIME multipart. On AL2023, bootstrap.sh only exits with an error, and nodeadm reads
  only MIME parts of type application/node.eks.aws.
remedy: >-
  Use the format of the node's operating system. If you set ami_id, set ami_type too, because the
  module chooses the format by it.
exemptions: >-
  A bare script with a custom image or under Karpenter; a script that chooses between nodeadm and
  bootstrap.sh; an unknown system.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1875
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3476
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type                   = "AL2_x86_64"
        enable_bootstrap_user_data = true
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
        ami_type                   = "AL2_x86_64"
        ami_id                     = "ami-0123456789abcdef0"
        enable_bootstrap_user_data = true
      }
    }
  }
