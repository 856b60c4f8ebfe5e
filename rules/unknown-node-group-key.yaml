severity: error
summary: A key is not read by this module version, by eksctl or by Karpenter.
reason: >-
  Terraform silently ignores an unknown key inside a node group, at any depth, even with v21's typed
  objects. Terragrunt ignores an input that the module does not have, such as cluster_version on
  v21. eksctl rejects a file with an unknown key, but ignores a key that only has the wrong case.
  kubectl rejects a Karpenter object with an unknown key, and tools without strict validation drop
  the key.


  The finding is a warning if no module release reads the key and it resembles no known key.


  It is a note if the key changes nothing: it is empty, is a description, asks for the default, or
  the right key is also set. It is also a note if your own code reads the key from a shared map or
  from Terragrunt's inputs, or if the fix for an ignored disk_size moves it too. For eksctl and
  Karpenter, it is a note if the key is neither a typo of a known key nor valid in another place.


  If the version constraint allows a release newer than eksnglint's data, the valid keys are read
  from the installed module. If none is installed, the finding is a note and does not advise
  removing the key.


  A map that holds the fields of a single entry, where named entries are expected, is reported as
  one finding.
remedy: >-
  Use the key that this version reads. The finding suggests it if a similar key exists. A fix that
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
