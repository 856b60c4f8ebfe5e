"""Checks which launch template a group gets, and the settings that conflict with it."""

from __future__ import annotations

from eksnglint.checks.launch import REFUSED
from eksnglint.checks.registry import (
    Fault,
    Faults,
    about,
    dropped_rule,
    group_rule,
    inventory_rule,
    stated,
)
from eksnglint.cluster.addons import OTHER_CAPACITY
from eksnglint.model.change import Proposal
from eksnglint.model.dropped import (
    BesideTemplate,
    BrokenReference,
    Dropped,
    RefusedValue,
    TemplateOff,
    UnattachedRules,
)
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory

_LOSES = "which loses the node security group, encryption, IMDS settings and user data"
# What a managed AL2023 group gets when it has no launch template.
_AL2023_METADATA_OPTIONS = {
    "http_endpoint": "enabled",
    "http_tokens": "required",
    "http_put_response_hop_limit": "1",
}


def never_asked_for(dropped: Dropped, reason: TemplateOff) -> Fault:
    """Reports a setting that needs a launch template, on a release where that is opt-in."""
    switch = f"{reason.switch} = true"
    why = (
        f"Module {reason.opt_in_release} uses it only in the launch template that it creates when "
        f"{switch}."
    )
    remedy = "set it in the template you refer to" if reason.refers_to_one else f"set {switch}"
    return about(dropped, "has no effect", why, remedy)


@group_rule("launch-template-setting-ignored")
def launch_template_setting_ignored(group: NodeGroup, inventory: Inventory) -> Faults:
    keys = group.keys
    for dropped in group.dropped:
        if not isinstance(reason := dropped.reason, TemplateOff):
            continue
        if reason.opt_in_release:
            if not dropped.is_user_data:  # user-data-ignored reports those.
                yield never_asked_for(dropped, reason)
            continue
        off = f"{reason.switch} = false"
        why = f"With {off} the module creates no launch template, and this setting needs one."
        remedy = "set it in the launch template that the group refers to"
        if not reason.refers_to_one:
            off += f' and {reason.blank_name} = ""' if reason.blank_name else ""
            remedy = (
                f"remove {off}, and move any {keys.disk_size} to {keys.mapped_size} in "
                f"{keys.mappings}"
            )
            if group.access.ssh_key.asked and (access := group.access.block):
                remedy += (
                    f"; replace {access.name}, which cannot be used with a launch template, with "
                    f"{keys.key_pair}"
                )
        if _asks_for_default_metadata_options(dropped, group):
            dropped = dropped._replace(changes_nothing=True)
            why += " EKS gives AL2023 nodes these values anyway."
            remedy = "remove it: the nodes are the same without it"
        yield about(dropped, "has no effect", why, remedy)


def _asks_for_default_metadata_options(dropped: Dropped, group: NodeGroup) -> bool:
    asked = dropped.setting.value
    return (
        dropped.setting.name == "metadata_options"
        and (group.kind, group.template.kind, group.os) == ("managed", "none", OS.AL2023)
        and isinstance(asked, dict)
        and all(
            value is None or str(value) == _AL2023_METADATA_OPTIONS.get(key)
            for key, value in asked.items()
        )
    )


@inventory_rule("launch-template-setting-ignored")
def security_group_rules_ignored(inventory: Inventory) -> Faults:
    for cluster in inventory.clusters:
        for dropped in cluster.dropped:
            if not isinstance(reason := dropped.reason, UnattachedRules):
                continue
            if len(cluster.groups) < len(inventory.groups):
                continue
            why = (
                f"With {reason.switch} = false no group has the launch template that attaches the "
                "node security group. Nodes get the cluster's primary security group instead, "
                "which allows all egress."
            )
            remedy = (
                "let the module create the launch template, or put the rules on the primary "
                "security group"
            )
            fault = about(dropped, "does not apply to any node", why, remedy)
            fault = fault._replace(severity="warning", unless=(OTHER_CAPACITY,))
            yield from (fault._replace(subject=group) for group in cluster.groups)


