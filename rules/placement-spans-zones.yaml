severity: warning
summary: A group in a cluster placement group has subnets in several zones.
reason: >-
  A cluster placement group lies in the zone of its first instance. Auto Scaling still spreads the
  group over all of its subnets, so launches in the other zones fail, and so do updates.
remedy: >-
  Give the group only the subnets of one zone.
exemptions: >-
  The spread and partition strategies. Subnets whose zones are unknown, unless they are the
  cluster's own, which always span two.
references:
  - https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/placement-strategies.html
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3044
bad: |
  module "vpc" {
    source  = "terraform-aws-modules/vpc/aws"
    version = "5.21.0"

    azs                = ["eu-west-1a", "eu-west-1b"]
    private_subnets    = ["10.0.0.0/20", "10.0.16.0/20"]
    enable_nat_gateway = true
  }

  resource "aws_placement_group" "near" {
    strategy = "cluster"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        subnet_ids = module.vpc.private_subnets
        placement  = { group_name = aws_placement_group.near.name }
      }
    }
  }
good: |
  module "vpc" {
    source  = "terraform-aws-modules/vpc/aws"
    version = "5.21.0"

    azs                = ["eu-west-1a", "eu-west-1b"]
    private_subnets    = ["10.0.0.0/20", "10.0.16.0/20"]
    enable_nat_gateway = true
  }

  resource "aws_placement_group" "near" {
    strategy = "cluster"
  }

  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        subnet_ids = [module.vpc.private_subnets[0]]
        placement  = { group_name = aws_placement_group.near.name }
      }
    }
  }
