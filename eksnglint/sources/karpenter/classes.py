"""`EC2NodeClass`, and the storage of the alpha kinds before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eksnglint.groups.images import os_named_by, with_named_versions
from eksnglint.groups.volume_editors import KARPENTER, MappingEditor
from eksnglint.groups.volumes import effective_volumes, size_in_gib
from eksnglint.model.group import Image, Instances, NodeGroup, Template, UserData
from eksnglint.model.kubernetes import ImageName, NodeClassImage, NodePool
from eksnglint.model.platform import OS, Launcher, Tool
from eksnglint.model.setting import UNSET, Setting, State, Whose, unresolved
from eksnglint.model.span import Notice
from eksnglint.model.storage import BlockDevice
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.karpenter import limits, pools
from eksnglint.sources.karpenter.overrides import (
    beside_the_policy,
    overridden_fields,
    overridden_settings,
)
from eksnglint.sources.shared.manifest import Manifest, classes_meant, is_pool, template_of
from eksnglint.userdata.reader import read as read_user_data
from eksnglint.values.cursor import Cursor

_FAMILIES = (OS.AL2023, OS.AL2, OS.BOTTLEROCKET, OS.WINDOWS, OS.UBUNTU)
_AWS_OWNERS = ("amazon", "602401143452")
# What Karpenter maps, encrypted, when blockDeviceMappings is empty.
_DEFAULT_SIZES = {
    OS.AL2: {"/dev/xvda": 20},
    OS.AL2023: {"/dev/xvda": 20},
    OS.BOTTLEROCKET: {"/dev/xvda": 4, "/dev/xvdb": 20},
    OS.WINDOWS: {"/dev/sda1": 50},
}

Joined = tuple[Manifest, NodePool]


def read(
    manifests: Sequence[Manifest], inventory: Inventory, pools_elsewhere: Sequence[Manifest] = ()
) -> None:
    ours = [manifest for manifest in manifests if manifest.api_version.startswith("karpenter.")]
    classes = [manifest for manifest in ours if manifest.kind == "EC2NodeClass"]
    all_pools = [(manifest, pools.read(manifest)) for manifest in ours if is_pool(manifest)]
    inventory.node_pools += [pool for _, pool in all_pools]
    users: dict[int, list[Joined]] = {}
    for manifest, pool in [*all_pools, *((pool, pools.read(pool)) for pool in pools_elsewhere)]:
        referred_to = _named_by_resource(manifest, classes)
        candidates = referred_to or classes_meant(manifest, pool.node_class, classes)
        is_sure = len(candidates) == 1 and (referred_to or candidates[0].name == pool.node_class)
        # If the pool only might use a class, that class's instance types become unknown.
        joined = pool if is_sure else pool._replace(instance_types=None, node_class=None)
        for node_class in candidates:
            users.setdefault(id(node_class), []).append((manifest, joined))
    for node_class in classes:
        inventory.node_class_images.append(_class_image(node_class))
        inventory.groups += _groups(node_class, users.get(id(node_class), []), inventory)
    for alpha in (
        manifest for manifest in ours if manifest.kind in ("AWSNodeTemplate", "Provisioner")
    ):
        message = (
            f"{alpha.kind} is an alpha kind, so only its storage is checked; "
            "upgrade to EC2NodeClass and NodePool"
        )
        inventory.unchecked.append(Notice.at(alpha.node.get("kind").place.span, message))
        spec = alpha.spec if alpha.kind == "AWSNodeTemplate" else alpha.spec.get("provider")
        if not spec.absent and spec.get("launchTemplate").absent:
            inventory.groups.append(_group(alpha, spec, [], None, None, inventory))


def _named_by_resource(pool: Manifest, classes: list[Manifest]) -> list[Manifest]:
    """Returns the classes applied by the resource that the pool's nodeClassRef name refers to."""
    name = template_of(pool).get("nodeClassRef", "name").value
    # The name is a single interpolation in YAML.
    if name and name.basis and name.basis.operation == "same":
        name = name.basis.operand
    owner = name.owner if name else None
    return [node_class for node_class in classes if owner and node_class.carrier is owner]


def _groups(node_class: Manifest, users: list[Joined], inventory: Inventory) -> Iterator[NodeGroup]:
    spec = node_class.spec
    # In v1beta1 each pool has kubelet settings of its own.
    apart = [
        (manifest, pool)
        for manifest, pool in users
        if manifest.api_version.endswith("v1beta1")
        and pool.node_class
        and template_of(manifest).get("kubelet").names()
    ]
    for manifest, pool in apart:
        key = manifest.name if len(users) > 1 else None
        yield _group(node_class, spec, [pool], template_of(manifest).get("kubelet"), key, inventory)
    rest = [pool for _, pool in users if not any(pool is other for _, other in apart)]
    if rest or not apart:
        yield _group(node_class, spec, rest, spec.get("kubelet"), None, inventory)


