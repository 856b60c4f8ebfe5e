"""Which launch template a group gets from v18 on, and what is lost when none is built for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from eksnglint.model.change import AddEntries
from eksnglint.model.dropped import BrokenReference, Dropped, SizeUnderTemplate, TemplateOff
from eksnglint.model.group import Template, TemplateKind
from eksnglint.model.setting import Setting, State, Whose
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.sources.shared import launch_template
from eksnglint.sources.shared.launch_template import Attached
from eksnglint.sources.shared.volume_editors import TERRAFORM, AdviceOnly, MappingEditor
from eksnglint.values.cursor import Cursor

_TEMPLATE_INPUTS = ("block_device_mappings", "vpc_security_group_ids", "metadata_options",
    "key_name", "ami_id", "instance_type", "launch_template_tags", "network_interfaces",
    "attach_cluster_primary_security_group", "cluster_primary_security_group_id", "placement",
    "cpu_options", "credit_specification", "enclave_options", "enable_efa_support",
    "capacity_reservation_specification", "instance_market_options", "private_dns_name_options",
    "disable_api_termination", "license_specifications", "maintenance_options")  # fmt: skip
_USER_DATA_INPUTS = ("pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args",
    "cloudinit_pre_nodeadm", "cloudinit_post_nodeadm", "user_data_template_path")  # fmt: skip
_CLUSTER_GROUP_INPUTS = (
    "attach_cluster_primary_security_group",
    "cluster_primary_security_group_id",
)

# "undecided": one is attached, and it is unknown whether the module builds it.
Choice = TemplateKind | Literal["undecided"]


def _name(inputs: GroupInputs) -> Setting[str]:
    """v18 attaches a template by name. Called from the root module, that is the group's key."""
    node = inputs.node("launch_template_name")
    return node.string().otherwise("" if inputs.call.submodule else inputs.key or "*")


def kind_of(inputs: GroupInputs) -> Choice:
    creates = inputs.boolean("create_launch_template").value
    uses: bool | None = True
    if inputs.kind == "managed" and inputs.traits.has_template_switch:
        uses = inputs.boolean("use_custom_launch_template").value
    elif inputs.kind == "managed":
        name = _name(inputs)
        is_named = True if name.surely_asked else None if name.unknown else bool(name.value)
        uses = (
            is_named
            if creates is False or not inputs.traits.attaches_unnamed_template
            else creates or is_named or None
        )
    if uses is False:
        return "none"
    if uses is None:
        return "unknown"
    return "undecided" if creates is None else "generated" if creates else "outside"


def attach(inputs: GroupInputs, kind: Choice) -> Attached:
    place = inputs.group.place
    if kind == "none":
        editor = AdviceOnly(
            "EKS's own launch template cannot encrypt: let the module build one, and map {device} "
            "in block_device_mappings with the size and encrypted = true"
        )
        return Attached(Template("none", editor=editor), Cursor(None, "ami_id", place))
    if kind == "generated":
        attached = Attached(_generated(inputs), inputs.node("ami_id"))
    elif kind == "outside":
        attached = launch_template.referred_to(_reference(inputs), place)
    else:
        attached = launch_template.unseen(place, kind_known=kind == "undecided")
    version = inputs.node("launch_template_version").string()
    if kind == "outside":
        version = version_or_default(version, _reference(inputs), "$Default")
    return attached._replace(template=attached.template._replace(version=version))


def version_or_default(version: Setting[str], reference: Cursor, default: str) -> Setting[str]:
    """The version sent with an outside template. A default is blamed on the reference."""
    if not version.unset or not reference.string().asked:
        return version
    place = reference.place.at_key()._replace(name=version.name)
    return Setting(default, State.DEFAULT, place, whose=Whose.MODULE)


def _reference(inputs: GroupInputs) -> Cursor:
    return inputs.node(
        "launch_template_id" if inputs.traits.has_template_switch else "launch_template_name"
    )


def _generated(inputs: GroupInputs) -> Template:
    traits = inputs.traits
    mappings = inputs.node("block_device_mappings")
    devices = tuple(
        launch_template.block_device(
            mapping, mapping.block("ebs") if traits.takes_ebs_list else mapping.get("ebs")
        )
        for mapping in mappings.children()
    )
    metadata = inputs.node("metadata_options")
    hop_limit = metadata.get("http_put_response_hop_limit").integer()
    tokens = metadata.get("http_tokens").string()
    if traits.merges_metadata_options or metadata.absent:
        hop_limit, tokens = (
            hop_limit.otherwise(traits.hop_limit, Whose.MODULE),
            tokens.otherwise("required", Whose.MODULE),
        )
    return Template(
        "generated",
        devices,
        devices_known=not mappings.partial,
        hop_limit=hop_limit,
        tokens=tokens,
        monitoring=inputs.boolean("enable_monitoring"),
        image_id=inputs.node("ami_id").string(),
        instance_type=inputs.string("instance_type"),
        prohibited=launch_template.spot_market(inputs.node("instance_market_options")),
        editor=MappingEditor(TERRAFORM, inputs.group, mappings, devices, inputs.refused_defaults),
    )


def dropped_inputs(inputs: GroupInputs, kind: Choice, template: Template) -> Iterator[Dropped]:
    disk_size = inputs.node("disk_size").integer()
    if kind not in ("none", "unknown") and disk_size.asked:
        yield Dropped(disk_size, SizeUnderTemplate())
    if kind in ("none", "outside"):
        yield from _without_a_template(inputs, kind, template)
    yield from _broken_reference(inputs, kind)


def _without_a_template(inputs: GroupInputs, kind: Choice, template: Template) -> Iterator[Dropped]:
    by_id = inputs.traits.has_template_switch
    switch = "use_custom_launch_template" if kind == "none" and by_id else "create_launch_template"
    blank_name = "" if by_id else "launch_template_name"
    reason = TemplateOff(switch, refers_to_one=kind != "none", blank_name=blank_name)
    # EKS attaches the cluster's security group itself where no template names any.
    not_lost = [*_CLUSTER_GROUP_INPUTS] if inputs.kind == "managed" else []
    if inputs.kind == "managed" and not template.image_id.unset:
        # Beside a template with an image, ami_id is how the group stops sending its version.
        not_lost.append("ami_id")
    for name in (name for name in (*_TEMPLATE_INPUTS, *_USER_DATA_INPUTS) if name not in not_lost):
        setting = inputs.node(name).anything()
        is_blank = setting.value is False or (setting.given and not str(setting.value).strip())
        if setting.asked and not is_blank:
            yield Dropped(setting, reason, is_user_data=name in _USER_DATA_INPUTS)


def _broken_reference(inputs: GroupInputs, kind: Choice) -> Iterator[Dropped]:
    creates, reference = inputs.boolean("create_launch_template"), _reference(inputs).string()
    by_id = inputs.traits.has_template_switch
    no_template = "use_custom_launch_template = false" if by_id else 'launch_template_name = ""'
    keys = creates.name, reference.name, no_template if inputs.kind == "managed" else ""
    if by_id and reference.asked and kind == "generated":
        change = None if creates.given else AddEntries(inputs.group.place, {creates.name: False})
        yield Dropped(reference, BrokenReference("own-template-wins", *keys, change))
    elif by_id and reference.surely_asked and kind == "none":
        yield Dropped(reference, BrokenReference("none-attached", *keys))
    elif kind == "outside" and (reference.unset if by_id else not _name(inputs).place.sites):
        yield Dropped(creates, BrokenReference("no-id" if by_id else "no-name", *keys))
