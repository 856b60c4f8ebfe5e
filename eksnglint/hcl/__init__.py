"""HCL text to a small syntax tree with spans. It knows nothing of Terraform or EKS."""
