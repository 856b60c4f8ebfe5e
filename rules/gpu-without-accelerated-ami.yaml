severity: warning
summary: GPU instances run an image with no NVIDIA driver.
reason: >-
  You pay for the GPU, but the node never advertises it to the scheduler, so no pod can use it.
remedy: >-
  Use an NVIDIA AMI type.
exemptions: >-
  Custom images; the GPU operator; eksctl and Karpenter, which pick the image.
references:
  - https://github.com/eksctl-io/eksctl/issues/4559
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        instance_types = ["g5.xlarge"]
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
        ami_type       = "AL2023_x86_64_NVIDIA"
        instance_types = ["g5.xlarge"]
      }
    }
  }
