"""Keys that a release never reads, but that ask for what the group gets anyway."""

from __future__ import annotations

from typing import Any

from eksnglint.data import modules
from eksnglint.data.platform import GP3_BASELINE, IMAGE_VOLUME_TYPES
from eksnglint.model.dropped import Dropped, UnreadKey
from eksnglint.model.group import NodeGroup
from eksnglint.sources.eks_module.inputs import GroupInputs


def marked(dropped: Dropped, inputs: GroupInputs, group: NodeGroup) -> Dropped:
    reason, asked = dropped.reason, dropped.setting.value
    if not isinstance(reason, UnreadKey) or not reason.group_kind or asked is None:
        return dropped
    gets = _in_effect(dropped.setting.name, reason, inputs, group)
    is_granted = gets is not None and _plain(gets) == _plain(asked)
    return dropped._replace(changes_nothing=True) if is_granted else dropped


def _plain(value: Any) -> list[str]:
    """Normalises a value for comparison, so that "1" equals 1 and a scalar equals a list of one."""
    return [
        str(element).lower() for element in (value if isinstance(value, list | tuple) else [value])
    ]


def _in_effect(name: str, reason: UnreadKey, inputs: GroupInputs, group: NodeGroup) -> Any:
    meant = reason.instead.key if reason.instead and not reason.instead.is_guess else None
    if meant == "block_device_mappings":
        return _of_data_volume(name, group)
    if name.startswith("metadata_") and group.template.kind == "generated":
        return {
            "metadata_http_tokens": group.template.tokens.value,
            "metadata_http_put_response_hop_limit": group.template.hop_limit.value,
            "metadata_http_endpoint": "enabled" if inputs.node("metadata_options").absent else None,
        }.get(name)
    if name == "capacity_type":
        markets = (inputs.node(n) for n in ("instance_market_options", "mixed_instances_policy"))
        return "ON_DEMAND" if all(node.unset for node in markets) else None
    if name in ("instance_type", "instance_types"):
        return group.launched_types or None
    reading = modules.releases_reading(name, inputs.table_name)
    if reason.arrived_in or (reading and not meant):
        # The default of a key added later matches the old behaviour, and a removed switch is off.
        default = modules.inputs(reading[0], inputs.table_name)[name].default
        return default if reason.arrived_in or default is False else None
    if meant and reason.instead and not reason.instead.note:
        node = inputs.node(meant)
        return inputs.table[meant].default if node.absent else node.anything().value
    return None


def _of_data_volume(name: str, group: NodeGroup) -> Any:
    volume = group.data_volume
    if volume is None or not group.template.devices_known:
        return None
    if name.endswith("_size"):
        return volume.size.value
    if name.endswith("_encrypted"):
        return volume.encrypted.value
    mapping, suffix = volume.mapping, name.rpartition("_")[2]
    is_stock = group.image.custom is False and group.template.kind == "generated"
    volume_type = IMAGE_VOLUME_TYPES.get(group.os) if is_stock else None
    if mapping and not mapping.type.unset:
        volume_type = mapping.type.value
    if suffix not in GP3_BASELINE:
        return volume_type if suffix == "type" else None
    if mapping and not (own := mapping.iops if suffix == "iops" else mapping.throughput).unset:
        return own.value
    return GP3_BASELINE[suffix] if volume_type == "gp3" else None
