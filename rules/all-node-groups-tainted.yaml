severity: warning
summary: Every group of a module call has a taint that CoreDNS does not tolerate.
reason: >-
  CoreDNS stays Pending, so the cluster has no DNS and its add-on times out.
remedy: >-
  Leave one group untainted, or give CoreDNS tolerations.
exemptions: >-
  CriticalAddonsOnly, and node-role.kubernetes.io/control-plane with NoSchedule; Cilium's start-up
  taints; a taint key that the coredns add-on tolerates; Fargate, Karpenter, Auto Mode or other
  groups in the same files.
references:
  - https://github.com/aws/containers-roadmap/issues/1389
  - https://github.com/aws/containers-roadmap/issues/1930
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { coredns = {}, vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        taints = { apps = { key = "apps", effect = "NO_SCHEDULE" } }
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { coredns = {}, vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        taints = { addons = { key = "CriticalAddonsOnly", effect = "NO_SCHEDULE" } }
      }
    }
  }