def _alias(spec: Cursor) -> Cursor:
    aliases = [term.get("alias") for term in spec.get("amiSelectorTerms").children()]
    return next((alias for alias in aliases if not alias.absent), spec.get("alias"))


def _is_narrowed(term: Cursor) -> bool:
    owner = term.get("owner").string()
    return not term.get("tags").unset or not (owner.unset or owner.value in _AWS_OWNERS)


def _class_image(node_class: Manifest) -> NodeClassImage:
    spec = node_class.spec
    alias = _alias(spec)
    patterns = tuple(
        ImageName(name, os_named_by(name.value), is_narrowed=_is_narrowed(term))
        for term in spec.get("amiSelectorTerms").children()
        for name in (term.get("name").string(), term.get("ssmParameter").string())
        if name.value
    )
    family = spec.get("amiFamily").string()
    alias_family = alias.text().chars.partition("@")[0].lower()
    is_named = alias_family.startswith(_FAMILIES) and "@" in alias.text().chars
    known_alias = Setting(alias_family, State.GIVEN, alias.place) if is_named else UNSET
    return NodeClassImage(node_class.address, node_class.node.place, family, known_alias, patterns)


def _behind_al2_family(spec: Cursor, terms: Cursor) -> OS | None:
    """Returns the OS of a custom image with amiFamily AL2, or None if it is unclear.

    Ubuntu boots from AL2's user data too, but has another root device.
    """
    names = [
        term.get(key).text().chars for term in terms.children() for key in ("name", "ssmParameter")
    ]
    systems = set(map(os_named_by, names))
    devices = [
        child.get("deviceName").text().chars for child in spec.get("blockDeviceMappings").children()
    ]
    is_unclear = OS.AL2 not in systems and "/dev/sda1" in devices and "/dev/xvda" not in devices
    return OS.UBUNTU if OS.UBUNTU in systems else None if is_unclear else OS.AL2


def _selects_only_stock(terms: Cursor, os: OS | None) -> bool:
    """Whether each term finds AWS's own images of this system, by a public parameter or name."""
    names = [
        ""
        if _is_narrowed(term)
        else term.get("ssmParameter").text().chars or term.get("name").text().chars
        for term in terms.children()
    ]
    # Bottlerocket's NVIDIA variants have volumes of other sizes.
    is_plain = not (os is OS.BOTTLEROCKET and any("nvidia" in name for name in names))
    return bool(os) and is_plain and not terms.partial and set(map(os_named_by, names)) == {os}


def _image(spec: Cursor, is_alpha: bool) -> Image:
    alias, family = _alias(spec), spec.get("amiFamily")
    chosen = alias if family.absent or (family.unknown and not alias.absent) else family
    name = chosen.text().chars.lower().partition("@")[0] or ("al2" if is_alpha else "")
    os = next((os for os in _FAMILIES if os in (name, name.rstrip("0123456789"))), None)
    terms = spec.get("amiSelector" if is_alpha else "amiSelectorTerms")
    is_custom = alias.absent and not terms.unset
    if is_custom and os is OS.AL2:
        os = _behind_al2_family(spec, terms)
    # Windows aliases take no other version.
    floats = alias.text().chars.endswith("@latest") and not alias.text().chars.startswith(
        OS.WINDOWS
    )
    image = Image(
        os,
        Setting(chosen.text().shown(), State.GIVEN, chosen.place)
        if os and not chosen.absent
        else UNSET,
        custom=is_custom or name == "custom",
        is_stock=is_custom and _selects_only_stock(terms, os),
        chosen_by_instance=True,
        floating=alias.string() if floats else UNSET,
    )
    if not is_custom:
        return image._replace(release=_alias_release(alias))
    # A term that selects by id or tags may bring any image.
    names = [
        term.get("name" if term.get("ssmParameter").absent else "ssmParameter")
        for term in terms.children()
    ]
    place = names[0].place if names else terms.place
    return with_named_versions(image, [name.text().chars for name in names], place)


def _alias_release(alias: Cursor) -> Setting[str]:
    written = alias.string()
    release = (written.value or "").partition("@")[2]
    if written.unknown:
        return written
    return UNSET if release in ("", "latest") else written._replace(value=release)


def _efa_only_interfaces(spec: Cursor) -> int:
    return sum(
        interface.get("interfaceType").string().value == "efa-only"
        and interface.get("networkCardIndex").integer().otherwise(0).value == 0
        for interface in spec.get("networkInterfaces").children()
    )


