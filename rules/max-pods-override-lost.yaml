severity: warning
summary: A script sets the pod limit in a variable that EKS overrides.
reason: >-
  On a managed AL2 group with a stock image, EKS calls bootstrap.sh afterwards, with arguments of
  its own.
remedy: >-
  On AL2023, set maxPods in a NodeConfig. On AL2, pin the image and call bootstrap.sh yourself.
exemptions: >-
  A script that edits bootstrap.sh to act after it has parsed its arguments, or that sets the limit
  in the kubelet's own files.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2183
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2551
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "~> 21.0"

    kubernetes_version = "1.32"
    addons             = { vpc-cni = { before_compute = true } }

    eks_managed_node_groups = {
      main = {
        ami_type                = "AL2_x86_64"
        pre_bootstrap_user_data = "export KUBELET_EXTRA_ARGS=--max-pods=110"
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
          content_type = "application/node.eks.aws"
          content      = <<-YAML
            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                config: {maxPods: 110}
          YAML
        }]
      }
    }
  }
