"""The launch template that the module builds from v18 on."""

from __future__ import annotations

from functools import partial

from eksnglint.resources.made import (
    Arguments,
    block,
    choice,
    computed,
    default,
    end_to_end,
    first,
    joined,
    merged,
    names,
    supplied,
    truth,
)
from eksnglint.sources.eks_module.member import Member
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.values.convert import from_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Map, Seq, Value, is_empty, mapping, sequence

# Inputs that are passed to the template unchanged, each with its argument name there.
_AS_THEY_ARE = {
    **{name: name for name in (
        "block_device_mappings", "capacity_reservation_specification", "cpu_options",
        "credit_specification", "disable_api_termination", "ebs_optimized",
        "elastic_gpu_specifications", "elastic_inference_accelerator", "enclave_options",
        "hibernation_options", "instance_initiated_shutdown_behavior", "instance_market_options",
        "instance_requirements", "kernel_id", "key_name", "maintenance_options",
        "private_dns_name_options", "ram_disk_id",
    )},
    "license_specifications": "license_specification",
}  # fmt: skip
_TAGGED = ("instance", "volume", "network-interface")
# The resource types that are tagged by default, from each release on.
_TAGGED_SINCE = {
    (18, 0, 0): _TAGGED,
    (19, 2, 0): (*_TAGGED, "elastic-gpu", "spot-instances-request"),
    (19, 4, 0): (*_TAGGED, "spot-instances-request"),
    (19, 4, 2): _TAGGED,
}


def arguments(group: Member) -> Arguments:
    sent = group.inputs.sent
    return {
        **launch_settings(group),
        "name": partial(_name, group, "name"),
        "name_prefix": partial(_name, group, "name_prefix"),
        "description": partial(_description, group),
        "default_version": partial(sent, "launch_template_default_version"),
        "update_default_version": partial(sent, "update_launch_template_default_version"),
        "user_data": lambda: (
            encode_base64(group.user_data.value) if group.user_data.text.chars else NULL
        ),
    }


def launch_settings(group: Member) -> Arguments:
    """Returns the template's arguments that affect instances, apart from user data."""
    sent = group.inputs.sent
    return {
        **{own: partial(sent, name) for name, own in _AS_THEY_ARE.items()},
        "image_id": partial(_image_id, group),
        "instance_type": partial(_instance_type, group),
        "iam_instance_profile": partial(_instance_profile, group),
        "metadata_options": partial(_metadata_options, group),
        "monitoring": partial(_monitoring, group),
        "vpc_security_group_ids": lambda: (
            NULL if _are_on_interfaces(group) else _security_groups(group)
        ),
        "network_interfaces": partial(_interfaces, group),
        "placement": partial(_placement, group),
        "tag_specifications": partial(_tag_specifications, group),
        "tags": lambda: merged(
            group.tags(),
            sent("launch_template_tags") if group.is_managed and group.since(20, 5, 2) else NULL,
        ),
    }


def _name(group: Member, argument: str) -> Value:
    inputs = group.inputs
    # Before v21 an explicit empty name is passed on, so the group's key is not used instead.
    takes_key = inputs.node("launch_template_name").absent or group.since(21)
    key = group.key_value if takes_key else NULL
    name = first(inputs.sent("launch_template_name"), key, group.long_name())
    return names(name, inputs.switch("launch_template_use_name_prefix"))[argument]()


def _description(group: Member) -> Value:
    kind = "EKS managed" if group.is_managed else "self managed"
    own = joined("Custom launch template for ", group.name(), f" {kind} node group")
    return first(group.inputs.sent("launch_template_description"), own if group.shared else NULL)


def _image_id(group: Member) -> Value:
    given = group.inputs.sent("ami_id")
    if group.is_managed or not is_empty(given):
        return given
    ami_type = first(group.inputs.switch("ami_type"), from_plain("AL2_x86_64"))
    version = group.kubernetes_version()
    words = [Cursor(part, "", None).string().value for part in (ami_type, version)]
    title = " ".join(filter(None, ["the newest", *words]))
    lookup = group.made("image", "image", {"ami_type": ami_type, "version": version}, title)
    return lookup.attribute("id")._replace(supplied=given.supplied)


def _instance_type(group: Member) -> Value:
    sent = group.inputs.sent
    if not group.is_managed:
        is_chosen = group.since(21, 0, 6) and not group.inputs.node("instance_requirements").unset
        return NULL if is_chosen else sent("instance_type")
    return _first_member(sent("instance_types")) if group.is_capacity_block() else NULL


def _first_member(types: Value) -> Value:
    return next(iter(types.data.items), NULL) if isinstance(types.data, Seq) else types


def _instance_profile(group: Member) -> Value:
    if group.is_managed:
        return NULL
    given = partial(group.inputs.sent, "iam_instance_profile_arn")
    own = partial(
        choice, group.makes_role(), lambda: group.instance_profile.attribute("arn"), given
    )
    return block(group.place, {"arn": own})


def _metadata_options(group: Member) -> Value:
    traits, place = group.inputs.traits, group.inputs.node("metadata_options").place
    built_in = {
        "http_endpoint": "enabled",
        "http_tokens": "required",
        "http_put_response_hop_limit": traits.hop_limit,
    }
    given = group.inputs.sent("metadata_options", built_in)
    if not traits.merges_metadata_options or not isinstance(given.data, Map):
        return given
    written = {key: option for key, option in given.data.items.items() if option.data is not None}
    if given.data.maybe:  # If an entry may or may not be set, its value is unknown.
        written = {key: given.data.find(key) or NULL for key in {*built_in, *written}}
        written = {key: option for key, option in written.items() if option.data is not None}
    return given._replace(data=merged(default(built_in, place), mapping(written)).data)


