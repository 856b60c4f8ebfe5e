"""Classes and pools that the aws-ia/eks-data-addons module renders from Helm values."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.sources.shared.helm_values import HelmValues
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Value, mapping, string, unknown

# The fields that its chart copies unchanged, and omits when they are not set.
_CLASS_FIELDS = ("amiFamily", "instanceStorePolicy", "userData")
_POOL_FIELDS = ("requirements", "taints")
_NO_DRIFT_FIELDS = ("limits", "disruption", "weight")
# The defaults of these change from one release of the chart to the next.
_DEFAULTED_FIELDS = ("amiSelectorTerms", "blockDeviceMappings")
_CHART_DEFAULT = unknown("it is left to the chart's default, which eksnglint does not read")


def manifests(call: Cursor) -> Iterator[Manifest]:
    switch = call.get("enable_karpenter_resources").boolean()
    if not (switch.value or switch.unknown):
        return
    for release in call.get("karpenter_resources_helm_config").children():
        if release.get("chart").absent:
            yield from _rendered(release, f'{call.name}["{release.name}"]')


def _rendered(release: Cursor, address: str) -> Iterator[Manifest]:
    values = HelmValues(release)

    def given(section: str, fields: tuple[str, ...]) -> dict[str, Value]:
        return {field: value for field in fields if (value := values.get(section, field).value)}

    def others(section: str, known: tuple[str, ...]) -> Value:
        whole = values.whole([section])
        if not isinstance(whole.data, Map):
            return whole
        rest = {key: value for key, value in whole.data.items.items() if key not in known}
        return mapping(rest, whole.data.maybe)

    def manifest(kind: str, group: str, spec: Value, unmodelled: Value) -> Manifest:
        document = mapping({"spec": spec._replace(sites=release.place.sites)})
        node = Cursor(document._replace(sites=release.place.sites), kind, release.place)
        return Manifest(
            node, kind, f"{group}/chart values", address, address, unmodelled=unmodelled
        )

    if values.get("ec2NodeClass", "enabled").boolean().value is not False:
        fields = given("ec2NodeClass", _CLASS_FIELDS + _DEFAULTED_FIELDS)
        spec = mapping(dict.fromkeys(_DEFAULTED_FIELDS, _CHART_DEFAULT) | fields)
        yield manifest(
            "EC2NodeClass", "karpenter.k8s.aws", spec, others("ec2NodeClass", tuple(fields))
        )
    if values.get("nodePool", "enabled").boolean().value is not False:
        reference = mapping({"name": string(address)})
        template = mapping(given("nodePool", _POOL_FIELDS) | {"nodeClassRef": reference})
        spec = mapping({"template": mapping({"spec": template})})
        yield manifest(
            "NodePool", "karpenter.sh", spec, others("nodePool", _POOL_FIELDS + _NO_DRIFT_FIELDS)
        )
