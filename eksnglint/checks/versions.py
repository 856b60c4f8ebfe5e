"""Whether kubelets, kube-proxy and the autoscalers suit the control plane's version."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.checks.registry import Fault, Faults, inventory_rule
from eksnglint.cluster.versions import control_planes
from eksnglint.data import kubernetes
from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import Minor, dotted, parse_release
from eksnglint.model.setting import Place
from eksnglint.model.span import Notice
from eksnglint.model.versions import Component
from eksnglint.resources.inventory import Inventory


def versions_beyond_the_data(inventory: Inventory) -> Iterator[Notice]:
    for plane in control_planes(inventory):
        if plane.version and plane.version > kubernetes.newest():
            message = (
                f"Kubernetes {dotted(plane.version)} is newer than {dotted(kubernetes.newest())}, "
                "the newest version that eksnglint knows, so its images, kubelet flags and "
                "supported Karpenter releases are not checked"
            )
            yield Notice.at(plane.place.in_own_code().span, message)


def _skew(what: str, place: Place, version: Minor, control_plane: Minor) -> Faults:
    runs = f"{what} runs {dotted(version)}, and the control plane {dotted(control_plane)}"
    allowed = kubernetes.allowed_lag(version)
    if version > control_plane:
        why = "Kubernetes allows nothing on a node to be newer than the control plane."
        remedy = f"use {dotted(control_plane)}, or upgrade the control plane first"
        yield Fault(place, runs, why, remedy, severity="error")
    elif control_plane[1] - version[1] > allowed:
        why = f"Kubernetes allows it to be at most {allowed} minor versions behind."
        yield Fault(place, runs, why, f"upgrade it to {dotted(control_plane)}")


def _kubelet_place(group: NodeGroup) -> Place:
    choices = (group.image.built_for, group.request.version)
    return next((setting.place for setting in choices if setting.given), group.place.at_key())


@inventory_rule("version-skew")
def version_skew(inventory: Inventory) -> Faults:
    for plane in control_planes(inventory):
        if plane.version is None:
            continue
        for group in plane.groups:
            # A custom image has whichever kubelet it was built with.
            is_known = group.image.custom is False or group.image.built_for.given
            if is_known and (kubelet := group.kubelet_version):
                for fault in _skew("the kubelet", _kubelet_place(group), kubelet, plane.version):
                    yield fault._replace(subject=group)
        for name, setting, version in plane.components:
            if name == "kube-proxy" and version:
                for fault in _skew(name, setting.place, (version[0], version[1]), plane.version):
                    yield fault._replace(subject=plane.address)


def _mismatch(component: Component, control_plane: Minor) -> Faults:
    name, setting, version = component
    if version is None:
        return
    cluster = dotted(control_plane)
    oldest = parse_release(kubernetes.oldest_karpenter(control_plane))
    if name == "Karpenter" and oldest and version < oldest:
        yield Fault(
            setting.place,
            f"Kubernetes {cluster} needs Karpenter {dotted(oldest)} or later, "
            f"and this is {dotted(version)}",
            "Karpenter's compatibility matrix does not list this combination.",
            f"upgrade Karpenter and its CRDs to {dotted(oldest)} or later",
        )
    elif name == "Cluster Autoscaler" and version != control_plane:
        is_chart = setting.name in ("version", "chart")
        yield Fault(
            setting.place,
            f"{'this chart installs' if is_chart else 'this is'} Cluster Autoscaler "
            f"{dotted(version)}, and the cluster runs Kubernetes {cluster}",
            "It simulates the scheduler of its own minor version, and is tested with no other.",
            f"{'set image.tag to' if is_chart else 'use'} a v{cluster} release",
        )


@inventory_rule("component-version-mismatch")
def component_version_mismatch(inventory: Inventory) -> Faults:
    for plane in control_planes(inventory):
        for component in plane.components:
            for fault in _mismatch(component, plane.version) if plane.version else ():
                yield fault._replace(subject=plane.address)
