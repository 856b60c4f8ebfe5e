severity: warning
summary: A class, a pool or a pod selects something that the cluster does not have.
reason: >-
  A node class whose tags match no subnet or no security group never becomes ready, and nor does a
  pool that names no class. A pod whose nodeSelector has a label that no group or pool gives stays
  Pending. Each of these is accepted when it is applied.
remedy: >-
  Make the selector and the tag, name or label agree.
exemptions: >-
  Subnets of a VPC that is declared elsewhere, and its security groups unless one in view nearly
  matches. Unknown tags. A label that the platform or an agent may add. Groups or pools that could
  not be read, or that another folder may declare. A pool with no unused class in its folder.
references:
  - https://karpenter.sh/docs/concepts/nodeclasses/#specsubnetselectorterms
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#nodeselector
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    cluster_name             = "shop"
    node_security_group_tags = { "karpenter.sh/discover" = "shop" }
  }

  resource "kubernetes_manifest" "class" {
    manifest = {
      apiVersion = "karpenter.k8s.aws/v1"
      kind       = "EC2NodeClass"
      metadata   = { name = "default" }
      spec = {
        role                       = "nodes"
        amiSelectorTerms           = [{ alias = "al2023@v20260120" }]
        subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
        securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    cluster_name             = "shop"
    node_security_group_tags = { "karpenter.sh/discovery" = "shop" }
  }

  resource "kubernetes_manifest" "class" {
    manifest = {
      apiVersion = "karpenter.k8s.aws/v1"
      kind       = "EC2NodeClass"
      metadata   = { name = "default" }
      spec = {
        role                       = "nodes"
        amiSelectorTerms           = [{ alias = "al2023@v20260120" }]
        subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
        securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
      }
    }
  }