def _monitoring(group: Member) -> Value:
    return block(group.place, {"enabled": group.inputs.sent("enable_monitoring")})


def _security_groups(group: Member) -> Value:
    inputs, shared = group.inputs, group.shared
    primary = inputs.sent("cluster_primary_security_group_id") if shared is None else NULL
    if shared:
        attaches = inputs.switch("attach_cluster_primary_security_group")
        primary = choice(attaches, shared.primary_security_group_id)
        primary = primary._replace(supplied=attaches.supplied)
    of_all_nodes = shared.node_security_group_id() if shared else NULL
    own = own_security_group_id(group)
    return end_to_end([primary, of_all_nodes, own, inputs.sent("vpc_security_group_ids")])


def own_security_group_id(group: Member) -> Value:
    """Returns the ID of the group's own security group, or null if it has none.

    v18 makes one for every group, and v21 for a managed group that has rules.
    """
    inputs, name, is_needed = group.inputs, group.long_name, Value(True)
    if "create_security_group" not in inputs.table or (group.since(21) and not group.is_managed):
        return NULL
    if group.since(21):
        rules = [
            Cursor(inputs.switch(f"security_group_{way}_rules"), "", None)
            for way in ("ingress", "egress")
        ]
        is_needed = inputs.switch("enable_efa_support")
        if any(not given.unset and (given.names() or given.children()) for given in rules):
            is_needed = Value(True)
        elif (doubts := [given.value for given in rules if given.partial]) and not truth(is_needed):
            is_needed = computed("has rules", *doubts)

    def made() -> Value:
        own_name = joined(group.cluster_name(), "-", group.name()) if group.since(21) else name()
        arguments: Arguments = {
            **names(
                first(inputs.switch("security_group_name"), own_name),
                inputs.switch("security_group_use_name_prefix"),
            ),
            "description": inputs.switch("security_group_description"),
            "vpc_id": lambda: first(inputs.switch("vpc_id"), group.of_call("vpc_id")),
        }
        type, title = "aws_security_group", "the group's own security group"
        return group.made(type, group.address_of(type), arguments, title).attribute("id")

    return choice(is_needed, lambda: choice(inputs.switch("create_security_group"), made))


def _are_on_interfaces(group: Member) -> bool:
    """From v18.18, a template with interfaces has its security groups on each of them."""
    return group.since(18, 18) and bool(group.inputs.node("network_interfaces").children())


def _interfaces(group: Member) -> Value:
    inputs = group.inputs
    given = inputs.sent("network_interfaces")
    if _are_on_interfaces(group) and isinstance(given.data, Seq):
        interfaces = []
        for interface in Cursor(given, "", None).children():
            ids = end_to_end([supplied(interface.get("security_groups")), _security_groups(group)])
            own = {"security_groups": ids}
            if group.is_managed or group.since(21):
                own["subnet_id"] = NULL  # The module takes the key, and does not send it.
            interfaces.append(merged(supplied(interface), mapping(own)))
        given = given._replace(data=given.data._replace(items=tuple(interfaces)))
    if not group.since(21, 1, 2) and group.since(21):
        return given

    def on_every_card() -> Value:
        types = first(inputs.switch("instance_types"), inputs.switch("instance_type"))
        arguments = {
            "instance type": _first_member(types),
            "descriptions": Value(group.since(21, 1, 2)),
            "efa_indices": choice(
                inputs.switch("enable_efa_only"), lambda: inputs.sent("efa_indices", [0])
            ),
        }
        return group.made("efa", "efa", arguments, "EFA on every card").attribute("id")

    has_efa = inputs.sent("enable_efa_support")
    return given if truth(has_efa) is False else choice(has_efa, on_every_card, lambda: given)


def _placement(group: Member) -> Value:
    given = group.inputs.sent("placement")

    def with_own_group() -> Value:
        strategy = first(group.inputs.switch("placement_group_strategy"), from_plain("cluster"))
        arguments = {"name": joined(group.cluster_name(), "-", group.name()), "strategy": strategy}
        type, title = "aws_placement_group", "the module's placement group"
        name = group.made(type, group.address_of(type), arguments, title).attribute("id")
        return merged(given if group.since(21) else NULL, mapping({"group_name": name}))

    return choice(group.has_placement_group(), with_own_group, lambda: given)


def _tag_specifications(group: Member) -> Value:
    inputs = group.inputs
    built_in = list(_TAGGED_SINCE[max(since for since in _TAGGED_SINCE if group.since(*since))])
    is_input = "tag_specifications" in inputs.table
    types = inputs.sent("tag_specifications", built_in) if is_input else from_plain(built_in)
    tags = merged(
        group.tags(), mapping({"Name": group.name()}), inputs.sent("launch_template_tags")
    )
    listed = Cursor(types, "", None)
    if listed.strings().unknown:
        return computed("for each", types, tags)
    unique = {type.string().value or "": type.value or NULL for type in listed.children()}
    return sequence(
        mapping({"resource_type": unique[name], "tags": tags}) for name in sorted(unique)
    )
