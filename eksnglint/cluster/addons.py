"""The VPC CNI, and the controllers that need something of the nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from eksnglint.cluster.remedies import Remedy
from eksnglint.cluster.software import BLUEPRINTS_ADDONS, calls, charts
from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, Place, Setting, unresolved
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER, ResourceTable
from eksnglint.sources.eks_module.addons import addon_named
from eksnglint.sources.shared.helm_values import HelmValues, is_published
from eksnglint.sources.shared.manifest import Manifest, manifests_of
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, unknown

_CONTROLLER = "aws-load-balancer-controller"
_PREFIXES = "ENABLE_PREFIX_DELEGATION"
_CUSTOM_NETWORKING = "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"
_ROLE_KEYS = ("service_account_role_arn", "pod_identity_association")
# The 1.14 chart has operator.setNodeTaints. In 1.12 the operator only removes the taint.
_FIRST_CILIUM_THAT_TAINTS = (1, 14)


CILIUM_TAINT = "node.cilium.io/agent-not-ready"
# `kubectl set env` and the like can turn on what the add-on does not configure.
PREFIX_DELEGATION = Remedy("prefix delegation", words=("ENABLE_PREFIX_DELEGATION",))
OTHER_CAPACITY = Remedy(
    "other capacity",
    software=("karpenter", "fargate-profile"),
    types=("aws_eks_fargate_profile", "aws_autoscaling_group"),
)
REPLACEMENT_CNI = Remedy(
    "another network plugin", software=("cilium", "calico", "tigera", "weave-net", "antrea")
)


class Cni(NamedTuple):
    """The VPC CNI, as an add-on or a chart."""

    place: Place
    uses_prefixes: bool | None  # None when unknown.
    says_whether_prefixes: bool
    may_have_own_role: bool
    custom_networking: Setting[bool]


class Controller(NamedTuple):
    """An AWS Load Balancer Controller that has to ask IMDS for its VPC."""

    address: str
    place: Place
    remedy: str


def is_ipv6(cluster: Resource | None) -> bool | None:
    if cluster is None:
        return False
    family = cluster.node.block("kubernetes_network_config").get("ip_family")
    return None if family.unknown else family.text().chars.lower() == "ipv6"


class _Installed(NamedTuple):
    place: Place
    setting: Callable[[str], Setting[bool]]  # Looks up one of its environment variables.
    has_role: bool


def cni(group: NodeGroup, inventory: Inventory) -> Cni | None:
    """Returns the VPC CNI of the group's cluster. If there are several, only what they agree on."""
    table, cluster = inventory.resources, inventory.cluster_of(group)
    if cluster is None and len(table.of_type(CLUSTER)) > 1:
        return None
    return inventory.once(("cni", cluster), partial(_cni, table, cluster))


def _cni(table: ResourceTable, cluster: Resource | None) -> Cni | None:
    if not (seen := list(_installed_cnis(table, cluster))):
        return None
    prefixes = [installed.setting(_PREFIXES) for installed in seen]
    answers = {setting.otherwise(False).value for setting in prefixes}
    agreed = answers.pop() if len(answers) == 1 else None
    by_family = is_ipv6(cluster)
    is_said = by_family is not False or all(setting.given for setting in prefixes)
    has_role = any(installed.has_role for installed in seen)
    custom = [installed.setting(_CUSTOM_NETWORKING) for installed in seen]
    is_custom = all(setting.value for setting in custom) and by_family is False
    uses_prefixes = agreed if by_family is False else by_family
    return Cni(seen[0].place, uses_prefixes, is_said, has_role, custom[0] if is_custom else UNSET)


def _installed_cnis(table: ResourceTable, cluster: Resource | None) -> Iterator[_Installed]:
    for addon in table.of_type("aws_eks_addon"):
        if addon.declaration.cluster not in (None, cluster):
            continue
        if (name := addon.node.get("addon_name")).unknown:
            yield _unknown(name)
        elif name.string().value == "vpc-cni":
            # eksctl gives the add-on a role by itself.
            is_by_eksctl = addon.declaration.launcher is not None
            installed = _addon(addon.node)
            yield installed._replace(has_role=installed.has_role or is_by_eksctl)
    for call in calls(table, BLUEPRINTS_ADDONS):
        yield from _listed(call.node.get("eks_addons"))
    for release in charts(table, "aws-vpc-cni"):
        yield _Installed(release.node.place, partial(_in_chart_values, release.node), True)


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
    return (
        UNSET if configuration.unset else configuration_of(configuration).get("env", name).boolean()
    )


