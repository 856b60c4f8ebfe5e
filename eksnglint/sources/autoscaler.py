"""Cluster Autoscaler's version and flags, from a Deployment or a `helm_release`."""

from __future__ import annotations

import re

from eksnglint.model.kubernetes import ClusterAutoscaler
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.text import HOLE
from eksnglint.sources.manifest import Manifest
from eksnglint.values.node import Node
from eksnglint.values.value import InvalidValue, unknown

_SWITCHES = ("skip-nodes-with-system-pods", "skip-nodes-with-local-storage")
_IMAGE = re.compile(r"(?:^|/)cluster-autoscaler(?:-a[mr][dm]64)?(?::([^@]*))?(?:@|$)")
# Chart 9.46.6 is from March 2025, before Kubernetes 1.33 (kubermatic/kubermatic pull 16253).
# Chart 9.50.1 ships 1.33.0 (kubernetes/autoscaler issue 8891).
_LAST_CHART_BEFORE_1_33, _CHART_WITH_1_33 = (9, 46), (9, 50)


def autoscaler_container(deployment: Manifest) -> Node | None:
    containers = deployment.spec.get("template", "spec", "containers").children()
    return next((one for one in containers if _IMAGE.search(one.get("image").text().chars)), None)


def from_deployment(deployment: Manifest) -> ClusterAutoscaler | None:
    if (container := autoscaler_container(deployment)) is None:
        return None
    lists = [container.get("command"), container.get("args")]
    words = " ".join(word.text().chars for one in lists for word in one.children())
    if re.search(r"--cloud-provider[= ](?!aws)\w", words):
        return None
    has_gaps = any(one.partial for one in lists) or HOLE in words.split()

    def switch(name: str) -> bool | None:
        if given := re.findall(rf"--{name}(?:=(\S*))?", words):
            return {"": True, "true": True, "false": False}.get(given[-1].strip("\"'").lower())
        return None if has_gaps else True

    tag = _IMAGE.search(container.get("image").text().chars)
    version = parse_minor_version(tag[1] if tag else None)
    return ClusterAutoscaler(deployment.node.place, version, *map(switch, _SWITCHES))


def from_helm_release(release: Node) -> ClusterAutoscaler | None:
    if not re.search(r"(^|/)cluster-autoscaler$", release.get("chart").text().chars):
        return None
    documents = _value_documents(release)
    overrides = [one for key in ("set", "set_sensitive") for one in release.get(key).children()]

    def value(*path: str) -> Node:
        if release.get("set").partial:
            return Node(unknown(release.get("set").reason), "set", release.place)
        for override in reversed(overrides):
            if override.get("name").unknown or override.get("name").string().value == ".".join(
                path
            ):
                return override.get("name" if override.get("name").unknown else "value")
        given = [node for document in documents if not (node := document.get(*path)).absent]
        return given[-1] if given else Node(None, path[-1], release.place)

    tag, chart = value("image", "tag"), parse_minor_version(release.get("version").string().value)
    version = parse_minor_version(tag.string().value)
    if tag.absent and chart:
        version = (
            (1, 32)
            if chart <= _LAST_CHART_BEFORE_1_33
            else (1, 33)
            if chart >= _CHART_WITH_1_33
            else None
        )
    switches = (value("extraArgs", name).boolean().otherwise(True).value for name in _SWITCHES)
    return ClusterAutoscaler(release.place, version, *switches)


def _value_documents(release: Node) -> list[Node]:
    from eksnglint.values.yaml_reader import read_documents

    values = release.get("values")
    unseen = Node(unknown(values.reason), "values", release.place)
    documents = []
    for text in values.children():
        try:
            found = read_documents(text.text(), text.place.span)
        except InvalidValue:
            found = []
        is_unseen = not found and not text.unset
        documents += [unseen] if is_unseen else [Node(one, "values", text.place) for one in found]
    return [*documents, *([unseen] if values.partial else [])]
