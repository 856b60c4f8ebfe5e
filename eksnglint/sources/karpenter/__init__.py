"""Karpenter's node classes, joined to the node pools that use them."""
