"""terraform-aws-modules/eks, v17 to v21, and its two node-group submodules."""
