"""Finds each control plane, with its groups and the components that depend on its version."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.cluster.software import BLUEPRINTS_ADDONS, calls, charts
from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import parse_minor_version, parse_release
from eksnglint.model.span import Span
from eksnglint.model.versions import Component, ControlPlane
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER, ResourceTable
from eksnglint.sources.eks_module.addons import addon_named
from eksnglint.sources.shared.helm_values import HelmValues, is_published
from eksnglint.sources.shared.manifest import Manifest, manifests_of
from eksnglint.values.cursor import Cursor

_KARPENTER_IMAGE = r"karpenter/controller:([^@]+)"


def control_planes(inventory: Inventory) -> list[ControlPlane]:
    if inventory.assumed_planes is not None:
        return inventory.assumed_planes
    return inventory.once("control planes", lambda: _control_planes(inventory))


def karpenter_version(inventory: Inventory) -> tuple[int, ...] | None:
    components = (part for plane in control_planes(inventory) for part in plane.components)
    releases = (part for part in components if part.name == "Karpenter")
    versions = (release.version or parse_release(release.setting.value) for release in releases)
    return next(filter(None, versions), None)


def _control_planes(inventory: Inventory) -> list[ControlPlane]:
    table = inventory.resources
    members: dict[Resource | None, list[NodeGroup]] = {}
    for group in inventory.groups:
        members.setdefault(inventory.cluster_of(group), []).append(group)
    planes = [
        _control_plane(cluster, members.get(cluster, []), table)
        for cluster in table.of_type(CLUSTER)
    ]
    apart, installed = tuple(members.get(None, ())), tuple(_installed_separately(inventory))
    if len(planes) == 1:
        planes[0] = planes[0]._replace(components=(*planes[0].components, *installed))
        installed = ()
    if apart or installed:
        place = apart[0].call if apart else installed[0].setting.place
        typed_at = _newest_typed_at(apart, inventory)
        planes.append(ControlPlane("", place, None, apart, installed, typed_at))
    return planes


def _control_plane(
    cluster: Resource, groups: list[NodeGroup], table: ResourceTable
) -> ControlPlane:
    declaration, version = cluster.declaration, cluster.node.get("version")
    components = list(_kube_proxy_addons(table, cluster))
    for config in manifests_of(table, "ClusterConfig"):
        if config.node.place is declaration.place and not config.node.get("karpenter").unset:
            components.append(_karpenter(config.node.get("karpenter", "version")))
    minor = parse_minor_version(version.string().value)
    typed_at = _typed_at(version) if minor else None
    return ControlPlane(
        declaration.address, declaration.place, minor, tuple(groups), tuple(components), typed_at
    )


def _typed_at(version: Cursor) -> Span | None:
    text = version.text()
    spans = [*(site.value for site in version.place.sites[:1]), text.locate(0, len(text.chars))]
    return next((span for span in spans if span and span.text == text.chars), None)


def _newest_typed_at(groups: tuple[NodeGroup, ...], inventory: Inventory) -> Span | None:
    newest = max(groups, key=lambda group: group.kubernetes_version or (0, 0), default=None)
    if newest is None or not newest.request.version.given:
        return None
    resource = inventory.resource_of(newest)
    return _typed_at(resource.node.get("version")) if resource else None


def _kube_proxy(version: Cursor) -> Iterator[Component]:
    """Yields kube-proxy if its version is set. Otherwise EKS chooses the version."""
    setting = version.string()
    if minor := parse_minor_version(setting.value):
        yield Component("kube-proxy", setting, minor)


def _karpenter(version: Cursor) -> Component:
    setting = version.string()
    return Component("Karpenter", setting, parse_release(setting.value))


def _listed_kube_proxy(addons: Cursor) -> Iterator[Component]:
    if addon := addon_named(addons, "kube-proxy"):
        yield from _kube_proxy(addon.get("addon_version"))


def _kube_proxy_addons(table: ResourceTable, cluster: Resource | None) -> Iterator[Component]:
    """Yields the kube-proxy add-ons declared as part of `cluster` or, if it is None, separately."""
    for addon in table.of_type("aws_eks_addon"):
        is_meant = addon.sure and addon.declaration.cluster is cluster
        if is_meant and addon.node.get("addon_name").string().value == "kube-proxy":
            yield from _kube_proxy(addon.node.get("addon_version"))


def _installed_separately(inventory: Inventory) -> Iterator[Component]:
    table = inventory.resources
    yield from _kube_proxy_addons(table, None)
    for declared in charts(table, "karpenter"):
        release = declared.node
        karpenter = _karpenter_release(release, release.get("version"))
        yield (
            karpenter
            if declared.sure and is_published(release)
            else karpenter._replace(version=None)
        )
    for declared in calls(table, BLUEPRINTS_ADDONS):
        call = declared.node
        yield from _listed_kube_proxy(call.get("eks_addons")) if declared.sure else ()
        is_on, settings = call.get("enable_karpenter").boolean(), call.get("karpenter")
        if is_on.value or is_on.unknown:
            karpenter = _karpenter_release(settings, settings.get("chart_version"))
            yield karpenter if declared.sure and is_on.value else karpenter._replace(version=None)
    for manifest in manifests_of(table, "Deployment"):
        yield from _karpenter_deployment(manifest)
    for autoscaler in inventory.autoscalers:
        if picked_by := autoscaler.picked_by:
            version = None if picked_by.unknown else autoscaler.version
            yield Component("Cluster Autoscaler", picked_by, version)


def _karpenter_release(release: Cursor, chart_version: Cursor) -> Component:
    """Returns Karpenter at the chart's version, unless the values name another image tag."""
    tag = HelmValues(release).get("controller", "image", "tag")
    return _karpenter(tag if tag.string().given else chart_version)


def _karpenter_deployment(manifest: Manifest) -> Iterator[Component]:
    pod = manifest.spec.get("template", "spec")
    for container in pod.get("containers").children():
        image = container.get("image")
        if tag := re.search(_KARPENTER_IMAGE, image.text().chars):
            version = None if manifest.may_be_patched() else parse_release(tag[1])
            yield Component("Karpenter", image.string(), version)
