"""Keys that a source does not know, values that it refuses, and inputs that are switched off."""

from __future__ import annotations

import re

from eksnglint.checks.launch import is_set_under_a_dead_key
from eksnglint.checks.registry import (
    Fault,
    Faults,
    about,
    dropped_inputs,
    dropped_rule,
    inventory_rule,
)
from eksnglint.checks.storage import size_that_carries
from eksnglint.data import modules
from eksnglint.model.change import Proposal
from eksnglint.model.dropped import (
    Dropped,
    FailsValidation,
    Misplaced,
    RefusalKind,
    RefusedKey,
    RefusedValue,
    Replacement,
    RoleSwitch,
    UnknownArgument,
    UnreadKey,
)
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import State
from eksnglint.resources.inventory import Inventory

_NO_ENTRY_NAME = "must be a map of named entries, but holds the fields of a single entry"
_NAME_THE_ENTRY = "wrap them in a name of your choice, such as main = {{ ... }}"
# What is wrong with the value, and the remedy.
_REFUSALS: dict[RefusalKind, tuple[str, str]] = {
    "wrong-type": ("must be {wanted}, not {found}", "write it as {wanted}"),
    "groups-in-list": (
        "must be {wanted}, not {found}",
        "write a map with each group's name as its key",
    ),
    "missing-key": ("lacks the required key {wanted}", "add {wanted}"),
    "missing-device": ("has no {wanted}", 'add one, such as {wanted} = "/dev/xvda"'),
    "null": (
        "is null, which this module version does not accept",
        "leave the key out, or give its optional() a default",
    ),
    "taint-as-text": ("must hold one object for each taint", "write {wanted}"),
    "not-for-self-managed": (
        "is not allowed on a self-managed group",
        "remove it and set {wanted}",
    ),
    "custom-type": (
        'is "CUSTOM", which has no user data template',
        "set the {name} that the image is built from, or {wanted}",
    ),
    "short-key": (
        "is too short a key: it names the launch template, which needs 3 characters",
        "use a longer key, or set {wanted}",
    ),
    "no-entry-name": (_NO_ENTRY_NAME, _NAME_THE_ENTRY),
}
# What renaming an ignored key would change, with a pattern for the new key's name.
_STAKES = {
    "": r"^(disk_|root_|volume_|block_device)|tags$"
    r"|^(device_name|ebs|iops|throughput|encrypted|kms_key_id)$",
    "network access": r"security_group|subnet|network|remote_access|key_name|public_ip"
    r"|^http_|metadata",
    "IAM": r"iam_|role|polic(y|ies)_arn",
    "capacity": r"^(min|max|desired|asg)_|instance_|capacity|spot|_node_groups$",
    "scheduling": r"labels|taints|^(key|value|effect)$",
}


def _at_stake(key: str) -> str:
    """Returns what this key affects, or "" for storage and tags, which `--fix` may change."""
    stakes = (stake for stake, pattern in _STAKES.items() if re.search(pattern, key))
    return next(stakes, "node settings")


def _replace_with(
    instead: Replacement | None, was_ignored: bool = False
) -> tuple[str, Proposal | None]:
    if instead is None:
        return "remove it", None
    if instead.is_guess:
        return f"did you mean {instead.key}?", None
    if instead.is_set_too:
        return f"remove it: {instead.key} is also set, and takes effect", None
    remedy = f"use {instead.key} {instead.note}".rstrip()
    if instead.change is None:
        return remedy, None
    return remedy, Proposal(
        f"rename it to {instead.key}",
        (instead.change,),
        instead.replaces_nodes,
        unsafe=_at_stake(instead.key) if was_ignored else "",
    )


def _no_such_variable(reason: UnknownArgument) -> str:
    why = f"Module {reason.release} has no such variable."
    if reason.is_in_allowed_release:
        why += " The version constraint allows that release, so a fresh init installs it."
    return why


