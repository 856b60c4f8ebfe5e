"""The VPC CNI, and the controllers that need something of the nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from eksnglint.model.inventory import Mention
from eksnglint.model.picture import CILIUM_TAINT, Cni, Controller
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, Place, Setting, unresolved
from eksnglint.sources.cluster.access import cluster_argument
from eksnglint.sources.cluster.declarations import ControlPlane, Declarations
from eksnglint.sources.eks_module.addons import addon_named
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.shared.helm_values import HelmValues, is_published
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue

_BLUEPRINTS = "eks-blueprints-addons"
_CONTROLLER = "aws-load-balancer-controller"
_PREFIXES = "ENABLE_PREFIX_DELEGATION"
_CUSTOM_NETWORKING = "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"
_ROLE_KEYS = ("service_account_role_arn", "pod_identity_association")
# The 1.14 chart has operator.setNodeTaints. In 1.12 the operator only removes the taint.
_FIRST_CILIUM_THAT_TAINTS = (1, 14)


def is_ipv6(plane: ControlPlane | None) -> bool | None:
    if plane is None:
        return False
    if isinstance(plane, ModuleCall):
        family = cluster_argument(plane, "ip_family")
    elif isinstance(plane, Manifest):
        family = plane.node.get("kubernetesNetworkConfig", "ipFamily")
    else:
        family = plane.node.block("kubernetes_network_config").get("ip_family")
    return None if family.unknown else family.text().chars.lower() == "ipv6"


class _Installed(NamedTuple):
    place: Place
    setting: Callable[[str], Setting[bool]]  # One of its environment variables.
    has_role: bool


def cni(found: Declarations, plane: ControlPlane | None) -> Cni | None:
    """Of several that may be this cluster's, only what they agree on is known."""
    seen = [*_own_cni(plane), *_separate_cnis(found)]
    if not seen:
        return None
    # `kubectl set env` and the like can turn on what the add-on leaves unsaid.
    unsaid = None if found.inventory.mentions(Mention.PREFIX_DELEGATION) else False
    answers = {one.setting(_PREFIXES).otherwise(unsaid).value for one in seen}
    agreed = answers.pop() if len(answers) == 1 else None
    by_family = is_ipv6(plane)
    uses_prefixes = agreed if by_family is False else by_family
    custom = [one.setting(_CUSTOM_NETWORKING) for one in seen]
    is_custom = all(setting.value for setting in custom) and by_family is False
    has_role = any(one.has_role for one in seen)
    return Cni(seen[0].place, uses_prefixes, has_role, custom[0] if is_custom else UNSET)


def _own_cni(plane: ControlPlane | None) -> Iterator[_Installed]:
    if isinstance(plane, ModuleCall):
        yield from _listed(plane.argument("addons"))
    elif isinstance(plane, Manifest):
        for addon in plane.node.get("addons").children():
            if addon.get("name").string().value == "vpc-cni":
                yield _Installed(
                    addon.place, partial(_configured, addon.get("configurationValues")), True
                )


def _separate_cnis(found: Declarations) -> Iterator[_Installed]:
    for _, addon in found.resources("aws_eks_addon"):
        if (name := addon.get("addon_name")).unknown:
            yield _unknown(name)
        elif name.string().value == "vpc-cni":
            yield _addon(addon)
    for _, call in found.remote_calls(_BLUEPRINTS):
        yield from _listed(call.get("eks_addons"))
    for _, release in found.charts("aws-vpc-cni"):
        yield _Installed(release.place, partial(_in_chart_values, release), True)


def _listed(addons: Cursor) -> Iterator[_Installed]:
    if (addon := addon_named(addons, "vpc-cni")) is None:
        yield _unknown(addons)
    elif addon.data is not None:
        yield _addon(addon)


def _unknown(node: Cursor) -> _Installed:
    return _Installed(node.place, lambda name: unresolved(node.place), True)


def _addon(addon: Cursor) -> _Installed:
    has_role = any(not addon.get(key).unset for key in _ROLE_KEYS)
    return _Installed(
        addon.place.at_key(), partial(_configured, addon.get("configuration_values")), has_role
    )


def _in_chart_values(release: Cursor, name: str) -> Setting[bool]:
    return HelmValues(release).get("env", name).boolean()


