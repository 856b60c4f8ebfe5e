severity: warning
summary: Pods are evicted for disk pressure before image garbage collection starts.
reason: >-
  Eviction begins when free space falls below nodefs.available or imagefs.available. If image
  garbage collection starts at or after that point, a burst of image pulls evicts pods while unused
  images stay on the disk.
remedy: >-
  Start garbage collection about 10 percentage points before eviction.
exemptions: >-
  Default settings; a high threshold of 100, which deliberately turns garbage collection off; an
  absolute eviction threshold on a disk of unknown size.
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