def _maybe_unread(dropped: Dropped, reason: UnreadKey) -> Fault:
    """Reports a key that a newer release may read, without advising its removal."""
    why = (
        f"Module {'.'.join(map(str, modules.releases()[-1]))}, the newest that eksnglint knows, "
        "does not read this key here. The version constraint allows a newer release, which may "
        "read it."
    )
    remedy = "run `terraform init`, so that eksnglint can look the key up in the installed module"
    if reason.instead:
        remedy = f"did you mean {reason.instead.key}? If not, {remedy}"
    return about(dropped, "may have no effect", why, remedy)._replace(severity="note")


def _unread(dropped: Dropped, reason: UnreadKey) -> Fault:
    if reason.newer_may_read:
        return _maybe_unread(dropped, reason)
    why = f"Module {reason.release} "
    if reason.group_kind:
        why += f"does not read it on {reason.group_kind} groups, and Terraform gives no warning."
    else:
        why += f"reads only these keys there: {', '.join(sorted(reason.keys_read))}."
    if reason.arrived_in:
        why += f" It was added in {reason.arrived_in}."
    elif reason.last_read_in:
        why += f" The last release to read it was {reason.last_read_in}."
    if reason.companions:
        why += f" The same goes for {', '.join(reason.companions)}."
    fault = about(dropped, "has no effect", why, *_replace_with(reason.instead, was_ignored=True))
    if dropped.changes_nothing and not fault.proposal:
        fault = fault._replace(help="remove it: the nodes are the same without it")
    if reason.instead and reason.instead.is_set_too:
        return fault._replace(severity="note")
    # A key that resembles no known key may only be the author's annotation.
    is_stray = not reason.instead and not reason.is_read_elsewhere
    return fault._replace(severity=fault.severity or "warning") if is_stray else fault


def _not_in_schema(dropped: Dropped, reason: RefusedKey) -> Fault:
    why = "eksctl rejects the file"
    if reason.by == "Karpenter":
        why = (
            "kubectl rejects the object, and tools without strict validation silently drop the key"
        )
    elif reason.is_ignored:
        why = "eksctl accepts a key that is in the wrong case, and then ignores it"
    remedy, changes = reason.advice.text, reason.advice.changes
    if reason.taken_by:
        remedy, changes = (
            f"remove it, or move the group to {reason.taken_by}, which supports it",
            (),
        )
    # If the key may have been ignored so far, running nodes lack the setting and a fix changes
    # them.
    may_have_nodes = reason.is_ignored or reason.by == "Karpenter"
    stakes = (_at_stake(re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()) for key in reason.meant)
    unsafe = next(filter(None, stakes), "") if may_have_nodes else ""
    proposal = Proposal(remedy, changes, may_have_nodes, unsafe=unsafe) if changes else None
    fault = about(dropped, "is not a valid key here", f"{why}.", remedy, proposal)
    if reason.meant or reason.taken_by:
        return fault
    why = f"{why}. It may be valid in a release newer than those that eksnglint knows."
    return fault._replace(why=why, severity="note")


@inventory_rule("unknown-node-group-key")
def unknown_node_group_key(inventory: Inventory) -> Faults:
    for dropped, subject in dropped_inputs(inventory):
        for fault in _unknown_key(dropped):
            if not isinstance(subject, str):
                fault = _in_view_of_its_group(fault, dropped, subject, inventory)
            yield fault._replace(subject=subject)


def _in_view_of_its_group(
    fault: Fault, key: Dropped, group: NodeGroup, inventory: Inventory
) -> Fault:
    if size := size_that_carries(key, group, inventory):
        remedy = f"move it together with {size.name}; the fix for that finding moves both"
        return fault._replace(help=remedy, severity="note")
    least, most, desired = (
        group.scaling.min_size,
        group.scaling.max_size,
        group.scaling.desired_size,
    )
    above = {least.name: (desired, most), desired.name: (most,)}.get(
        key.meant.key if key.meant else "", ()
    )
    asked = key.setting.value if isinstance(key.setting.value, int) else 0
    too_low = [
        setting.name
        for setting in above
        if setting.unset
        and setting.value is not None
        and setting.value < asked
        and not is_set_under_a_dead_key(setting.name, group)
    ]
    if too_low:
        return fault._replace(help=f"{fault.help}, and raise {' and '.join(too_low)} to match")
    return fault


