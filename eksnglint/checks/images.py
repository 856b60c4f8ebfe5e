"""Whether the image suits the instances and the Kubernetes version."""

from __future__ import annotations

import re

from eksnglint.checks.registry import Fault, Faults, about, dropped_rule, group_rule, stated
from eksnglint.cluster.remedies import Remedy
from eksnglint.data import amis, kubernetes
from eksnglint.data.instances import InstanceType, instance_type
from eksnglint.data.platform import EKS_INSTANCE_TYPE
from eksnglint.model.change import Proposal
from eksnglint.model.dropped import Dropped, ReleaseNotPinned
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.quantity import Minor, dotted, parse_minor_version, parse_release
from eksnglint.model.setting import Place, Setting
from eksnglint.resources.inventory import Inventory


def _stock_type(group: NodeGroup) -> amis.AmiType | None:
    """The AMI type of a group whose image is picked by type alone."""
    image = group.image
    if image.custom is not False or image.chosen_by_instance or image.type.unknown:
        return None
    # Whichever Amazon Linux EKS picks by default, it is the plain x86 one.
    return amis.ami_type(image.type.value or "AL2023_x86_64_STANDARD")


def _types_place(group: NodeGroup) -> Place:
    """Returns where the instance types are set or, if they are defaults, where the AMI type is."""
    choices = (group.instances.types, group.template.instance_type, group.image.type)
    return next((setting.place for setting in choices if setting.given), group.place.at_key())


def _switch_to(group: NodeGroup, ami: amis.AmiType, arch: str, accelerator: str) -> str:
    key = group.image.type.name
    if group.image.is_type_fixed:
        return f"set {key} to an image for {arch} {accelerator}".strip()
    also = f", and {group.image.type_advice}" if group.image.type_advice else ""
    wanted = (ami.os, arch, accelerator, ami.fips)
    for other in amis.all_ami_types():
        if (other.os, other.arch, other.accelerator, other.fips) == wanted:
            return f'set {key} = "{other.name}"{also}'
    return f"set {key} to a type for {arch} {accelerator}".strip() + also


def _named(group: NodeGroup) -> str:
    return group.image.type.value or "the default AMI type"


@group_rule("ami-architecture-mismatch")
def ami_architecture_mismatch(group: NodeGroup, inventory: Inventory) -> Faults:
    if (ami := _stock_type(group)) is None:
        return
    why = "The apply fails, but only after the cluster has been created."
    known: list[InstanceType] = [*filter(None, map(instance_type, group.allowed_types))]
    if wrong := [instance_type for instance_type in known if instance_type.arch != ami.arch]:
        message = f"{wrong[0].name} is {wrong[0].arch}, but {_named(group)} is for {ami.arch}"
        has_gpus = all(instance_type.gpu_maker == "nvidia" for instance_type in known)
        remedy = _switch_to(group, ami, wrong[0].arch, ami.accelerator or "nvidia" * has_gpus)
        is_mixed = len(wrong) < len(known)
        if group.image.type.given and not (
            group.instances.types.given or group.template.instance_type.given
        ):
            remedy = f"choose {ami.arch} instance types instead of the default"
        related = ((group.image.type.place, "the AMI type"),) if group.image.type.given else ()
        yield Fault(
            _types_place(group),
            message,
            why,
            "use a separate group for each CPU architecture" if is_mixed else remedy,
            related=related,
        )
    is_default = (
        group.instances.types.unset
        and group.template.instance_type.unset
        and not group.allowed_types
    )
    if (
        ami.arch == "arm64"
        and is_default
        and group.kind == "managed"
        and group.instances.capacity_type.value != "CAPACITY_BLOCK"
    ):
        default = f"the default instance type, {EKS_INSTANCE_TYPE}"
        message = f"{ami.name} is for arm64, but {default}, is x86_64"
        yield Fault(
            group.image.type.place,
            message,
            why,
            f"set {group.keys.instance_types} to Graviton types",
        )


@group_rule("gpu-without-accelerated-ami")
def gpu_without_accelerated_ami(group: NodeGroup, inventory: Inventory) -> Faults:
    ami = _stock_type(group)
    if ami is None or ami.accelerator or ami.os is OS.WINDOWS or not group.allowed_types:
        return
    types = [instance_type(name) for name in group.allowed_types]
    all_fit = all(
        instance_type and instance_type.gpu_maker == "nvidia" and instance_type.arch == ami.arch
        for instance_type in types
    )
    if all_fit:
        message = (
            f"{group.allowed_types[0]} has an NVIDIA GPU, but {_named(group)} has no driver for it"
        )
        remedy = _switch_to(group, ami, ami.arch, "nvidia")
        why = "You pay for the GPU, but the node never advertises it, so no pod can use it."
        driver = Remedy("the GPU operator", software=("gpu-operator",))
        yield Fault(_types_place(group), message, why, remedy, unless=(driver,))


