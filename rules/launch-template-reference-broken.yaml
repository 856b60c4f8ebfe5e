severity: error
summary: The group's launch template is never attached, or does not exist.
reason: >-
  From v19, the module uses launch_template_id only with create_launch_template = false. That flag
  without an ID leaves the group with an empty reference. In v18, the flag alone attaches a launch
  template named after the group, which nothing creates.
remedy: >-
  Set create_launch_template = false and the template's id together, or neither.
exemptions: >-
  v17; v18 with an empty or explicit name.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3301
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        launch_template_id = "lt-0123456789abcdef0"
      }
    }
  }
good: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        create_launch_template = false
        launch_template_id     = "lt-0123456789abcdef0"
      }
    }
  }