def _unknown_key(dropped: Dropped) -> Faults:
    name = dropped.setting.name
    match dropped.reason:
        case RefusedKey() as reason:
            yield _not_in_schema(dropped, reason)
            return
        case UnreadKey() as reason:
            fault = _unread(dropped, reason)
        case UnknownArgument(fails_plan=False) as reason:
            why = _no_such_variable(reason)
            remedy, proposal = _replace_with(reason.instead, was_ignored=True)
            fault = about(dropped, "has no effect", why, remedy, proposal)
        case Misplaced("no-entry-name", release):
            why = (
                f"Module {release} treats each field as a separate entry, and finds no settings "
                "in it."
            )
            fault = about(dropped, _NO_ENTRY_NAME, why, _NAME_THE_ENTRY.format())
        case Misplaced("in-defaults", release):
            why = f"Module {release} reads {name} from each group only."
            fault = about(
                dropped, "has no effect in the group defaults", why, "set it on the group"
            )
        case Misplaced("in-list", release, taken_by):
            why = f"Module {release} reads {name} as one object; {taken_by} also accepted a list."
            fault = about(
                dropped, "is a list, so every setting in it is ignored", why, "remove the [ ]"
            )
        case _:
            return
    if dropped.serves_others:
        fault = fault._replace(proposal=None)
    is_empty = dropped.setting.state is State.DEFAULT
    yield fault._replace(severity="note") if is_empty else fault


@dropped_rule("invalid-module-input")
def invalid_module_input(dropped: Dropped) -> Faults:
    match dropped.reason:
        case RefusedValue(problem, wanted, found, release):
            effect, remedy = (
                words.format(name=dropped.setting.name, wanted=wanted, found=found)
                for words in _REFUSALS[problem]
            )
            yield about(dropped, effect, f"The plan fails on it with module {release}.", remedy)
        case UnknownArgument(fails_plan=True) as reason:
            effect = "is not an argument of this module version, so the plan fails"
            remedy, proposal = _replace_with(reason.instead)
            # The plan never ran, so there are no nodes that fixing it could replace.
            proposal = proposal and proposal._replace(replaces_nodes=False)
            yield about(dropped, effect, _no_such_variable(reason), remedy, proposal)


def _fails_validation(dropped: Dropped, is_volume: bool) -> Faults:
    if isinstance(reason := dropped.reason, FailsValidation) and reason.is_volume is is_volume:
        message = f"{reason.subject or dropped.setting.name} {reason.demand}"
        why, changes = f"{reason.by} rejects it.", reason.changes
        proposal = Proposal(reason.remedy, changes, replaces_nodes=False) if changes else None
        fault = about(dropped, "", why, reason.remedy, proposal)._replace(message=message)
        if not reason.is_sure:
            why = f"{why} It may be valid in a release newer than those that eksnglint knows."
            fault = fault._replace(why=why, severity="note")
        yield fault


@dropped_rule("refused-setting")
def refused_setting(dropped: Dropped) -> Faults:
    return _fails_validation(dropped, is_volume=False)


@dropped_rule("ebs-parameter-mismatch")
def refused_volume_setting(dropped: Dropped) -> Faults:
    return _fails_validation(dropped, is_volume=True)


@dropped_rule("iam-role-arn-ignored")
def iam_role_arn_ignored(dropped: Dropped) -> Faults:
    if not isinstance(dropped.reason, RoleSwitch):
        return
    creates = dropped.reason.creates
    if creates.value:
        why = f"The module creates its own role unless {creates.name} is false on the group."
        remedy = f"set {creates.name} = false on the group"
        if dropped.reason.cluster_has_one_too:
            remedy += "; the module's top-level input of that name controls only the cluster's role"
    else:
        why = f"With {creates.name} = false the module attaches nothing to the role."
        remedy = "attach the policies where the role is declared"
    yield about(dropped, "has no effect", why, remedy)
