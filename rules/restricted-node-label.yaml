severity: error
summary: A node gives itself a label in a reserved Kubernetes domain.
reason: >-
  Under kubernetes.io and k8s.io, the kubelet may set only a short list of labels. It exits at
  startup on any other, such as one under node-role.kubernetes.io.
remedy: >-
  Use node.kubernetes.io/role, or a domain of your own.
exemptions: >-
  node.kubernetes.io and kubelet.kubernetes.io; taints; NodePool labels.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3346
  - https://github.com/aws/containers-roadmap/issues/2465
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        labels = { "node-role.kubernetes.io/ingress" = "yes" }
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
        labels = { "node.kubernetes.io/role" = "ingress" }
      }
    }
  }
