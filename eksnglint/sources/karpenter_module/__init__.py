"""The Karpenter submodule of terraform-aws-modules/eks."""