def configuration_of(given: Cursor) -> Cursor:
    """Parses an add-on's `configuration_values`, which are JSON or YAML."""
    document = given.value.encodes if given.value else None
    if document is None and not given.unset:
        from eksnglint.values.yaml_reader import read_documents

        try:
            documents = read_documents(given.text(), given.place.span)
        except InvalidValue:
            documents = []
        document = documents[0] if documents and not given.unknown else unknown(given.reason)
    return Cursor(document, given.name, given.place)


def karpenter_reserving_no_interface(table: ResourceTable) -> Place | None:
    """Finds a release of Karpenter that counts every network interface toward max pods."""
    for declared in charts(table, "karpenter"):
        release = declared.node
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


def has_separate_dns_tolerations(table: ResourceTable) -> bool:
    """Whether a CoreDNS add-on that is declared outside the module call may have tolerations."""
    configurations = [
        addon.node.get("configuration_values")
        for addon in table.of_type("aws_eks_addon")
        if not addon.declaration.cluster
        and addon.node.get("addon_name").string().value in (None, "coredns")
    ]
    for call in calls(table, BLUEPRINTS_ADDONS):
        configurations.append(call.node.get("eks_addons", "coredns", "configuration_values"))
    return any(
        given.wholly_unknown or "tolerations" in given.text().chars for given in configurations
    )


def load_balancer_controllers(table: ResourceTable) -> Iterator[Controller]:
    for declared in charts(table, _CONTROLLER):
        if declared.sure and _asks_imds(declared.node):
            remedy = "set vpcId in the chart's values"
            yield Controller(declared.address, declared.node.place, remedy)
    for declared in calls(table, BLUEPRINTS_ADDONS):
        call = declared.node
        switch = call.get("enable_aws_load_balancer_controller")
        settings = call.get("aws_load_balancer_controller")
        creates = call.get("create_kubernetes_resources").boolean().otherwise(True).value
        if declared.sure and switch.boolean().value and creates and _asks_imds(settings):
            remedy = f'add {{ name = "vpcId", value = ... }} to set in {settings.name}'
            yield Controller(declared.address, switch.place.at_key(), remedy)
    for manifest in manifests_of(table, "Deployment"):
        if _deployment_asks_imds(manifest):
            yield Controller(manifest.address, manifest.node.place, "pass it --aws-vpc-id")


def _asks_imds(release: Cursor) -> bool:
    values = HelmValues(release)
    overrides = [child for key in ("set", "set_sensitive") for child in release.get(key).children()]
    return (
        values.get("vpcId").unset
        and values.get("vpcTags").unset
        and not any(
            override.get("name").text().chars.startswith("vpcTags") for override in overrides
        )
        and values.get("hostNetwork").boolean().otherwise(False).value is False
        and release.get("postrender").unset
    )


def _deployment_asks_imds(deployment: Manifest) -> bool:
    pod = deployment.spec.get("template", "spec")
    for container in pod.get("containers").children():
        if f"/{_CONTROLLER}:" in container.get("image").text().chars:
            words = [container.get("args").strings(), container.get("command").strings()]
            is_told = any(
                word.unknown or "--aws-vpc-" in " ".join(word.value or ()) for word in words
            )
            on_host = pod.get("hostNetwork").boolean().otherwise(False).value
            return not is_told and on_host is False and not deployment.may_be_patched()
    return False


def tainting_cilium(table: ResourceTable) -> Place | None:
    """Finds a release of Cilium that puts its default taint on each new node."""
    for declared in charts(table, "cilium"):
        release = declared.node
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
    """Whether Cilium's agent runs on every node, as the operator taints only nodes that have it."""
    selector, affinity = (
        Cursor(values.whole(path), path[-1], release.place)
        for path in (["nodeSelector"], ["affinity", "nodeAffinity"])
    )
    has_agent = values.get("agent").boolean().otherwise(True).value
    selects_all = not selector.unknown and set(selector.names()) <= {"kubernetes.io/os"}
    return bool(has_agent) and selects_all and affinity.unset
