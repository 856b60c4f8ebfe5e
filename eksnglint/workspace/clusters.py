"""Which YAML files belong to one cluster."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from eksnglint.workspace import markers
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.lookalikes import mentions
from eksnglint.workspace.store import is_within

_APP_FOLDER = r"[\w-]*autoscaler|kube-system"

_DECLARES_A_CLUSTER = (
    r'terraform-aws-modules/eks/aws"|terraform-aws-eks(?:\.git)?["?]|resource +"?aws_eks_cluster\b'
)

Roles = Mapping[str, frozenset[str]]  # What each file may hold; see `markers.yaml_roles`.


def _above_its_own_folder(folder: str, autoscalers: set[str], top: str) -> str:
    """Returns the cluster's folder, which is above the autoscaler's if each app has its own."""
    while folder != top and re.fullmatch(_APP_FOLDER, os.path.basename(folder)):
        parent = os.path.dirname(folder)
        if sum(is_within(other, parent) for other in autoscalers) > 1:
            break
        folder = parent
    return folder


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
    scaled = {
        _above_its_own_folder(folder, holding["autoscaler"], top)
        for folder in holding["autoscaler"]
    }
    whole = holding["cluster"] | scaled | (holding["class"] & holding["pool"])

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


def held_by(job: Job, roles: Roles, index: Index) -> frozenset[str]:
    """Returns which of "cluster", "class" and "pool" the job's own files may declare."""
    own = (roles[path] for path in job.yaml_files if path not in job.rendered_files)
    held = set().union(*own) & {"cluster", "class", "pool"}
    forks = index.resolver.settings.forks
    for text in (
        index.folder(module).text for module in index.reachable(job.folder) if job.is_root
    ):
        held |= markers.node_kinds_in(text)
        held |= (
            {"class"} if "helm_release" in text and mentions(markers.HELM_RELEASE, text) else set()
        )
        if ("eks" in text and mentions(_DECLARES_A_CLUSTER, text)) or any(
            fork in text for fork in forks
        ):
            held.add("cluster")
    # A unit's module is known only once it is evaluated.
    return frozenset(held | ({"cluster", "class"} if job.is_terragrunt else set()))
