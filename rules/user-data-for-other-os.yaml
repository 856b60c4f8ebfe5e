severity: warning
summary: A script relies on what its AL2023 image does not have.
reason: >-
  AL2023 has no amazon-linux-extras and no kubelet-config.json, and nothing runs its bootstrap.sh. A
  step that uses or edits them fails or changes nothing. A call of bootstrap.sh is reported as
  user-data-wrong-format. Images with containerd 2 ignore a containerd 1 table that a script appends
  to config.toml. From Kubernetes 1.35 the kubelet refuses to start on cgroup v1. A script that
  empties /var/lib/containerd, or mounts a new file system over it, loses the pause image, which is
  in no registry.
remedy: >-
  Install packages with dnf, and give kubelet and containerd settings in a NodeConfig. Stay on
  cgroup v2. Copy /var/lib/containerd before you mount over it.
exemptions: >-
  The script tests for the file, the command or the system first, or uses dnf as the other choice; a
  comment or message that only names one; a custom image, which may have them. containerd settings
  in a NodeConfig, which nodeadm migrates; a release that is pinned from before the change;
  failCgroupV1; a folder that is copied first, or another sandbox image.
references:
  - https://github.com/awslabs/amazon-eks-ami/blob/main/nodeadm/internal/containerd/config.go
  - https://docs.aws.amazon.com/eks/latest/userguide/kubernetes-versions-standard.html
  - https://docs.amazonaws.cn/en_us/linux/al2/ug/prepare-for-al2023.html
  - https://docs.aws.amazon.com/eks/latest/userguide/al2023.html
bad: |
  module "eks" {
    source  = "terraform-aws-modules/eks/aws"
    version = "20.37.2"

    eks_managed_node_groups = {
      main = {
        ami_type = "AL2023_x86_64_STANDARD"

        cloudinit_pre_nodeadm = [{
          content_type = "text/x-shellscript"
          content      = <<-EOT
            #!/bin/bash
            amazon-linux-extras install -y epel
          EOT
        }]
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

        cloudinit_pre_nodeadm = [{
          content_type = "text/x-shellscript"
          content      = <<-EOT
            #!/bin/bash
            dnf install -y htop
          EOT
        }]
      }
    }
  }
