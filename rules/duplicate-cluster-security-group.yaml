severity: warning
summary: Nodes get two security groups that carry the cluster's tag.
reason: >-
  The AWS Load Balancer Controller expects exactly one such security group, and registers no targets
  otherwise. The module copies its tags to both the cluster's primary security group and the node
  security group, so an EC2NodeClass that selects by one of those tags attaches both.
remedy: >-
  Attach the cluster's primary security group or the module's node security group, not both. Put
  Karpenter's discovery tag in node_security_group_tags, not in tags.
exemptions: >-
  A node security group whose cluster tag is overridden.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2468
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3122
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        attach_cluster_primary_security_group = true
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version         = "1.32"
    addons                     = { vpc-cni = { before_compute = true } }
    create_node_security_group = false

    eks_managed_node_groups = {
      main = {
        attach_cluster_primary_security_group = true
      }
    }
  }
