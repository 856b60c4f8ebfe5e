"""An Auto Mode node. AWS picks its image and writes its user data, so little can be set."""

from __future__ import annotations

from eksnglint.data.auto_mode import defaults
from eksnglint.data.instances import smallest_local_disk_gb
from eksnglint.groups.volumes import data_device, size_in_gib
from eksnglint.model.boot import InstanceStore
from eksnglint.model.group import Image, Instances, NodeGroup, Template, UserData
from eksnglint.model.platform import OS, Launcher, Tool
from eksnglint.model.quantity import GIB
from eksnglint.model.setting import Place, Whose, fixed
from eksnglint.model.storage import BlockDevice, Volume
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.reader import read as read_user_data
from eksnglint.values.cursor import Cursor


def group(
    address: str, key: str | None, place: Place, storage: Cursor | None, instances: Instances
) -> NodeGroup:
    """Builds an Auto Mode group. `storage` is `ephemeralStorage`, or None for the default class."""
    storage = storage or Cursor(None, "ephemeralStorage", place)
    device, imds = _device(storage), defaults()["imds"]
    size = device.size
    local_gb = smallest_local_disk_gb(instances.types.value or ())
    if size.value and size.value * GIB < local_gb * 10**9:
        # Pods then use the instance store, and the requested volume is not created.
        size = fixed(defaults()["storage"]["beside_instance_store_gib"], place, whose=Whose.EKS)
        instances = instances._replace(store_policy=fixed("RAID0", place, whose=Whose.EKS))
    # The kubelet's settings are not published.
    boot = read_user_data(UserData(Text(HOLE)), None, place)
    return NodeGroup(
        address=address,
        key=key,
        kind="karpenter",
        launcher=Launcher(Tool.AUTO_MODE),
        place=place,
        call=place,
        image=Image(OS.BOTTLEROCKET, chosen_by_instance=True),
        template=Template(
            "generated",
            (device,),
            hop_limit=fixed(imds["hop_limit"], place, whose=Whose.EKS),
            tokens=fixed(imds["tokens"], place, whose=Whose.EKS),
            user_data=UserData(launcher_joins=True),
        ),
        volumes=(Volume(device.device.value or "", "data", size, device.encrypted, device),),
        boot=boot._replace(instance_store=InstanceStore(mentioned=True)),
        instances=instances,
    )


def _device(storage: Cursor) -> BlockDevice:
    place, stock = storage.place, defaults()["storage"]
    return BlockDevice(
        place,
        place,
        device=fixed(data_device(OS.BOTTLEROCKET), place, whose=Whose.EKS),
        size=size_in_gib(storage.get("size")).otherwise(stock["size_gib"], Whose.EKS),
        type=fixed(stock["type"], place, whose=Whose.EKS),
        encrypted=fixed(stock["encrypted"], place, whose=Whose.EKS),
        iops=storage.get("iops").integer().otherwise(stock["iops"], Whose.EKS),
        throughput=storage.get("throughput").integer().otherwise(stock["throughput"], Whose.EKS),
        kms_key=storage.get("kmsKeyID").string(),
    )
