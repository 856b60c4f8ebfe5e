"""User data, in each system's format, to one set of kubelet and storage settings."""
