"""Which YAML files belong to one cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping

from eksnglint.workspace.files import is_within
from eksnglint.workspace.tree import Listing

Roles = Mapping[str, frozenset[str]]  # What each file may hold; see `markers.yaml_roles`.


def anchors(roles: Roles, top: str) -> set[str]:
    """Folders whose YAML says which cluster it is for."""
    holding: dict[str, set[str]] = {
        "cluster": set(),
        "autoscaler": set(),
        "class": set(),
        "pool": set(),
    }
    for path, found in roles.items():
        for role in found & holding.keys():
            holding[role].add(os.path.dirname(path))
    whole = holding["cluster"] | holding["autoscaler"] | (holding["class"] & holding["pool"])

    def near(role: str) -> set[str]:
        lone = holding[role] - whole
        return lone | set(map(os.path.dirname, lone))

    # Classes and pools kept in neighbouring folders belong together.
    return whole | {folder for folder in near("class") & near("pool") if is_within(folder, top)}


def by_owner(roles: Roles, anchored: set[str], listing: Listing) -> dict[str, list[str]]:
    """Each file under the nearest anchor at or above it, or else under its own folder."""
    owned: dict[str, list[str]] = {}
    for path in roles:
        owned.setdefault(listing.nearest(path, anchored) or os.path.dirname(path), []).append(path)
    return owned
