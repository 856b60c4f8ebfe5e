"""Cluster Autoscaler's version and flags, from a Deployment or a Helm release."""

from __future__ import annotations

import re

from eksnglint.data import kubernetes
from eksnglint.model.kubernetes import ClusterAutoscaler
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import Setting, State, unresolved
from eksnglint.model.text import HOLE
from eksnglint.sources.shared.helm_values import HelmValues
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor

_SWITCHES = ("skip-nodes-with-system-pods", "skip-nodes-with-local-storage")
_IMAGE = r"(?:^|/)cluster-autoscaler(?:-a[mr][dm]64)?(?::([^@]*))?(?:@|$)"
_CHART = r"(?:^|/)cluster-autoscaler(?:-([\d.]+)\.tgz)?$"


def autoscaler_container(deployment: Manifest) -> Cursor | None:
    containers = deployment.spec.get("template", "spec", "containers").children()
    return next(
        (
            container
            for container in containers
            if re.search(_IMAGE, container.get("image").text().chars)
        ),
        None,
    )


def from_deployment(deployment: Manifest) -> ClusterAutoscaler | None:
    if (container := autoscaler_container(deployment)) is None:
        return None
    lists = [container.get("command"), container.get("args")]
    words = " ".join(word.text().chars for node in lists for word in node.children())
    if re.search(r"--cloud-provider[= ](?!aws)\w", words):
        return None
    has_unknowns = any(node.partial for node in lists) or HOLE in words.split()

    def switch(name: str) -> bool | None:
        if given := re.findall(rf"--{name}(?:=(\S*))?", words):
            return {"": True, "true": True, "false": False}.get(given[-1].strip("\"'").lower())
        return None if has_unknowns else True

    tag = re.search(_IMAGE, container.get("image").text().chars)
    version = parse_minor_version(tag[1] if tag else None)
    picked_by = container.get("image").string()
    if deployment.may_be_patched():  # An overlay's `images` may give it another tag.
        picked_by = unresolved(container.place)
    return ClusterAutoscaler(
        deployment.node.place, version, switch(_SWITCHES[0]), switch(_SWITCHES[1]), picked_by
    )


def from_helm_release(release: Cursor) -> ClusterAutoscaler | None:
    if not (chart := re.search(_CHART, release.get("chart").text().chars)):
        return None
    version = release.get("version").string()
    if chart[1]:
        version = Setting(chart[1], State.GIVEN, release.get("chart").place)
    return _from_values(release, version)


def from_blueprints_addons(call: Cursor) -> ClusterAutoscaler | None:
    """Reads eks-blueprints-addons, which picks the image by cluster version, not by chart."""
    switch = call.get("enable_cluster_autoscaler")
    found = _from_values(call.get("cluster_autoscaler"), None) if switch.boolean().value else None
    return found and found._replace(place=switch.place)


def _from_values(release: Cursor, chart_version: Setting[str] | None) -> ClusterAutoscaler | None:
    values = HelmValues(release)
    if values.get("cloudProvider").string().value not in (None, "aws"):
        return None
    tag = values.get("image", "tag")
    picked_by: Setting[str] | None = tag.string()
    version = parse_minor_version(tag.string().value)
    if tag.absent:
        picked_by = chart_version
        version = (
            kubernetes.autoscaler_in_chart(chart_version.value or "") if chart_version else None
        )
    skips_system_pods, skips_local_storage = (
        values.get("extraArgs", name).boolean().otherwise(True).value for name in _SWITCHES
    )
    return ClusterAutoscaler(
        release.place, version, skips_system_pods, skips_local_storage, picked_by
    )
