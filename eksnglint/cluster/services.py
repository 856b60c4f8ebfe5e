"""Kubernetes Services: who calls them, and on which port their pods listen."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.setting import UNSET, Setting
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.shared.manifest import KubernetesObject, Manifest, manifests_of
from eksnglint.values.cursor import Cursor

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
_CALLERS = ("APIService", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")


def objects_with(table: ResourceTable, kinds: tuple[str, ...], word: str) -> list[Manifest]:
    """Returns the objects in YAML files that contain `word`, and those that Terraform applies."""
    loose = table.loose_objects(kinds, word)
    found = [resource.manifest for resource in loose if isinstance(resource, KubernetesObject)]
    return found + [
        manifest for manifest in manifests_of(table, *(kinds or _WORKLOADS)) if manifest.carrier
    ]


def pod_specs(node: Cursor) -> Iterator[Cursor]:
    if "containers" in node.names():
        yield node
    else:
        yield from (pod for child in node.children() for pod in pod_specs(child))


def _services(table: ResourceTable) -> list[Manifest]:
    """Returns the Services that select pods, and that no overlay may patch."""
    return [
        service
        for service in objects_with(table, ("Service",), "Service")
        if service.api_version == "v1" and service.spec.get("selector").names()
        if not service.may_be_patched()
    ]


def pod_port(service: Manifest, listed: Cursor, table: ResourceTable) -> Setting[int]:
    """Returns a Service port's target, looking a named port up in the pods that it selects."""
    target = listed.get("port" if listed.get("targetPort").unset else "targetPort")
    if target.integer().value or not (name := target.string().value):
        return target.integer()
    wanted = service.spec.get("selector").children()
    for workload in objects_with(table, _WORKLOADS, name):
        pod = workload.spec.get("template")
        labels = pod.get("metadata", "labels")
        if any(labels.get(label.name).text().chars != label.text().chars for label in wanted):
            continue
        for container in pod.get("spec", "containers").children():
            for port in container.get("ports").children():
                if port.get("name").string().value == name and not workload.may_be_patched():
                    return port.get("containerPort").integer()
    return UNSET


def called_by_api_server(table: ResourceTable) -> Iterator[tuple[Manifest, int | None]]:
    """Yields each Service of a webhook or an API service, with the port that is called."""
    references = []
    for caller in objects_with(table, _CALLERS, "registration.k8s.io"):
        hooks = caller.node.get("webhooks").children()
        references += [caller.spec.get("service")]
        references += [hook.get("clientConfig", "service") for hook in hooks]
    called = {
        (reference.get("name").string().value, reference.get("port").integer().value or 443)
        for reference in references
    }
    for service in _services(table) if called else ():
        yield from ((service, port) for name, port in called if name == service.name)


def reached_through_nodes(table: ResourceTable) -> Iterator[Manifest]:
    """Yields the Services, except those whose pods a load balancer or the API server calls."""
    if not (services := _services(table)):
        return
    direct = {*_reached_directly(table), *(found.name for found, _ in called_by_api_server(table))}
    for service in services if None not in direct else ():
        is_local = service.spec.get("externalTrafficPolicy").string().value == "Local"
        if not (is_local or service.name in direct or _targets_pods(service.node)):
            yield service


def declared_in_terraform(table: ResourceTable) -> Iterator[Resource]:
    """Yields the Kubernetes provider's Services that are reached through nodes."""
    declared = table.of_type("kubernetes_service", "kubernetes_service_v1")
    ingresses = table.of_type("kubernetes_ingress", "kubernetes_ingress_v1") if declared else []
    if not declared or any(_targets_pods(ingress.node) for ingress in ingresses):
        return
    direct = set(_reached_directly(table))
    for service in declared:
        spec, name = service.node.block("spec"), service.node.block("metadata").get("name")
        is_local = spec.get("external_traffic_policy").string().value == "Local"
        is_direct = _targets_pods(service.node) or direct & {None, name.string().value}
        if service.sure and spec.get("selector").names() and not (is_local or is_direct):
            yield service


def _targets_pods(node: Cursor) -> bool:
    """Whether a load balancer may target pods, in which case its controller opens their port."""
    annotations = node.block("metadata").get("annotations")
    keys = [key for key in annotations.names() if key.endswith(("target-type", "balancer-type"))]
    return annotations.partial or any(
        annotations.get(key).string().value in ("ip", "nlb-ip", None) for key in keys
    )


def _reached_directly(table: ResourceTable) -> Iterator[str | None]:
    """Yields the names of the Services whose pods a load balancer targets, None if unknown."""
    for ingress in table.loose_objects(("Ingress",), "target-type"):
        if not _targets_pods(ingress.node):
            continue
        spec = ingress.node.get("spec")
        rules = spec.get("rules").children()
        paths = [path for rule in rules for path in rule.get("http", "paths").children()]
        for backend in (spec.get("defaultBackend"), *(path.get("backend") for path in paths)):
            yield from [] if backend.unset else [backend.get("service", "name").string().value]
    for binding in table.loose_objects(("TargetGroupBinding",), "serviceRef"):
        yield binding.node.get("spec", "serviceRef", "name").string().value
