"""Whether the node can read its user data at all."""

from __future__ import annotations

from eksnglint.checks.launch_template import never_asked_for
from eksnglint.checks.names import ami_type_meant
from eksnglint.checks.registry import Fault, Faults, about, dropped_rule, group_rule
from eksnglint.cluster.images import written_ami_type
from eksnglint.model.boot import UserDataError
from eksnglint.model.change import Proposal, RenameKey, SetValue
from eksnglint.model.dropped import (
    Dropped,
    MistypedSetting,
    NoScripts,
    NotRendered,
    TemplateOff,
    UnknownSetting,
)
from eksnglint.model.finding import Severity
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS, Tool
from eksnglint.resources.inventory import Inventory

_FORMATS = {
    "toml": "Bottlerocket TOML",
    "mime": "a MIME archive",
    "shell": "a bare script",
    "nodeconfig": "a bare NodeConfig",
    "powershell": "PowerShell",
    "other": "plain text",
}


def _is_merged_by_eks(group: NodeGroup) -> bool:
    return group.kind == "managed" and group.image.custom is False


def wrong_format(group: NodeGroup) -> tuple[str, str] | None:
    """Returns the message and the remedy if the user data has the wrong format for the node."""
    format, system = group.boot.format, group.os and group.os.label
    if format not in _FORMATS:
        return None
    is_given = f"its user data is {_FORMATS[format]}"
    if group.os is OS.BOTTLEROCKET and format != "toml":
        return (
            f"the node runs Bottlerocket, which reads only TOML, but {is_given}",
            "write TOML settings",
        )
    if group.os in ANY_AMAZON_LINUX and format in ("toml", "powershell"):
        return (
            f"the node runs {system}, but {is_given}",
            "use the operating system that the user data was written for",
        )
    if group.os in ANY_AMAZON_LINUX and _is_merged_by_eks(group) and format != "mime":
        message = (
            f"EKS accepts only MIME multipart user data for {system}, but this is "
            f"{_FORMATS[format]}"
        )
        return message, "wrap it in a MIME multipart archive, as cloudinit_config does"
    return None


@dropped_rule("user-data-ignored")
def user_data_ignored(dropped: Dropped) -> Faults:
    match dropped.reason:
        case NotRendered(format, switch, advice):
            prints = (
                f"includes this input only with {switch}" if switch else "never includes this input"
            )
            why = f"The module renders {format.label} user data here, which {prints}."
            yield about(dropped, "never reaches the node", why, advice)
        case NoScripts(os, instead):
            yield about(
                dropped, f"cannot run on {os.label}", "eksctl rejects the file.", f"use {instead}"
            )
        case TemplateOff() as reason if reason.opt_in_release and dropped.is_user_data:
            yield never_asked_for(dropped, reason)


@group_rule("user-data-ignored")
def node_config_part_ignored(group: NodeGroup, inventory: Inventory) -> Faults:
    for place, problem, advice, is_sure in () if wrong_format(group) else group.boot.unread:
        if problem == "later-document":
            why = "nodeadm reads only the first YAML document of a part."
            remedy = "merge it into the first, or give it a MIME part of its own"
            yield Fault(place, "this document never reaches the node", why, remedy)
        elif problem == "unknown-mount":
            why = "nodeadm ignores names that it does not know."
            yield Fault(
                place, "this entry of disabledMounts is not a known mount", why, advice.text
            )
        else:
            why = "nodeadm and the kubelet ignore keys that they do not know."
            proposal = Proposal(advice.text, advice.changes, unsafe="node settings")
            fault = Fault(place, f"{place.name} is not a NodeConfig key here", why, advice.text)
            if not is_sure:
                why += " This key may be valid in a release newer than those that eksnglint knows."
                fault = fault._replace(why=why, severity="note")
            yield fault._replace(proposal=proposal if advice.changes else None)


@group_rule("user-data-wrong-format")
def user_data_wrong_format(group: NodeGroup, inventory: Inventory) -> Faults:
    boot, user_data = group.boot, group.template.user_data
    advice = user_data.format_advice
    if ami_type_meant(written_ami_type(group, inventory).value):
        return  # The module chose the format by a misspelt name, which ami-type-unknown reports.
    if wrong := wrong_format(group):
        places = [place for place, _ in user_data.inputs]
        switches = [place for place, text in user_data.inputs if not text.chars]
        place = (switches or places or [group.place])[0].at_key()
        yield Fault(
            place, wrong[0], "The apply fails, or the node never joins.", advice or wrong[1]
        )
        return
    if group.os is OS.AL2023 and boot.bootstrap_call:
        why = "On AL2023, bootstrap.sh only exits with an error. nodeadm joins the node instead."
        message = "the node runs AL2023, but its user data calls bootstrap.sh"
        yield Fault(
            boot.bootstrap_call, message, why, advice or "move the settings to a NodeConfig"
        )
    for place in boot.skipped_node_configs:
        if group.os is OS.AL2:
            message, remedy = "the node runs AL2, which does not read a NodeConfig", "use AL2023"
        else:
            message = "this NodeConfig is skipped, as its MIME part has another content type"
            remedy = "set the part's Content-Type to application/node.eks.aws"
            if group.launcher.tool is Tool.EKSCTL:
                message = "this NodeConfig is run as a shell script"
                remedy = "move it to overrideBootstrapCommand"
        yield Fault(place, message, help=remedy)


