severity: error
summary: The nodes' role is one with which they cannot launch or join.
reason: >-
  A node's role must trust EC2, and its access entry must be of a type for such nodes. A node class
  takes the role's name, not its ARN. From v20 the Karpenter submodule's iam_role_name is the
  controller's role. Three cases are warnings, as the rest may be declared elsewhere: a name that is
  only the prefix of a role's, a role that the submodule's controller may not pass, and a role with
  no access entry in a cluster that ignores aws-auth.
remedy: >-
  Name the nodes' role, such as the submodule's node_iam_role_name. Give it an access entry of type
  EC2_LINUX or EC2_WINDOWS, or EC2 for Auto Mode.
exemptions: >-
  A role or a trust policy that is not in view. A role that aws-auth may map.
references:
  - https://docs.aws.amazon.com/eks/latest/userguide/create-node-role.html
  - https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAccessEntry.html
  - https://karpenter.sh/docs/concepts/nodeclasses/#specrole
bad: |
  module "karpenter" {
    source  = "terraform-aws-modules/eks/aws//modules/karpenter"
    version = "20.37.2"
  }

  resource "kubernetes_manifest" "class" {
    manifest = {
      apiVersion = "karpenter.k8s.aws/v1"
      kind       = "EC2NodeClass"
      metadata   = { name = "default" }
      spec = {
        role                       = module.karpenter.iam_role_name
        amiSelectorTerms           = [{ alias = "al2023@v20260120" }]
        subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
        securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
      }
    }
  }
good: |
  module "karpenter" {
    source  = "terraform-aws-modules/eks/aws//modules/karpenter"
    version = "20.37.2"
  }

  resource "kubernetes_manifest" "class" {
    manifest = {
      apiVersion = "karpenter.k8s.aws/v1"
      kind       = "EC2NodeClass"
      metadata   = { name = "default" }
      spec = {
        role                       = module.karpenter.node_iam_role_name
        amiSelectorTerms           = [{ alias = "al2023@v20260120" }]
        subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
        securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "shop" } }]
      }
    }
  }
