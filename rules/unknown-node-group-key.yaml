severity: error
summary: A key is not read by this module version, by eksctl or by Karpenter.
reason: >-
  Terraform drops an unknown key inside a group without a word, at any depth, even with v21's typed
  objects. It is a note if the key changes nothing (an empty value, a
  description, what happens anyway, or the right key is set too), or if your own code reads it from
  a shared map or from Terragrunt's inputs. A key that no release reads, and that is near none, is a
  warning. If the call can get a release newer than eksnglint's data, the valid keys come from the
  installed module; without one, such a key is a note, and its removal is not advised. A map that
  holds one entry's fields with no name around them is one finding. A volume key that the fix for an
  ignored disk_size moves too is a note. Terragrunt drops an input that the module lacks, so another
  release's name for an argument, such as cluster_version on v21, is reported here.
  eksctl refuses a file with an unknown key, but ignores a key that is only in the wrong case.
  Kubernetes refuses a Karpenter object under strict validation, and otherwise drops the key. For
  these two, a key that is neither a slip of a known one nor known in another place is a note.
remedy: >-
  Use the key that this version reads. The finding names it where one is near. A rename or a move that
  changes network access, IAM, capacity or scheduling needs --unsafe-fixes.
exemptions: >-
  Keys that some version allowed by the constraint reads; null values.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2094
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1795
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        max_capacity = 8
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
        max_size = 8
      }
    }
  }
