"""Runs Helm and Kustomize on a staged copy, and traces their output back to source lines."""
