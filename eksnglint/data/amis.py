"""The AMI types of EKS managed node groups."""

from functools import cache
from typing import NamedTuple

from eksnglint.data.tables import load


class AmiType(NamedTuple):
    name: str
    os: str  # "al2", "al2023", "bottlerocket" or "windows"
    arch: str  # "x86_64" or "arm64"
    accelerator: str  # "", "nvidia" or "neuron"; AL2's "nvidia" image also serves Neuron
    fips: bool


def ami_type(name: str) -> AmiType | None:
    """Describe an AMI type. CUSTOM says nothing about its image, so it is unknown too."""
    record = load("amis")["types"].get(name)
    return AmiType(name, **record) if record else None


@cache
def all_ami_types() -> tuple[AmiType, ...]:
    return tuple(AmiType(name, **record) for name, record in load("amis")["types"].items())


def last_kubernetes_version(os: str) -> tuple[int, int] | None:
    """The last version with AMIs for a discontinued OS."""
    version = load("amis")["last_kubernetes_version"].get(os)
    return (version[0], version[1]) if version else None
