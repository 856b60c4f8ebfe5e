severity: error
summary: A soft eviction signal has no grace period.
reason: >-
  The kubelet rejects to start, and Karpenter's API rejects the EC2NodeClass.
remedy: >-
  Give each soft signal a grace period.
exemptions: >-
  A grace period from another part of the user data; a threshold of 0% or 100%, which turns the
  signal off.
references:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        cloudinit_pre_nodeadm = [{
          content_type = "application/node.eks.aws"
          content      = <<-YAML
            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                config:
                  evictionSoft: {memory.available: 500Mi}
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
        cloudinit_pre_nodeadm = [{
          content_type = "application/node.eks.aws"
          content      = <<-YAML
            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                config:
                  evictionSoft: {memory.available: 500Mi}
                  evictionSoftGracePeriod: {memory.available: 1m30s}
          YAML
        }]
      }
    }
  }
