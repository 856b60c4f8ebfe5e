"""Collects the settings of Karpenter's node classes and pools, and of eksctl's groups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eksnglint.changes.contents import Contents
from eksnglint.changes.karpenter import SELECTED
from eksnglint.cluster import placement
from eksnglint.model.content import (
    ONE_OF,
    OTHER_KEYS,
    Content,
    Form,
    build,
    computed,
    record,
    scalar,
)
from eksnglint.model.group import NodeGroup
from eksnglint.model.sent import Sent
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.made import truth
from eksnglint.resources.resource import Resource
from eksnglint.sources.shared.manifest import KubernetesObject, Manifest

# The alpha kinds drift by other rules, and only behind a feature gate.
_KARPENTER_TYPES = {
    "EC2NodeClass": "EC2NodeClass",
    "NodePool": "NodePool",
    "NodeClass": "NodeClass",
    "AWSNodeTemplate": "unseen",
    "Provisioner": "unseen",
}
_EKSCTL_TYPES = {"managedNodeGroups": "eksctl managed", "nodeGroups": "eksctl unmanaged"}

_DEFAULT_FAMILY = computed(
    ONE_OF,
    [scalar("AmazonLinux2"), scalar("AmazonLinux2023")],
    "the default family of the eksctl release that created it",
)


def of_all(inventory: Inventory, contents: Contents) -> Iterator[tuple[Sent, Resource]]:
    for applied in inventory.resources.of_type(*_KARPENTER_TYPES, "ClusterConfig"):
        assert isinstance(applied, KubernetesObject)
        manifest = applied.manifest
        yield from ((sent, applied) for sent in _of_eksctl(manifest, inventory.groups, contents))
        if sent := _of_karpenter(manifest, inventory.kubernetes_version, contents):
            group = next((g for g in inventory.groups if g.place is manifest.node.place), None)
            selected = {SELECTED: _selected_by(group, inventory, contents) if group else None}
            yield sent._replace(settings=record({**sent.settings.parts, **selected})), applied


def _selected_by(group: NodeGroup, inventory: Inventory, contents: Contents) -> Content:
    """Returns the declared subnets and security groups that a node class's selectors match."""
    matched = {
        "subnets": placement.subnets_of(group, inventory).found.sure,
        "security groups": placement.security_groups_of(group, inventory).found.sure,
    }
    return record(
        {
            kind: build(Form.SET, "", [contents.of_resource(found, "id") for found in resources])
            for kind, resources in matched.items()
        }
    )


def _of_karpenter(
    manifest: Manifest, version: tuple[int, int] | None, contents: Contents
) -> Sent | None:
    is_ours = manifest.api_version.startswith(("karpenter.", "eks.amazonaws.com/"))
    if not is_ours or manifest.kind not in _KARPENTER_TYPES:
        return None
    spec = contents.of(manifest.spec.value, "spec") or record({})
    settings = dict(spec.parts) if spec.form is Form.MAP else {OTHER_KEYS: spec}
    aliases = [
        term.get("alias").text().chars for term in manifest.spec.get("amiSelectorTerms").children()
    ]
    follows_cluster = any(aliases) or (
        manifest.kind == "EC2NodeClass" and manifest.spec.get("amiSelectorTerms").absent
    )
    newest = next((alias for alias in aliases if alias.endswith("@latest")), "")
    return Sent(
        manifest.address,
        None,
        contents.origin(manifest.node.place),
        _KARPENTER_TYPES[manifest.kind],
        manifest.address,
        record(
            {
                **settings,
                **_of_carrier(manifest, contents),
                "name": contents.of(manifest.node.get("metadata", "name").value, "name"),
                "kubernetes_version": scalar("{}.{}".format(*version))
                if version and follows_cluster
                else None,
            }
        ),
        unmodelled={"values": values} if (values := contents.of(manifest.unmodelled)) else {},
        newest_image=newest and f"its alias is {newest}",
    )


def _of_carrier(manifest: Manifest, contents: Contents) -> dict[str, Content]:
    """Returns the settings that make Terraform delete the object and apply it again."""
    if (carrier := manifest.carrier) is None:
        return {}
    if carrier.type == "helm_release":
        return {"helm_release": contents.of_resource(carrier, "id")}
    found = {"replace_triggered_by": contents.of_triggers(carrier)}
    if (forces := carrier.argument("force_new")) and truth(forces):
        body = {"yaml_body": contents.of(manifest.node.value)}
        found["force_new"] = record({"body": build(Form.OBJECT, "", body, carrier.address)})
    return found


def _network(config: Manifest, group: Content, contents: Contents) -> Content:
    """Returns the settings that a group takes from the cluster's `vpc`."""
    vpc = config.node.get("vpc")
    reach = "private" if group.text("privateNetworking") == "true" else "public"
    subnets = contents.of(vpc.get("subnets", reach).value)
    if subnets and subnets.form is Form.MAP and (chosen := group.get("subnets")):
        subnets = record({subnet.shown: subnets.get(subnet.shown) for subnet in chosen.members()})
    names = ("id", "sharedNodeSecurityGroup")
    shared = {f"vpc.{name}": contents.of(vpc.get(name).value) for name in names}
    return record({**shared, f"vpc.subnets.{reach}": subnets})


def _of_eksctl(config: Manifest, groups: Sequence[NodeGroup], contents: Contents) -> Iterator[Sent]:
    if config.kind != "ClusterConfig" or not config.api_version.startswith("eksctl.io/"):
        return
    by_site = {group.place.sites: group for group in groups if group.address == config.address}
    metadata = config.node.get("metadata")
    shared = {
        "kubernetes_version": contents.of(metadata.get("version").value),
        "region": contents.of(metadata.get("region").value),
        "metadata": record({"tags": contents.of(metadata.get("tags").value)}),
    }
    for key, type in _EKSCTL_TYPES.items():
        for node in config.node.get(key).children():
            group, own = by_site.get(node.place.sites), contents.of(node.value)
            if not group or not own or own.form is not Form.MAP:
                continue
            # Sizes may be given on the group or under scalingConfig.
            sizes = own.get("scalingConfig") or record({})
            least, most = group.scaling.min_size.value, group.scaling.max_size.value
            settings = {**shared, **own.parts, **sizes.parts, "scalingConfig": None}
            if (types := own.get("instanceTypes")) and len(types.parts) == 1:
                settings |= {"instanceTypes": None, "instanceType": types.members()[0]}
            network = _network(config, own, contents)
            yield Sent(
                group.address,
                group.key,
                contents.origin(group.place),
                type,
                f"{group.address}/{group.key}",
                record(settings),
                implied={"amiFamily": _DEFAULT_FAMILY},
                unmodelled=network.parts,
                nodes=None if least is None or most is None else (least, most),
            )
