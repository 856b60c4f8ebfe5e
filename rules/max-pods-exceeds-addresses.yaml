severity: warning
summary: A node accepts more pods than it has IP addresses for.
reason: >-
  Without prefix delegation, the VPC CNI gives each pod an IP address from one of the instance's
  network interfaces. Further pods are still scheduled, and stay in ContainerCreating. Only Nitro
  instances support prefix delegation.


  With custom networking, pods cannot use the first interface. Each EFA-only interface on the first
  network card also leaves one fewer for pods. Karpenter counts the first interface unless
  reservedENIs is set, so with custom networking even its default limit is too high.
remedy: >-
  Turn on prefix delegation in vpc-cni, or leave max pods unset. With custom networking, set
  settings.reservedENIs to 1 in Karpenter's chart.
exemptions: >-
  IPv6; another CNI; a vpc-cni that is not declared here; podsPerCore.
references:
  - https://karpenter.sh/docs/troubleshooting/
  - https://github.com/aws/amazon-vpc-cni-k8s/blob/master/misc/eni-max-pods.txt
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    cluster_addons = { vpc-cni = {} }

    eks_managed_node_groups = {
      main = {
        ami_type       = "BOTTLEROCKET_x86_64"
        instance_types = ["t3.medium"]

        bootstrap_extra_args = <<-EOT
          [settings.kubernetes]
          max-pods = 110
        EOT
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    cluster_addons = { vpc-cni = {
      configuration_values = jsonencode({ env = { ENABLE_PREFIX_DELEGATION = "true" } })
    } }

    eks_managed_node_groups = {
      main = {
        ami_type       = "BOTTLEROCKET_x86_64"
        instance_types = ["t3.medium"]

        bootstrap_extra_args = <<-EOT
          [settings.kubernetes]
          max-pods = 110
        EOT
      }
    }
  }
