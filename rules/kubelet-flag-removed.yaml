severity: error
summary: A kubelet flag no longer exists at the group's Kubernetes version.
reason: >-
  The kubelet exits on an unknown flag, so nodes stop joining after an upgrade.
remedy: >-
  Delete the flag.
exemptions: >-
  bootstrap.sh's own --container-runtime option; an unknown version.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/358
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
                flags:
                  - --container-runtime=remote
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
                flags:
                  - --container-runtime-endpoint=unix:///run/containerd/containerd.sock
          YAML
        }]
      }
    }
  }
