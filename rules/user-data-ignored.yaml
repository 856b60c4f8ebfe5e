severity: error
summary: A user data input is never rendered, or never read.
reason: >-
  Each of the module's user data templates uses only some inputs. AL2023 uses none of the script
  inputs. Bottlerocket uses only bootstrap_extra_args. A managed AL2 group uses only
  pre_bootstrap_user_data, unless enable_bootstrap_user_data is true. A group default that another
  group does use is only a note.


  nodeadm reads only the first YAML document of a MIME part. Both nodeadm and the kubelet ignore a
  misspelt or misplaced key. A key that resembles no known key is a note. If an ignored document has
  kubelet settings, eksnglint treats the group's kubelet defaults as unknown until you correct it.
remedy: >-
  On AL2023 use cloudinit_pre_nodeadm, and on Bottlerocket TOML in bootstrap_extra_args. On AL2,
  kubelet arguments need ami_id with enable_bootstrap_user_data.
exemptions: >-
  Groups with user_data_template_path; text that is empty or only comments; a kubelet field that
  resembles no known field.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3076
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2409
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        pre_bootstrap_user_data = "sysctl -w vm.max_map_count=524288"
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
        cloudinit_pre_nodeadm = [{
          content_type = "text/x-shellscript"
          content      = "#!/bin/bash\nsysctl -w vm.max_map_count=524288\n"
        }]
      }
    }
  }
