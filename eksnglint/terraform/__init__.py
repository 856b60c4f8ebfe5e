"""Lazy evaluation of Terraform and Terragrunt configuration. It knows nothing of EKS."""
