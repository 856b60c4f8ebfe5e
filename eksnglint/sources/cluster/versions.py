"""Each control plane in view, with its groups and the components that depend on its version."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import parse_minor_version, parse_release
from eksnglint.model.span import Span
from eksnglint.model.versions import Component, ControlPlane
from eksnglint.sources.cluster import declarations
from eksnglint.sources.cluster.declarations import Declarations
from eksnglint.sources.eks_module.addons import addon_named
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.shared.helm_values import HelmValues, is_published
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor

_KARPENTER_IMAGE = r"karpenter/controller:([^@]+)"


def control_planes(found: Declarations) -> list[ControlPlane]:
    # Two of eksctl's files may give their clusters one name, and so one address.
    declared = {id(plane): (address, plane) for address, plane in found.control_planes.items()}
    for manifest in found.manifests:
        if manifest.kind == "ClusterConfig":
            declared[id(manifest)] = manifest.address, manifest
    members: dict[int, list[NodeGroup]] = {}
    for group in found.inventory.groups:
        members.setdefault(id(found.control_plane(group)), []).append(group)
    planes = [
        _control_plane(address, plane, members.get(key, []))
        for key, (address, plane) in declared.items()
    ]
    apart, installed = tuple(members.get(id(None), ())), tuple(_installed_separately(found))
    if len(planes) == 1:
        planes[0] = planes[0]._replace(components=(*planes[0].components, *installed))
        installed = ()
    if apart or installed:
        place = apart[0].call if apart else installed[0].setting.place
        planes.append(
            ControlPlane("", place, None, apart, installed, _newest_typed_at(apart, found))
        )
    return planes


def _control_plane(
    address: str, plane: declarations.ControlPlane, groups: list[NodeGroup]
) -> ControlPlane:
    if isinstance(plane, ModuleCall):
        place, version = plane.arguments.place, plane.argument("kubernetes_version")
        components = _listed_kube_proxy(plane.argument("addons"))
    elif isinstance(plane, Manifest):
        place, version = plane.node.place, plane.node.get("metadata", "version")
        components = _installed_by_eksctl(plane.node)
    else:
        place, version, components = plane.node.place, plane.node.get("version"), iter(())
    minor = parse_minor_version(version.string().value)
    typed_at = _typed_at(version) if minor else None
    return ControlPlane(address, place, minor, tuple(groups), tuple(components), typed_at)


def _typed_at(version: Cursor) -> Span | None:
    text = version.text()
    spans = [*(site.value for site in version.place.sites[:1]), text.locate(0, len(text.chars))]
    return next((span for span in spans if span and span.text == text.chars), None)


def _newest_typed_at(groups: tuple[NodeGroup, ...], found: Declarations) -> Span | None:
    newest = max(groups, key=lambda group: group.kubernetes_version or (0, 0), default=None)
    if newest is None or not newest.request.version.given:
        return None
    version = found.argument_of(newest, newest.request.version.name)
    return _typed_at(version) if version else None


def _kube_proxy(version: Cursor) -> Iterator[Component]:
    """An add-on with no version of its own is left to EKS."""
    setting = version.string()
    if minor := parse_minor_version(setting.value):
        yield Component("kube-proxy", setting, minor)


def _karpenter(version: Cursor) -> Component:
    setting = version.string()
    return Component("Karpenter", setting, parse_release(setting.value))


def _listed_kube_proxy(addons: Cursor) -> Iterator[Component]:
    if addon := addon_named(addons, "kube-proxy"):
        yield from _kube_proxy(addon.get("addon_version"))


def _installed_by_eksctl(config: Cursor) -> Iterator[Component]:
    for addon in config.get("addons").children():
        if addon.get("name").string().value == "kube-proxy":
            yield from _kube_proxy(addon.get("version"))
    if not config.get("karpenter").unset:
        yield _karpenter(config.get("karpenter", "version"))


def _installed_separately(found: Declarations) -> Iterator[Component]:
    for declared, addon in found.resources("aws_eks_addon"):
        if declared.sure and addon.get("addon_name").string().value == "kube-proxy":
            yield from _kube_proxy(addon.get("addon_version"))
    for declared, release in found.charts("karpenter"):
        karpenter = _karpenter_release(release, release.get("version"))
        yield (
            karpenter
            if declared.sure and is_published(release)
            else karpenter._replace(version=None)
        )
    for declared, call in found.remote_calls("eks-blueprints-addons"):
        yield from _listed_kube_proxy(call.get("eks_addons")) if declared.sure else ()
        is_on, settings = call.get("enable_karpenter").boolean(), call.get("karpenter")
        if is_on.value or is_on.unknown:
            karpenter = _karpenter_release(settings, settings.get("chart_version"))
            yield karpenter if declared.sure and is_on.value else karpenter._replace(version=None)
    for manifest in found.manifests:
        yield from _karpenter_deployment(manifest)
    for autoscaler in found.inventory.autoscalers:
        if picked_by := autoscaler.picked_by:
            version = None if picked_by.unknown else autoscaler.version
            yield Component("Cluster Autoscaler", picked_by, version)


def _karpenter_release(release: Cursor, chart_version: Cursor) -> Component:
    """The chart has the controller's version, unless the values name another image."""
    tag = HelmValues(release).get("controller", "image", "tag")
    return _karpenter(tag if tag.string().given else chart_version)


def _karpenter_deployment(manifest: Manifest) -> Iterator[Component]:
    pod = manifest.spec.get("template", "spec")
    for container in pod.get("containers").children() if manifest.kind == "Deployment" else ():
        image = container.get("image")
        if tag := re.search(_KARPENTER_IMAGE, image.text().chars):
            version = None if manifest.may_be_patched() else parse_release(tag[1])
            yield Component("Karpenter", image.string(), version)