def _severity(error: UserDataError, group: NodeGroup) -> Severity | None:
    """Returns the error's severity, or None if this group's user data parser tolerates it."""
    if error.unless_merged and group.kind == "managed" and not group.image.custom:
        return None
    if not error.strict_only or _is_merged_by_eks(group):
        return "error" if error.confirmed else "warning"
    is_strict = group.os is OS.AL2023 or (group.kind == "karpenter" and group.os is OS.AL2)
    return "error" if is_strict else None


@group_rule("user-data-invalid")
def user_data_invalid(group: NodeGroup, inventory: Inventory) -> Faults:
    for error in () if wrong_format(group) else group.boot.syntax_errors:
        remedy = (
            "remove this table header, and put its keys before any other table"
            if error.reopens_table
            else error.remedy or "correct the syntax"
        )
        why = (
            "The apply fails, or the node never joins. `eksnglint show --show-user-data --format "
            "json` prints the rendered user data."
        )
        if severity := _severity(error, group):
            yield Fault(error.place, error.message, why, remedy, severity=severity)


@group_rule("bottlerocket-unknown-setting")
def bottlerocket_unknown_setting(group: NodeGroup, inventory: Inventory) -> Faults:
    for dropped in group.boot.dropped:
        place, setting = dropped.setting.place, dropped.reason
        if not isinstance(setting, UnknownSetting):
            continue
        why = "Bottlerocket rejects it, so the node never joins."
        if not setting.path.startswith("settings."):
            why = "Bottlerocket reads only keys under [settings]."
        elif (
            group.kind == "karpenter"
            and setting.path.startswith("settings.kubernetes.")
            and not setting.choices
        ):
            why = "Karpenter drops it."
        fault = Fault(place, f"{setting.path} is not a Bottlerocket setting", why)
        if setting.choices and not setting.respelt:
            yield fault._replace(
                help=f"use one of {', '.join(setting.choices)}", severity="warning"
            )
        elif setting.respelt:
            proposal = Proposal(
                f"rename it to {setting.respelt}", (RenameKey(place, setting.respelt),)
            )
            yield fault._replace(help=f"use {setting.nearest}", proposal=proposal)
        elif setting.nearest:
            is_outside = setting.nearest == "settings"
            remedy = (
                "every key belongs under [settings]"
                if is_outside
                else f"it belongs at {setting.nearest}"
            )
            if setting.companions:
                names = ", ".join((place.name, *setting.companions))
                header = f"[{setting.nearest.rpartition('.')[0]}]"
                fault = fault._replace(message=f"{names} are not under {header}")
                remedy = f"put them under {header}"
            yield fault._replace(help=remedy)
        else:
            remedy = "check the name; if the setting is newer than eksnglint, suppress this finding"
            yield fault._replace(help=remedy, severity="warning")


@group_rule("bottlerocket-setting-type")
def bottlerocket_setting_type(group: NodeGroup, inventory: Inventory) -> Faults:
    for dropped in group.boot.dropped:
        place, setting = dropped.setting.place, dropped.reason
        if not isinstance(setting, MistypedSetting):
            continue
        message = (
            f"{setting.path} takes {setting.expected} values, but this is of type {setting.found}"
        )
        fault = Fault(place, message, "Bottlerocket rejects it, so the node never joins.")
        if setting.only_for_karpenter:
            fault = fault._replace(
                why="Karpenter reads it as a string, and launches nothing.", severity="warning"
            )
        if setting.quoted is not None:
            proposal = Proposal("quote the value", (SetValue(place, setting.quoted),))
            yield fault._replace(help="put the value in quotes", proposal=proposal)
        elif setting.expected == "string" and setting.found in ("boolean", "integer", "float"):
            yield fault._replace(help="put the value in quotes")
        elif setting.found == "table":
            yield fault._replace(help="put a key that contains dots in quotes")
        else:
            yield fault._replace(help=f"write it as {setting.expected}")
