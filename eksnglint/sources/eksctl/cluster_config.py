"""eksctl's `ClusterConfig`."""

from __future__ import annotations

from eksnglint.data import amis
from eksnglint.groups import eks_api, launch_template
from eksnglint.groups.volume_editors import KeyEditor
from eksnglint.groups.volumes import OS_DEVICE, data_device, effective_volumes
from eksnglint.model.boot import Taint
from eksnglint.model.group import (
    Access,
    AutoscalerTags,
    Image,
    Instances,
    NodeGroup,
    Request,
    Scaling,
    Template,
    UserData,
)
from eksnglint.model.platform import OS, Launcher, Tool
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, Setting, State, Whose, as_list, fixed, unresolved
from eksnglint.model.storage import BlockDevice
from eksnglint.model.text import HOLE, Text
from eksnglint.resources.inventory import Cluster, Inventory
from eksnglint.sources.eksctl import limits
from eksnglint.sources.eksctl.keys import allows_ssh, refused_keys
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.shared.validation import refused
from eksnglint.userdata.reader import read as read_user_data
from eksnglint.values.cursor import Cursor
from eksnglint.values.mime import multipart
from eksnglint.values.value import Map

_SIZES = ("minSize", "maxSize", "desiredCapacity")
_DEFAULT_NODE_COUNT = 2
_FAMILIES = {
    "amazonlinux2023": OS.AL2023,
    "amazonlinux2": OS.AL2,
    "bottlerocket": OS.BOTTLEROCKET,
    "windows": OS.WINDOWS,
    "ubuntu": OS.UBUNTU,
}


def read(config: Manifest, inventory: Inventory) -> None:
    version = parse_minor_version(config.node.get("metadata", "version").string().value)
    groups = [
        _group(config, node, is_managed, version)
        for key, is_managed in (("managedNodeGroups", True), ("nodeGroups", False))
        for node in config.node.get(key).children()
        if isinstance(node.data, Map)
    ]
    inventory.groups += groups
    inventory.clusters.append(Cluster(config.address, config.node.place, tuple(groups), version))


def _image(node: Cursor, version: tuple[int, int] | None) -> Image:
    family, ami = node.get("amiFamily").string(), node.get("ami").string()
    name = (family.value or "").lower()
    os = next((os for prefix, os in _FAMILIES.items() if name.startswith(prefix)), None)
    is_custom = None if ami.unknown else (ami.value or "").startswith("ami-")
    if family.unset:
        # While AL2 still has an image, the default OS depends on the version of eksctl.
        last_al2 = amis.last_kubernetes_version(OS.AL2)
        is_past_al2 = version and last_al2 and version > last_al2 and is_custom is False
        os = OS.AL2023 if is_past_al2 else OS.AMAZON_LINUX
    return Image(os, family, custom=is_custom, chosen_by_instance=True)


def _devices(node: Cursor, os: OS | None) -> tuple[list[BlockDevice], KeyEditor]:
    def device(volume: Cursor, name: Setting[str]) -> BlockDevice:
        is_provisioned = volume.get("volumeType").string().value in ("io1", "io2")
        return BlockDevice(
            volume.place,
            volume.place,
            name,
            volume.get("volumeSize").integer().otherwise(80, Whose.LAUNCHER),
            volume.get("volumeType").string().otherwise("gp3", Whose.LAUNCHER),
            volume.get("volumeEncrypted").boolean(),
            volume.get("volumeIOPS")
            .integer()
            .otherwise(100 if is_provisioned else None, Whose.LAUNCHER),
            volume.get("volumeThroughput").integer(),
            volume.get("snapshotID").string(),
            volume.get("volumeKmsKeyID").string(),
        )

    named = node.get("volumeName").string()
    main = device(node, named.otherwise(data_device(os), Whose.LAUNCHER))
    devices = [
        main,
        *(
            device(v, v.get("volumeName").string())
            for v in node.get("additionalVolumes").children()
        ),
    ]
    if os is OS.BOTTLEROCKET and named.unset and main.encrypted.value:
        disk = fixed(OS_DEVICE, node.place, whose=Whose.LAUNCHER)
        devices.append(
            BlockDevice(
                node.place, node.place, disk, UNSET, main.type, main.encrypted, kms_key=main.kms_key
            )
        )
    otherwise = "remove volumeName: eksctl then applies the volume settings to the data volume"
    return devices, KeyEditor(main.device.value, node, main.size, main.encrypted, ": ", otherwise)


def _user_data(node: Cursor, image: Image) -> UserData:
    override = node.get("overrideBootstrapCommand")
    scripts = (
        []
        if image.os is OS.BOTTLEROCKET
        else [*node.get("preBootstrapCommands").children(), override]
    )
    origins = tuple((script.place, script.text()) for script in scripts if not script.unset)
    # On AL2023 each command is a script, and the override is a NodeConfig.
    is_typed = image.os is OS.AL2023
    own_type = "application/node.eks.aws" if is_typed and limits.is_node_config(override) else None
    parts = [
        (own_type if place is override.place else "text/x-shellscript" if is_typed else None, text)
        for place, text in origins
    ]
    parts += [(None, Text(HOLE))] if node.get("preBootstrapCommands").partial else []
    return UserData(
        multipart(parts, "eksctl") if parts else Text(""),
        origins,
        join_advice="add an overrideBootstrapCommand that calls /etc/eks/bootstrap.sh",
        launcher_joins=image.os not in (OS.AL2, OS.UBUNTU)
        or not override.unset
        or not image.custom,
    )


