"""Reads user data in each system's format into one set of kubelet and storage settings."""
