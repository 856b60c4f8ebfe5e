"""`aws_launch_configuration`, which came before launch templates."""

from __future__ import annotations

import re

from eksnglint.groups import images, launch_template
from eksnglint.groups.launch_template import Attached
from eksnglint.groups.volume_editors import AdviceOnly
from eksnglint.groups.volumes import OS_DEVICE, data_device
from eksnglint.model.group import Template, UserData
from eksnglint.model.platform import OS
from eksnglint.model.setting import Whose, fixed, unresolved
from eksnglint.model.text import Text
from eksnglint.values.cursor import Cursor


def read(resource: Cursor) -> Attached:
    image_id, plain = resource.get("image_id"), resource.get("user_data")
    # The provider encodes user_data, unless it is base64 already.
    if plain.unset or _is_base64(plain):
        encoded = resource.get("user_data_base64") if plain.unset else plain
        user_data = launch_template.encoded_user_data(encoded)
    else:
        user_data = UserData(plain.text(), ((plain.place, plain.text()),))
    os = images.custom_image(image_id, images.os_of_user_data(user_data.text.chars)).os
    root, others = resource.block("root_block_device"), resource.get("ebs_block_device")
    devices = [launch_template.block_device(device, device) for device in others.children()]
    if not root.absent:
        name = OS_DEVICE if os is OS.BOTTLEROCKET else data_device(os)
        device = fixed(name, root.place, whose=Whose.IMAGE) if name else unresolved(root.place)
        devices.insert(0, launch_template.block_device(root, root)._replace(device=device))
    block = "an ebs_block_device" if os is OS.BOTTLEROCKET else "root_block_device"
    metadata = resource.block("metadata_options")
    template = Template(
        "outside",
        tuple(devices),
        devices_known=not (others.partial or root.unknown),
        hop_limit=metadata.get("http_put_response_hop_limit").integer(),
        tokens=metadata.get("http_tokens").string(),
        user_data=user_data,
        monitoring=resource.get("enable_monitoring").boolean().otherwise(True, Whose.EC2),
        image_id=image_id.string(),
        instance_type=resource.get("instance_type").string(),
        editor=AdviceOnly(
            f"in {resource.name}, set volume_size and encrypted = true in {block} for the data "
            "volume, " + (data_device(os) or "{device}")
        ),
    )
    return Attached(template, image_id)


def _is_base64(user_data: Cursor) -> bool:
    encoded = user_data.value.encodes if user_data.value else None
    is_from_text = encoded is not None and isinstance(encoded.data, Text)
    return is_from_text or bool(re.fullmatch(r"[A-Za-z0-9+/]+=*\s*", user_data.text().chars))
