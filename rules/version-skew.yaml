severity: warning
summary: A kubelet or kube-proxy is newer than the control plane, or too far behind it.
reason: >-
  Kubernetes supports a kubelet and kube-proxy up to three minor versions older than the control
  plane, or two if they are older than 1.25. One that is newer is an error. A group's version is its
  own if it has one, or the one in the name of its stock image. kube-proxy's is that of its add-on.
remedy: >-
  Upgrade the group or the add-on before the control plane moves further, and upgrade the control
  plane before either of them.
exemptions: >-
  A group within the allowed skew, as in the middle of an upgrade. A custom image whose name gives no
  version. A control plane that is declared in another root, unless --kubernetes gives its version.
references:
  - https://kubernetes.io/releases/version-skew-policy/
  - https://docs.aws.amazon.com/eks/latest/userguide/update-cluster.html
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.34"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = { kubernetes_version = "1.30" }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.34"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = { kubernetes_version = "1.33" }
    }
  }
