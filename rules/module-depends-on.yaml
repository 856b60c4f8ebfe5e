severity: warning
summary: depends_on on the module makes an apply replace its IAM policy attachments.
reason: >-
  While a dependency has a pending change, depends_on defers every data source in the module until
  apply. The module builds its policy ARNs from a data source, so Terraform replaces the policy
  attachments, and running nodes briefly lose their permissions. depends_on on a module that wraps
  the EKS module has the same effect.
remedy: >-
  Remove depends_on, and pass the module an attribute of the resource that it must wait for.
exemptions: >-
  A call that creates no IAM role; a v21 submodule that is given its partition.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3202
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    depends_on = [aws_nat_gateway.main]

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large"]
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        instance_types = ["m6i.large"]
      }
    }
  }
