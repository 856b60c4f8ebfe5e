severity: warning
summary: Pods are evicted for disk pressure before image clean-up starts.
reason: >-
  Eviction begins when free space falls below nodefs.available or imagefs.available. If clean-up
  starts at or after that point, a burst of pulls evicts pods while unused images stay.
remedy: >-
  Start clean-up about 10 points before eviction.
exemptions: >-
  Stock settings; a high threshold of 100, which turns clean-up off on purpose; an absolute
  threshold on a disk of unknown size.
references:
  - https://github.com/bottlerocket-os/bottlerocket/issues/2065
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
                  imageGCHighThresholdPercent: 92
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
                  imageGCHighThresholdPercent: 80
                  imageGCLowThresholdPercent: 70
          YAML
        }]
      }
    }
  }
