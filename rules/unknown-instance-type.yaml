severity: warning
summary: An instance family has no such size.
reason: >-
  EC2 rejects the type only when the group is created, after the cluster. Karpenter silently skips
  it.
remedy: >-
  Choose a size that the family has.
exemptions: >-
  A family that is newer than eksnglint's data.
references:
  - https://docs.aws.amazon.com/ec2/latest/instancetypes/instance-types.html
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        instance_types = ["r5.medium"]
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        instance_types = ["r5.large"]
      }
    }
  }
