severity: error
summary: ami_type is not a valid EKS AMI type.
reason: >-
  The AWS provider accepts only exact names. When ami_id is set, the module does not pass ami_type
  to EKS, but uses it to choose the user data format. With an invalid name, v20.9 to v20.37 fall
  back to the AL2 script, and v21 fails. The finding is a warning if the name resembles no known
  type, or if the AL2 fallback happens to be right.
remedy: >-
  Spell the type as the EKS API does.
exemptions: >-
  CUSTOM; a name that follows AWS's pattern and may be newer than eksnglint's data.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3405
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        ami_type = "AL2023_X86_64_STANDARD"
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        ami_type = "AL2023_x86_64_STANDARD"
      }
    }
  }
