"""EC2 instance types, as Karpenter describes them, with the VPC CNI's address limits.

The list is a lower bound: a name that is missing may be new, or sold in few regions.
"""

from functools import cache
from typing import NamedTuple

from eksnglint.data.tables import load

_NAME = "node.kubernetes.io/instance-type"
_PREFIX = "karpenter.k8s.aws/instance-"


class InstanceType(NamedTuple):
    name: str
    arch: str  # "x86_64" or "arm64"
    vcpu: int
    memory_mib: int
    gpu_maker: str  # "" without a GPU
    gpu_count: int  # also 0 for a fraction of a GPU, so test gpu_maker instead
    accelerator: str  # "", or a name such as "inferentia2"; not all are Neuron devices
    nvme_gb: int


@cache
def instance_type(name: str) -> InstanceType | None:
    labels = karpenter_labels(name)
    if not labels:
        return None
    return InstanceType(
        name=name,
        arch="x86_64" if labels["kubernetes.io/arch"] == "amd64" else "arm64",
        vcpu=int(labels[f"{_PREFIX}cpu"]),
        memory_mib=int(labels[f"{_PREFIX}memory"]),
        gpu_maker=labels.get(f"{_PREFIX}gpu-manufacturer", ""),
        gpu_count=int(labels.get(f"{_PREFIX}gpu-count", 0)),
        accelerator=labels.get(f"{_PREFIX}accelerator-name", ""),
        nvme_gb=int(labels.get(f"{_PREFIX}local-nvme", 0)),
    )


@cache
def karpenter_labels(name: str) -> dict[str, str]:
    """Returns the labels that an instance type determines, if known. Do not modify the result."""
    table = load("instances")
    if name not in table["types"]:
        return {}
    pairs = zip(table["columns"], table["types"][name], strict=True)
    return {_NAME: name} | {key: value for key, value in pairs if value is not None}


@cache
def type_labels() -> frozenset[str]:
    """Every key that `karpenter_labels` can return."""
    return frozenset([_NAME, *load("instances")["columns"]])


@cache
def well_known_labels() -> frozenset[str]:
    """Every requirement key that Karpenter knows, deprecated spellings included."""
    return type_labels().union(load("instances")["well_known_labels"])


def label_column(key: str) -> dict[str, str | None]:
    """Returns the value of one of `type_labels` for every instance type, by name."""
    table = load("instances")
    if key == _NAME:
        return {name: name for name in table["types"]}
    column = table["columns"].index(key)
    return {name: row[column] for name, row in table["types"].items()}


def pod_addresses(name: str, lost_interfaces: int = 0) -> int | None:
    """Returns the VPC CNI's pod limit without prefix delegation, with two host-network pods."""
    limit: int | None = load("instances")["pod_addresses"].get(name)
    if limit is None or not lost_interfaces:
        return limit
    each = _pod_addresses_per_interface().get(name)
    return max(limit - each * lost_interfaces, 0) if each else None


@cache
def _pod_addresses_per_interface() -> dict[str, int]:
    """Returns the pod addresses per network interface, which keeps one address for itself."""
    table = load("instances")["interface_addresses"]
    return {name: int(addresses) - 1 for addresses, names in table.items() for name in names}


def takes_prefixes(name: str) -> bool:
    return karpenter_labels(name).get(f"{_PREFIX}hypervisor") != "xen"


@cache
def sizes_of(family: str) -> tuple[str, ...]:
    """Every size that any of our sources lists, smallest first. Empty for an unknown family."""
    table = load("instances")
    names = {*table["types"], *table["pod_addresses"], *table["other_types"]}
    ours = sorted(name for name in names if name.startswith(f"{family}."))
    ours.sort(key=lambda name: known.memory_mib if (known := instance_type(name)) else float("inf"))
    return tuple(name.partition(".")[2] for name in ours)


def smallest_local_disk_gb(names: tuple[str, ...]) -> int:
    """Returns the smallest local NVMe size, or 0 if any type is unknown or has none."""
    smallest = 0
    for known in map(instance_type, names):
        if known is None or not known.nvme_gb:
            return 0
        smallest = min(smallest or known.nvme_gb, known.nvme_gb)
    return smallest