def _configured(configuration: Cursor, name: str) -> Setting[bool]:
    """The add-on takes JSON or YAML."""
    from eksnglint.values.yaml_reader import read_documents

    if configuration.value is None or configuration.unset:
        return UNSET
    document = configuration.value.encodes
    if document is None:
        try:
            documents = read_documents(configuration.text(), configuration.place.span)
        except InvalidValue:
            documents = []
        if not documents or configuration.unknown:
            return unresolved(configuration.place)
        document = documents[0]
    return Cursor(document, configuration.name, configuration.place).get("env", name).boolean()


def karpenter_reserving_no_interface(found: Declarations) -> Place | None:
    for declared, release in found.charts("karpenter"):
        values = HelmValues(release)
        reserved = values.get("settings", "reservedENIs").integer().otherwise(0)
        variables = Cursor(values.whole(["controller", "env"]), "env", release.place)
        may_set_variable = variables.partial or any(
            variable.get("name").string().value in (None, "RESERVED_ENIS")
            for variable in variables.children()
        )
        if declared.sure and is_published(release) and reserved.value == 0 and not may_set_variable:
            return reserved.place if reserved.given else release.place
    return None


def load_balancer_controllers(found: Declarations) -> Iterator[Controller]:
    for declared, release in found.charts(_CONTROLLER):
        if declared.sure and _asks_imds(release):
            yield Controller(declared.address, release.place, "set vpcId in the chart's values")
    for declared, call in found.remote_calls(_BLUEPRINTS):
        switch = call.get("enable_aws_load_balancer_controller")
        settings = call.get("aws_load_balancer_controller")
        creates = call.get("create_kubernetes_resources").boolean().otherwise(True).value
        if declared.sure and switch.boolean().value and creates and _asks_imds(settings):
            remedy = f'add {{ name = "vpcId", value = ... }} to set in {settings.name}'
            yield Controller(declared.address, switch.place.at_key(), remedy)
    for manifest in found.manifests:
        if manifest.kind == "Deployment" and _deployment_asks_imds(manifest):
            yield Controller(manifest.address, manifest.node.place, "pass it --aws-vpc-id")


def _asks_imds(release: Cursor) -> bool:
    values = HelmValues(release)
    overrides = [one for key in ("set", "set_sensitive") for one in release.get(key).children()]
    return (
        values.get("vpcId").unset
        and values.get("vpcTags").unset
        and not any(one.get("name").text().chars.startswith("vpcTags") for one in overrides)
        and values.get("hostNetwork").boolean().otherwise(False).value is False
        and release.get("postrender").unset
    )


def _deployment_asks_imds(deployment: Manifest) -> bool:
    pod = deployment.spec.get("template", "spec")
    for container in pod.get("containers").children():
        if f"/{_CONTROLLER}:" in container.get("image").text().chars:
            words = [container.get("args").strings(), container.get("command").strings()]
            is_told = any(one.unknown or "--aws-vpc-" in " ".join(one.value or ()) for one in words)
            on_host = pod.get("hostNetwork").boolean().otherwise(False).value
            return not is_told and on_host is False and not deployment.may_be_patched()
    return False


def tainting_cilium(found: Declarations) -> Place | None:
    for declared, release in found.charts("cilium"):
        values = HelmValues(release)
        version = parse_minor_version(release.get("version").string().value)
        removes = values.get("operator", "removeNodeTaints").boolean().otherwise(True).value
        key = values.get("agentNotReadyTaintKey").string().otherwise(CILIUM_TAINT)
        if (
            declared.sure
            and (version is None or version >= _FIRST_CILIUM_THAT_TAINTS)
            and values.get("operator", "enabled").boolean().otherwise(True).value
            and values.get("operator", "setNodeTaints").boolean().otherwise(removes).value
            and key.value == CILIUM_TAINT
            and _runs_on_every_node(values, release)
        ):
            return release.place
    return None


def _runs_on_every_node(values: HelmValues, release: Cursor) -> bool:
    """The operator taints only nodes that have an agent, which may be just the hybrid ones."""
    selector, affinity = (
        Cursor(values.whole(path), path[-1], release.place)
        for path in (["nodeSelector"], ["affinity", "nodeAffinity"])
    )
    has_agent = values.get("agent").boolean().otherwise(True).value
    selects_all = not selector.unknown and set(selector.names()) <= {"kubernetes.io/os"}
    return bool(has_agent) and selects_all and affinity.unset
