severity: warning
summary: Nodes are in subnets that give them no way out.
reason: >-
  Nodes need ECR, S3 and the EC2 API to join. They get there through a NAT gateway in a public
  subnet, through an internet gateway if they have a public address, or through VPC endpoints. The
  VPC module makes no NAT gateway unless it is asked to, never routes its intra subnets to one, and
  from v4 gives no public addresses by default. Auto Mode's built-in pools use the cluster's own
  subnets, which are control_plane_subnet_ids if that is set.
remedy: >-
  Use private subnets with a route to a NAT gateway, or add the VPC endpoints.
exemptions: >-
  Subnets, routes or endpoints that cannot be resolved. Any transit gateway, peering, NAT instance
  or proxy in the configuration. A route or an endpoint in a root beside it.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/blob/master/docs/faq.md#why-are-nodes-not-being-registered
bad: |
  module "vpc" {
    source  = "terraform-aws-modules/vpc/aws"
    version = "5.21.0"

    cidr = "10.0.0.0/16"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    subnet_ids = module.vpc.private_subnets

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large"]
      }
    }
  }
good: |
  module "vpc" {
    source  = "terraform-aws-modules/vpc/aws"
    version = "5.21.0"

    enable_nat_gateway = true
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    subnet_ids = module.vpc.private_subnets

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large"]
      }
    }
  }
