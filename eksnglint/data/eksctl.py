"""The keys that eksctl accepts in a node group."""

from typing import Any

from eksnglint.data.tables import load


def group_keys(managed: bool) -> dict[str, Any]:
    """The key tree of one entry of `managedNodeGroups` or `nodeGroups`.

    A dict is an object with those keys, a one-element list is an array of that shape, and None
    is a plain or free-form value.
    """
    keys: dict[str, Any] = load("eksctl")["ManagedNodeGroup" if managed else "NodeGroup"]
    return keys
