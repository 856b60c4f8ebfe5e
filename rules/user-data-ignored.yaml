severity: error
summary: A user data input is never rendered, or never read.
reason: >-
  Each of the module's formats prints only some inputs. AL2023 prints none of the script inputs,
  Bottlerocket prints only bootstrap_extra_args, and managed AL2 prints only pre_bootstrap_user_data
  unless bootstrap is on. A default that another group does use is a note. nodeadm reads only the
  first YAML document of a part, and passes over a misspelt or misplaced key, as the kubelet
  does in its configuration. A key that is near no known one is a note. Where a later document
  has kubelet settings, the group's kubelet defaults count as unknown until that is mended.
remedy: >-
  On AL2023 use cloudinit_pre_nodeadm, and on Bottlerocket TOML in bootstrap_extra_args. On AL2,
  kubelet arguments need ami_id with enable_bootstrap_user_data.
exemptions: >-
  Groups with user_data_template_path; text that is empty or only comments. A field of the kubelet
  that is near no known one.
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
