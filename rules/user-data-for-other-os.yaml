severity: warning
summary: A user data script relies on something that AL2023 does not have.
reason: >-
  AL2023 has no amazon-linux-extras and no kubelet-config.json, and never runs its bootstrap.sh. A
  command that uses or edits them fails or changes nothing. Calling bootstrap.sh is reported as
  user-data-wrong-format.


  AMIs with containerd 2 ignore containerd 1 configuration that a script appends to config.toml.
  From Kubernetes 1.35, the kubelet rejects to start on cgroup v1. A script that empties
  /var/lib/containerd, or mounts a new file system over it, loses the pause image, which cannot be
  pulled from a registry.
remedy: >-
  Install packages with dnf, and give kubelet and containerd settings in a NodeConfig. Stay on
  cgroup v2. Copy /var/lib/containerd before you mount over it.
exemptions: >-
  A script that first tests for the file, command or operating system, or falls back to dnf; a
  mention in a comment or message; custom AMIs; containerd settings in a NodeConfig, which nodeadm
  migrates; an AMI release pinned from before the change; a configuration that sets failCgroupV1; a
  script that copies /var/lib/containerd first, or sets another sandbox image.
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
