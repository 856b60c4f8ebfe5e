severity: error
summary: A control plane option is passed to the kubelet.
reason: >-
  Options such as --pod-eviction-timeout belong to the controller manager, which EKS runs. As a
  kubelet flag, such an option stops the kubelet from starting. As a kubelet configuration field, it
  is ignored.
remedy: >-
  Delete the option. The finding names the alternative on EKS, if there is one: a toleration, an
  HPA's behavior or a cluster setting.
exemptions: >-
  Real kubelet options, such as --node-status-update-frequency.
references:
  - https://github.com/aws/containers-roadmap/issues/159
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
                  - --pod-eviction-timeout=30s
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
                  - --node-status-update-frequency=5s
          YAML
        }]
      }
    }
  }