def _device(mapping: Cursor) -> BlockDevice:
    ebs = mapping.get("ebs")
    return BlockDevice(
        mapping.place,
        ebs.place,
        device=mapping.get("deviceName").string(),
        size=size_in_gib(ebs.get("volumeSize")),
        type=ebs.get("volumeType").string(),
        encrypted=ebs.get("encrypted").boolean(),
        iops=ebs.get("iops").integer(),
        throughput=ebs.get("throughput").integer(),
        snapshot=ebs.get("snapshotID").string(),
        kms_key=ebs.get("kmsKeyID").string(),
        deleted_with_node=ebs.get("deleteOnTermination").boolean(),
        holds_kubelet=bool(mapping.get("rootVolume").boolean().value),
    )


def _second_cluster_security_group(spec: Cursor, inventory: Inventory) -> Setting[bool]:
    """Whether a term's tags match two of the same cluster's security groups."""
    for term in spec.get("securityGroupSelectorTerms").children():
        wanted = {tag.name: tag.string() for tag in term.get("tags").children()}
        for cluster in inventory.clusters if wanted and not term.get("tags").partial else ():
            shared = cluster.tags_on_two_security_groups()
            if all(_selects(value, shared.get(key)) for key, value in wanted.items()):
                place = shared[next(iter(wanted))].place.at_key()
                return Setting(True, State.GIVEN, place)
    return UNSET


def _selects(wanted: Setting[str], tag: Setting[str] | None) -> bool:
    return tag is not None and wanted.given and wanted.value in ("*", tag.value)


def _group(
    manifest: Manifest,
    spec: Cursor,
    users: list[NodePool],
    kubelet: Cursor | None,
    key: str | None,
    inventory: Inventory,
) -> NodeGroup:
    place, is_alpha = manifest.node.place, kubelet is None
    image = _image(spec, is_alpha)._replace(may_be_patched=manifest.may_be_patched)
    mappings, script = spec.get("blockDeviceMappings"), spec.get("" if is_alpha else "userData")
    devices = tuple(map(_device, mappings.children()))
    metadata = spec.get("metadataOptions")
    hops = 1 if manifest.api_version.endswith("/v1") else 2
    user_data = UserData(script.text(), ((script.place, script.text()),), launcher_joins=True)
    template = Template(
        "generated",
        devices,
        devices_known=mappings.unset or (bool(devices) and not mappings.partial),
        hop_limit=metadata.get("httpPutResponseHopLimit").integer().otherwise(hops, Whose.LAUNCHER),
        tokens=metadata.get("httpTokens").string().otherwise("required", Whose.LAUNCHER),
        monitoring=spec.get("detailedMonitoring").boolean(),
        user_data=user_data,
        editor=MappingEditor(KARPENTER, spec, mappings, devices),
        second_cluster_security_group=_second_cluster_security_group(spec, inventory),
    )
    # On AL2023 Karpenter's settings are merged key by key. Elsewhere they replace the defaults.
    boot = read_user_data(
        user_data,
        image.os,
        place,
        kubelet,
        None,
        image.os in (OS.AL2, OS.BOTTLEROCKET),
        quotes_numbers=True,
        maps_are_node_configs=image.os is OS.AL2023,
    )
    dropped = limits.in_class(manifest)
    # Before 1.0, which may serve v1beta1, Karpenter put its own NodeConfig first.
    if image.os is OS.AL2023 and kubelet and not manifest.api_version.endswith("v1beta1"):
        boot, overridden = overridden_fields(boot, kubelet)
        dropped += overridden
    if image.os is OS.BOTTLEROCKET and kubelet:
        boot, overridden = overridden_settings(boot, kubelet)
        dropped += overridden
        if spec.get("instanceStorePolicy").string().value == "RAID0":
            boot = beside_the_policy(boot)
    types: Setting[tuple[str, ...]] = unresolved(place)
    if users and all(pool.instance_types is not None for pool in users):
        names = sorted({name for pool in users for name in pool.instance_types or ()})
        types = Setting(tuple(names), State.GIVEN, place)
    defaults = _DEFAULT_SIZES.get(image.os) if image.os and mappings.unset else None
    return NodeGroup(
        address=manifest.address,
        key=key,
        kind="karpenter",
        launcher=Launcher(Tool.KARPENTER, manifest.api_version.rpartition("/")[2]),
        place=place,
        call=place,
        image=image,
        template=template,
        volumes=effective_volumes(image, template, place, UNSET, defaults, mappings.unset),
        boot=boot,
        kubernetes_version=inventory.kubernetes_version,
        instances=Instances(
            types,
            store_policy=spec.get("instanceStorePolicy").string(),
            efa_only_interfaces=_efa_only_interfaces(spec),
        ),
        dropped=tuple(dropped),
        pools=tuple(users),
    )
