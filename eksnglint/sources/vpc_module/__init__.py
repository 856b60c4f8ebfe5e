"""The parts of terraform-aws-modules/vpc that decide the nodes' egress."""