@dropped_rule("launch-template-reference-broken")
def launch_template_reference_broken(dropped: Dropped) -> Faults:
    match dropped.reason:
        case BrokenReference("own-template-wins", creates, change=change):
            why = (
                f"The module creates and attaches its own launch template unless {creates} is "
                "false."
            )
            remedy = (
                f"add {creates} = false, and move this group's launch template settings into your "
                "own template"
            )
            held_back = "the group would lose every setting in the module's launch template"
            proposal = change and Proposal(remedy, (change,), held_back=held_back)
            yield about(dropped, "is never attached", why, remedy, proposal)
        case BrokenReference("none-attached", creates, no_template=no_template):
            why = f"With {no_template}, no template is attached at all."
            remedy = f"set {creates} = false instead of {no_template}"
            yield about(dropped, "is never attached", why, remedy)
        case BrokenReference(problem, _, reference, no_template):
            why = f"The group still uses a launch template, but {reference} is empty."
            if problem == "no-name":
                why = (
                    "The group refers to a launch template named after its key, which nothing "
                    "creates."
                )
            remedy = f"remove it, or set {reference}"
            if no_template:
                remedy += f"; for no template at all set {no_template}, {_LOSES}"
            effect = "is false, but there is no launch template to attach, so the apply fails"
            yield about(dropped, effect, why, remedy)


@group_rule("launch-template-conflict")
def launch_template_conflict(group: NodeGroup, inventory: Inventory) -> Faults:
    template, keys = group.template, group.keys
    if group.kind != "managed" or not template.attached:
        return
    for dropped in group.dropped:
        if isinstance(dropped.reason, BesideTemplate):
            effect = f"cannot be used with {dropped.reason.template_key}"
            yield about(
                dropped, effect, "eksctl rejects the file.", "move it into the launch template"
            )
    # The provider does not send a size of 0.
    if (size := group.request.disk_size).surely_asked and size.value != 0:
        device = group.data_volume.device if group.data_volume else "the data volume"
        message = f"{stated(size)} cannot be used with a launch template"
        remedy = f"remove it, and set {keys.mapped_size} for {device} in the launch template"
        if not (inventory.encrypts_by_default or (group.data_volume and group.data_volume.mapping)):
            remedy += ", with encrypted = true"
        yield Fault(size.place, message, REFUSED, remedy)
    if group.access.ssh_key.surely_asked and (access := group.access.block):
        message = f"{access.name} cannot be used with a launch template"
        remedy = f"remove it, and use {keys.key_pair} with a security group"
        yield Fault(access, message, REFUSED, remedy)
    types, single = group.instances.types, template.instance_type
    if types.surely_asked and single.surely_asked:
        message = "the instance type is set on both the group and its launch template"
        related = ((single.place, "also set here"),)
        yield Fault(types.place, message, REFUSED, "keep one of the two", related=related)
    elif types.value and single.surely_asked and template.kind == "outside":
        message = (
            "the launch template sets an instance type, which conflicts with the group's default, "
            f"{types.value[0]}"
        )
        yield Fault(single.place, message, REFUSED, f"move it to the group's {types.name}")
    for name, setting in template.prohibited:
        message = f"a managed group's launch template cannot set {name}"
        yield Fault(setting.place, message, REFUSED, "remove it")


def _is_misspelt(missing: Place, group: NodeGroup) -> bool:
    """Whether an ignored key in the same block is a misspelling of it, and already reported."""
    return any(
        dropped.meant
        and dropped.meant.key == missing.name
        and dropped.setting.place.parent == missing.parent
        for dropped in group.dropped
    )


@group_rule("root-device-name-mismatch")
def mapping_without_device(group: NodeGroup, inventory: Inventory) -> Faults:
    data = group.data_volume
    fails_plan = any(isinstance(dropped.reason, RefusedValue) for dropped in group.dropped)
    for mapping in group.template.devices if data and not fails_plan else ():
        if data and mapping.device.unset and not mapping.device.value and mapping.size.asked:
            key = mapping.device.name
            if _is_misspelt(mapping.device.place, group):
                continue
            message = (
                f"this mapping has no {key}, so its {mapping.size.name} does not apply to any "
                "volume"
            )
            remedy = f"set {key}" if data.mapping else f"set {key} to {data.device}"
            yield Fault(mapping.place.at_key(), message, help=remedy)


@group_rule("launch-template-latest-drift")
def launch_template_latest_drift(group: NodeGroup, inventory: Inventory) -> Faults:
    version, keys = group.template.version, group.keys
    numbers = {"$Latest": keys.latest_template_version, "$Default": keys.default_template_version}
    if group.kind == "managed" and group.template.attached and version.value in numbers:
        why = (
            "EKS stores the version number instead of this name, so the state never matches the "
            "configuration."
        )
        message = f"{stated(version)} shows as a change in every plan"
        remedy = f"set {version.name} to the template's {numbers[version.value]}"
        yield Fault(version.place, message, why, remedy)
