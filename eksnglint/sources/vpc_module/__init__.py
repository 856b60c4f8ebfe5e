"""terraform-aws-modules/vpc, as far as the nodes' way out depends on it."""