@group_rule("ami-unsupported-version")
def ami_unsupported_version(group: NodeGroup, inventory: Inventory) -> Faults:
    image, version = group.image, group.kubelet_version
    last = amis.last_kubernetes_version(image.os)
    chosen_by = image.type if image.custom is False else image.built_for
    if last and version and version > last and chosen_by.value:
        default = "" if chosen_by.given else ", the default here,"
        message = (
            f"AL2{default} has no image for Kubernetes {dotted(version)}; the last version it "
            f"supports is {dotted(last)}"
        )
        yield Fault(
            chosen_by.place,
            message,
            "The apply fails.",
            "move to AL2023 or Bottlerocket, and port the user data",
        )


@group_rule("ami-release-version-mismatch")
def ami_release_version_mismatch(group: NodeGroup, inventory: Inventory) -> Faults:
    release, version = group.request.release_version, group.kubernetes_version
    # Bottlerocket's releases end in a commit hash, and carry the OS version, not Kubernetes'.
    is_dated = (
        re.fullmatch(r"\d+\.\d+\.\d+-20\d{6}", release.value or "")
        and group.os is not OS.BOTTLEROCKET
    )
    built_for = parse_minor_version(release.value) if is_dated else None
    if built_for and version and built_for != version:
        message = (
            f"release {release.value} is for Kubernetes {dotted(built_for)}, but "
            f"the group is on {dotted(version)}"
        )
        fault = Fault(
            release.place,
            message,
            "EKS rejects a release that was built for another Kubernetes version.",
            f"use a {dotted(version)} release",
        )
        # With no version of its own, an existing group may rightly lag behind its cluster.
        yield fault._replace(severity="warning") if group.request.version.unset else fault
    elif version := group.kubelet_version:
        yield from _older_than_the_first_image(group, version)


def pinned_release(group: NodeGroup) -> Setting[str]:
    """The release of a stock image, however the source pins it."""
    return group.request.release_version if group.image.release.unset else group.image.release


def release_date(release: Setting[str]) -> str | None:
    """Returns an Amazon Linux release's changelog name, such as v20250519 for 1.33.0-20250519."""
    date = re.search(r"(?:^v|-)(20\d{6})$", release.value or "")
    return f"v{date[1]}" if date else None


def _older_than_the_first_image(group: NodeGroup, version: Minor) -> Faults:
    release, first = pinned_release(group), kubernetes.first_image(group.os, version)
    if first is None or group.os is None:
        return
    if group.os is OS.BOTTLEROCKET:
        pinned, needed = parse_release(release.value), parse_release(first)
        # Our data is by minor release, so a patch of the previous minor may have had the image.
        is_older = pinned and needed and (pinned[0], pinned[1] + 1) < needed[:2]
    else:
        is_older = (release_date(release) or first) < first
    if is_older:
        yield Fault(
            release.place,
            f"{group.os.label} release {release.value} has no image for Kubernetes "
            f"{dotted(version)}",
            f"Images for {dotted(version)} start with {first}. No image is found, so no new node "
            "is launched.",
            f"pin {first} or a later release",
            severity="warning",
        )


@dropped_rule("ami-release-version-ignored")
def ami_release_version_ignored(dropped: Dropped) -> Faults:
    if not isinstance(reason := dropped.reason, ReleaseNotPinned):
        return
    key, proposal = reason.by.name, None
    if reason.problem == "custom-image":
        why, remedy = (
            f"When {key} is set, the module does not pass the release version to EKS.",
            "keep one of the two",
        )
    elif reason.problem == "null-image":
        why = (
            f"The module treats a null {key} as a custom AMI, and does not pass the release "
            "version to EKS."
        )
        remedy = f'pass {key} = "" instead of null'
    else:
        state = "is true" if reason.by.given else f"defaults to true from {reason.default_since}"
        why, remedy = f"{key} {state}, so each new image rolls the nodes.", f"set {key} = false"
        held_back = "nodes that already run a newer release would go back to the pinned one"
        proposal = reason.change and Proposal(remedy, (reason.change,), held_back=held_back)
    yield about(dropped, "does not pin the image", why, remedy, proposal)


@group_rule("custom-ami-conflict")
def custom_ami_conflict(group: NodeGroup, inventory: Inventory) -> Faults:
    image_id = group.template.image_id
    if group.kind != "managed" or not image_id.surely_asked:
        return
    for setting in (group.request.ami_type, group.request.version, group.request.release_version):
        if (setting.surely_asked or setting.value) and setting.value != "CUSTOM":
            message = (
                f"{stated(setting)} cannot be used with a launch template that sets {image_id.name}"
            )
            why = (
                "EKS rejects an AMI type, Kubernetes version or release version on a group with a "
                "custom AMI."
            )
            related = ((image_id.place, "the image"),)
            if remedy := group.image.conflict_advice:
                yield Fault(group.place.at_key(), message, why, remedy, related=related)
            else:
                yield Fault(setting.place, message, why, f"remove {setting.name}", related=related)


@group_rule("floating-ami")
def floating_ami(group: NodeGroup, inventory: Inventory) -> Faults:
    if (floating := group.image.floating).place.sites:
        why = "Each new AMI release replaces the nodes without a change to your code."
        name = f"the default {floating.name}" if floating.unset else floating.name
        yield Fault(floating.place, f"{name} follows the newest image", why, "pin a release")
