severity: warning
summary: The nodes' security groups close a port that the cluster needs.
reason: >-
  Nodes need HTTPS to the registries and the API server, and DNS to each other. The control plane
  calls the kubelet, and the webhooks and API services of add-ons and charts. A Service needs its
  pod port open between nodes. The EKS module's node security group opens only some of these, and a
  group with no launch template does not get that security group at all.
remedy: >-
  Add a rule for the port, in node_security_group_additional_rules if you use the module. Give all
  of a cluster's nodes one security group in common.
exemptions: >-
  A security group or a rule that cannot be resolved, or a rule for an address range. A Service
  whose pods a load balancer reaches directly. Another network plugin.
  eksctl's groups, and releases of the module before v18.
references:
  - https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html
  - https://github.com/terraform-aws-modules/terraform-aws-eks/blob/master/docs/network_connectivity.md
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {}
    }
  }

  resource "helm_release" "istiod" {
    repository = "https://istio-release.storage.googleapis.com/charts"
    chart      = "istiod"
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    node_security_group_additional_rules = {
      istio = {
        type                          = "ingress"
        protocol                      = "tcp"
        from_port                     = 15017
        to_port                       = 15017
        source_cluster_security_group = true
      }
    }

    eks_managed_node_groups = {
      main = {}
    }
  }

  resource "helm_release" "istiod" {
    repository = "https://istio-release.storage.googleapis.com/charts"
    chart      = "istiod"
  }
