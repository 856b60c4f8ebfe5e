"""The resource names that the module derives from a group's name."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.groups.eks_api import NAME_LIMIT, NAME_PREFIX_LIMIT
from eksnglint.model.group import GeneratedName
from eksnglint.model.setting import Setting
from eksnglint.sources.eks_module.inputs import GroupInputs

_ROLE_LIMIT, _ROLE_PREFIX_LIMIT = 64, 38


def generated_names(inputs: GroupInputs) -> tuple[GeneratedName, ...]:
    name = inputs.name()
    if not name.given:
        name = name._replace(place=inputs.group.place.at_key())
    if inputs.traits.has_worker_groups:
        return tuple(_v17_group_name(inputs, name)) if inputs.kind == "managed" else ()
    return (*_group_name(inputs, name), *_role_name(inputs, name))


def _v17_group_name(inputs: GroupInputs, name: Setting[str]) -> Iterator[GeneratedName]:
    prefix = inputs.node("name_prefix").string()
    cluster = inputs.call.input("name").string().value
    what = "node group name prefix"
    if name.given and name.value:
        yield GeneratedName(name, "node group name", name.value, NAME_LIMIT, "shorten it")
    elif name.value and prefix.value:
        yield GeneratedName(prefix, what, prefix.value, NAME_PREFIX_LIMIT, "shorten it")
    elif name.value and prefix.unset and cluster:
        remedy = "set a shorter name_prefix, or a name"
        yield GeneratedName(name, what, f"{cluster}-{name.value}", NAME_PREFIX_LIMIT, remedy)


def _group_name(inputs: GroupInputs, name: Setting[str]) -> Iterator[GeneratedName]:
    prefixes = inputs.boolean("use_name_prefix").value
    if not name.value or inputs.kind != "managed" or prefixes is None:
        return
    if prefixes:
        remedy = "shorten the name, or set use_name_prefix = false"
        yield GeneratedName(
            name, "node group name prefix", f"{name.value}-", NAME_PREFIX_LIMIT, remedy
        )
    else:
        yield GeneratedName(name, "node group name", name.value, NAME_LIMIT, "shorten the name")


def _role_name(inputs: GroupInputs, name: Setting[str]) -> Iterator[GeneratedName]:
    is_managed, role = inputs.kind == "managed", inputs.node("iam_role_name").string()
    creates = inputs.boolean("create_iam_role" if is_managed else "create_iam_instance_profile")
    prefixes = inputs.boolean("iam_role_use_name_prefix").value
    suffix = "-eks-node-group" if is_managed else "-node-group"
    text = role.value or (name.value and name.value + suffix)
    if not creates.value or prefixes is None or role.unknown or not text:
        return
    source, remedy = role if role.value else name, "set a shorter iam_role_name"
    if prefixes:
        remedy += ", or iam_role_use_name_prefix = false"
        yield GeneratedName(source, "IAM role name prefix", f"{text}-", _ROLE_PREFIX_LIMIT, remedy)
    else:
        yield GeneratedName(source, "IAM role name", text, _ROLE_LIMIT, remedy)
