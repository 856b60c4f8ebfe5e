"""Finds the pod ports that the declared add-ons, charts and Services need open."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.cluster import services
from eksnglint.cluster.addons import configuration_of
from eksnglint.cluster.firewall import Port
from eksnglint.cluster.software import BLUEPRINTS_ADDONS, calls
from eksnglint.data import ports
from eksnglint.model.constraint import allows
from eksnglint.model.setting import Place
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.shared.helm_values import HelmValues, is_published
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor

KUBELET = Port(10250)


class Listener(NamedTuple):
    name: str
    port: Port
    place: Place


def called_by_control_plane(cluster: Resource, table: ResourceTable) -> Iterator[Listener]:
    """Yields the ports of the webhooks and API services that the control plane calls."""
    for addon in table.of_type("aws_eks_addon"):
        name = addon.node.get("addon_name").string().value or ""
        if port := ports.of_addons().get(name):
            configuration = configuration_of(addon.node.get("configuration_values"))
            port = configuration.get("containerPort").integer().otherwise(port).value
        if port and addon.sure and table.likely_cluster_of(addon) is cluster:
            yield Listener(f"the {name} add-on", Port(port), addon.node.place.at_key())
    if len(table.of_type(cluster.type)) > 1:
        return  # A release does not say which cluster it is for.
    for service, number in services.called_by_api_server(table):
        yield from _of_service(service, table, number)
    known = ports.of_charts()
    for release in table.of_type("helm_release"):
        chart = release.node.get("chart")
        name = chart.text().chars.rpartition("/")[2]
        if name in known and release.sure and is_published(release.node):
            yield from _of_release(name, known[name], release.node, chart.place)
    for call in calls(table, BLUEPRINTS_ADDONS):
        # The add-ons module's default chart versions are not known here.
        for name, facts in ((name, facts) for name, facts in known.items() if not facts.before):
            key = name.replace("-", "_")
            if call.sure and (switch := call.node.get(f"enable_{key}")).boolean().value:
                yield from _of_release(name, facts, call.node.get(key), switch.place)


def _of_release(
    name: str, facts: ports.ChartPort, release: Cursor, place: Place
) -> Iterator[Listener]:
    values, port = HelmValues(release), facts.port
    if facts.switch and not values.get(*facts.switch.split(".")).boolean().otherwise(True).value:
        return
    if facts.before:
        version = release.get("version").string()
        if version.unknown:
            return
        port = facts.before[1] if allows(f"< {facts.before[0]}", version.value or "") else port
    given = values.get(*facts.port_key.split(".")).integer() if facts.port_key else None
    if number := given.otherwise(port).value if given else port:
        yield Listener(name, Port(number), place.at_key())


def between_nodes(
    cluster: Resource, called: list[Listener], table: ResourceTable
) -> Iterator[Listener]:
    """The pod ports of Services, and the kubelets that metrics-server reads."""
    for pod in called:
        if "metrics-server" in pod.name:
            yield pod._replace(port=KUBELET)
    if len(table.of_type(cluster.type)) == 1:
        for service in services.reached_through_nodes(table):
            yield from _of_service(service, table)
        for declared in services.declared_in_terraform(table):
            for listed in declared.node.block("spec").get("port").children():
                target = listed.get("port" if listed.get("target_port").unset else "target_port")
                protocol = listed.get("protocol").string().otherwise("TCP").value
                if protocol and (number := target.integer().value):
                    yield Listener(declared.address, Port(number, protocol.lower()), target.place)


def _of_service(
    service: Manifest, table: ResourceTable, only: int | None = None
) -> Iterator[Listener]:
    for listed in service.spec.get("ports").children():
        protocol = listed.get("protocol").string().otherwise("TCP").value
        if protocol and only in (None, listed.get("port").integer().value):
            target = services.pod_port(service, listed, table)
            if target.value:
                yield Listener(service.address, Port(target.value, protocol.lower()), target.place)
