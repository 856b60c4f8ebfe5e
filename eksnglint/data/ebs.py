"""The limits of EBS volume types. Ranges include both ends."""

from functools import cache
from typing import NamedTuple

from eksnglint.data.tables import load


class VolumeType(NamedTuple):
    name: str
    size_gib: tuple[int, int]
    iops: tuple[int, int] | None  # None if it cannot be set
    iops_required: bool
    max_iops_per_gib: int | None  # None if unconfirmed, or if IOPS cannot be set
    throughput: tuple[int, int] | None  # MiB/s; None if it cannot be set


@cache
def volume_type(name: str) -> VolumeType | None:
    record = load("ebs")["types"].get(name)
    if record is None:
        return None
    return VolumeType(
        name=name,
        size_gib=tuple(record["size_gib"]),
        iops=record["iops"] and tuple(record["iops"]),
        iops_required=record["iops_required"],
        max_iops_per_gib=record["max_iops_per_gib"],
        throughput=record["throughput"] and tuple(record["throughput"]),
    )
