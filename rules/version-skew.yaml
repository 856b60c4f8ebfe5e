severity: warning
summary: A kubelet or kube-proxy is newer than the control plane, or too far behind it.
reason: >-
  Kubernetes supports a kubelet and kube-proxy up to three minor versions older than the control
  plane, or two if they are older than 1.25. A version newer than the control plane is an error.
  eksnglint takes the kubelet's version from the group, or from the name of its EKS-optimized AMI,
  and kube-proxy's from its add-on.
remedy: >-
  Upgrade a group or add-on that lags before you upgrade the control plane again. Never upgrade
  either past the control plane.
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
