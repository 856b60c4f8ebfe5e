severity: error
summary: A NodeConfig that must join the cluster by itself lacks the cluster's details.
reason: >-
  With a custom image or on a self-managed group, nothing adds the cluster's name, endpoint,
  certificate and service CIDR, and nodeadm needs all four.
remedy: >-
  Give all four, or let the module add them with enable_bootstrap_user_data.
exemptions: >-
  Partial NodeConfigs that EKS, Karpenter, eksctl or the module completes.
references:
  - https://github.com/awslabs/amazon-eks-ami/issues/1678
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_id = "ami-0123456789abcdef0"
        cloudinit_pre_nodeadm = [{
          content_type = "application/node.eks.aws"
          content      = <<-YAML
            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                config: {maxPods: 110}
          YAML
        }]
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
        cloudinit_pre_nodeadm = [{
          content_type = "application/node.eks.aws"
          content      = <<-YAML
            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                config: {maxPods: 110}
          YAML
        }]
      }
    }
  }