def _taints(node: Cursor) -> tuple[Taint, ...]:
    if not isinstance(node.data, Map):
        return eks_api.taints(node, through_eks_api=False)
    # The older form is `key: value:Effect`.
    return tuple(
        Taint(
            child.name,
            Setting(text.rpartition(":")[2], State.GIVEN, child.place),
            value=Setting(text.rpartition(":")[0], State.GIVEN, child.place),
        )
        for child in node.children()
        if (text := child.string().value)
    )


def _metadata_options(node: Cursor) -> tuple[Setting[int], Setting[str]]:
    """Returns the hop limit, and whether tokens are required."""
    bars_pods = node.get("disablePodIMDS").boolean().otherwise(False, Whose.LAUNCHER)
    bars_v1 = node.get("disableIMDSv1").boolean().otherwise(True, Whose.LAUNCHER)
    decides = bars_v1 if bars_v1.value or bars_pods.value is False else bars_pods
    hops = None if bars_pods.unknown else 1 if bars_pods.value else 2
    tokens = None if decides.unknown else "required" if decides.value else "optional"
    return Setting(hops, *bars_pods[1:]), Setting(tokens, *decides[1:])


def _sizes(node: Cursor) -> tuple[Setting[int], Setting[int], Setting[int]]:
    """Returns the minimum, maximum and desired size, with eksctl's defaults filled in."""

    def filled(own: Setting[int], other: Setting[int], default: int | None) -> Setting[int]:
        if own.unset and other.unknown:
            return unresolved(node.place, own.name)
        return own.otherwise(default if other.value is None else other.value, Whose.LAUNCHER)

    least, most, desired = (node.get(key).integer() for key in _SIZES)
    least = filled(least, desired, _DEFAULT_NODE_COUNT)
    most = filled(most, least if desired.unset else desired, None)
    return least, most._replace(value=1) if most.unset and most.value == 0 else most, desired


def _group(
    config: Manifest, node: Cursor, is_managed: bool, version: tuple[int, int] | None
) -> NodeGroup:
    image, outside = _image(node, version), node.get("launchTemplate")
    devices, editor = _devices(node, image.os)
    hop_limit, tokens = _metadata_options(node)
    template = Template(
        "generated",
        tuple(devices),
        image.os is not None,
        user_data=_user_data(node, image),
        editor=editor,
        hop_limit=hop_limit,
        tokens=tokens,
        monitoring=node.get("enableDetailedMonitoring").boolean(),
    )
    if image.custom:
        template = template._replace(image_id=node.get("ami").string())
    if is_managed and not outside.absent:
        template = launch_template.unseen(outside.place).template
        image = image._replace(custom=None)
    mixed = node.get("instancesDistribution")
    listed = (node if is_managed else mixed).get("instanceTypes")
    share = mixed.get("onDemandPercentageAboveBaseCapacity").integer()
    is_spot = node.get("spot").boolean()
    ssh = node.get("ssh")
    # With private networking, eksctl opens the port to the VPC only.
    is_open = (
        allows_ssh(ssh).value
        and outside.absent
        and node.get("privateNetworking").boolean().otherwise(False).value is False
    )
    kubelet = None if is_managed else node.get("kubeletExtraConfig")
    settings = node.get("bottlerocket", "settings") if image.os is OS.BOTTLEROCKET else None
    # On AL2023 the override is the last NodeConfig, so it wins over the group's own keys.
    override_wins = image.os in (OS.AL2023, OS.AMAZON_LINUX)
    boot = read_user_data(
        template.user_data,
        image.os,
        node.place,
        kubelet,
        settings,
        config_comes_first=override_wins,
    )
    is_overridden = override_wins and (
        "maxPods" in boot.node_config_fields
        or any(option.name == "max-pods" for option in boot.kubelet.options)
    )
    if (max_pods := node.get("maxPodsPerNode").integer()).given and not is_overridden:
        boot = boot._replace(kubelet=boot.kubelet._replace(max_pods=max_pods))
    name = node.get("name").text().shown() or node.name
    is_tagged = (
        is_managed
        or node.get("tags").partial
        or node.get("propagateASGTags").boolean().otherwise(False).value is not False
    )
    tags = AutoscalerTags(frozenset(node.get("tags").names()), {}, "set propagateASGTags: true")
    return NodeGroup(
        address=config.address,
        key=name,
        kind="managed" if is_managed else "self-managed",
        launcher=Launcher(Tool.EKSCTL),
        place=node.place,
        call=node.place,
        image=image,
        template=template,
        volumes=effective_volumes(image, template, node.place),
        boot=boot,
        kubernetes_version=version,
        request=Request(
            release_version=UNSET if image.custom else node.get("releaseVersion").string()
        ),
        scaling=Scaling(*_sizes(node), None if is_tagged else tags),
        instances=Instances(
            as_list(node.get("instanceType").string()) if listed.absent else listed.strings(),
            Setting("SPOT", State.GIVEN, is_spot.place) if is_spot.value else UNSET,
            share if share.value is not None and share.value < 100 and not is_managed else UNSET,
        ),
        access=Access(
            allows_ssh(ssh) if is_open else UNSET,
            ssh.get("sourceSecurityGroupIds").anything(),
        ),
        labels=eks_api.labels(node.get("labels")),
        taints=_taints(node.get("taints")),
        dropped=(
            *refused_keys(node, image, is_managed),
            *refused(limits.refusals(node, image, is_managed, bool(boot.bootstrap_call)), "eksctl"),
            *refused(limits.in_cluster(config.node, node, image, version), "eksctl"),
            *refused(
                limits.volume_refusals(node) if outside.absent else (), "eksctl", is_volume=True
            ),
        ),
    )
