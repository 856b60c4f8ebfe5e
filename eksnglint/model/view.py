"""One group as plain, typed data: what `show` prints, and what fixes and policies are judged on."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from eksnglint.model.finding import Coverage, GroupName, ShowResult
from eksnglint.model.platform import OS, Kind, Role
from eksnglint.model.span import Notice, UsageError
from eksnglint.model.spelling import did_you_mean

_MOST_LISTED = 12


class DeviceView(NamedTuple):
    """A mapping as it is sent."""

    device: str | None
    size_gib: int | None
    type: str | None
    encrypted: bool | None


class VolumeView(NamedTuple):
    """A disk as the node gets it."""

    device: str
    role: Role
    size_gib: int | None
    encrypted: bool | None
    type: str | None
    iops: int | None
    throughput: int | None
    kms_key: str | None
    unknown: tuple[str, ...]


class Range(NamedTuple):
    least: int
    most: int


class TaintView(NamedTuple):
    key: str | None
    value: str | None
    effect: str | None


class Origin(NamedTuple):
    """One value beside its source: a line of the user's, or a note."""

    field: str
    value: Any
    unknown: bool
    path: str | None
    line: int | None
    note: str | None  # Whose default it is, or why it is unknown.


class Threshold(NamedTuple):
    percent: float
    gib: float | None


class GroupView(NamedTuple):
    """The fields are those of `show --format json`. None is unset, or else named in `unknown`."""

    address: str
    key: str | None
    kind: Kind
    source: str
    environment: str | None
    path: str
    line: int
    ami_type: str | None
    disk_size: int | None
    min_size: int | None
    max_size: int | None
    desired_size: int | None
    capacity_type: str | None
    instance_types: tuple[str, ...] | None
    imds_hop_limit: int | None
    imds_tokens: str | None
    max_pods: int | None
    custom_launch_template: bool | None
    block_devices: tuple[DeviceView, ...]
    user_data: str | None
    os: OS | None
    volumes: tuple[VolumeView, ...]
    asked_disk_size: int | None
    on_instance_store: bool
    node_storage_gib: float | None
    pod_storage_gib: float | None
    image_gc_high: Threshold | None
    image_gc_low: Threshold | None
    eviction: Threshold | None
    kubernetes_version: str | None
    kubernetes_minor: int | None
    support_ends: str | None
    release_version: str | None
    labels: dict[str, str | None]
    taints: tuple[TaintView, ...]
    monitoring: bool | None
    max_pods_range: Range | None  # Over the allowed instance types.
    data_volume: VolumeView | None
    unknown: tuple[str, ...]
    origins: tuple[Origin, ...]
    root: str  # The folder of its root, unit or manifests.

    @property
    def name(self) -> GroupName:
        return GroupName(self.address, self.key)

    def gets_the_same_as(self, other: "GroupView") -> bool:
        return self == other._replace(path=self.path, line=self.line, origins=self.origins)

    def without_user_data(self) -> "GroupView":
        note = "not printed without --show-user-data"
        origins = (
            origin._replace(value=None, note=note)
            if origin.field == "user_data" and origin.value
            else origin
            for origin in self.origins
        )
        return self._replace(user_data=None, origins=tuple(origins))

    def is_called(self, name: str) -> bool:
        return name in (self.key, self.address, self.full_name, self.short_name)

    @property
    def full_name(self) -> str:
        return self.address if self.key is None else f"{self.address}.{self.key}"

    @property
    def short_name(self) -> str:
        """Its key, or else the name of its resource or object."""
        return self.key or re.split(r"[./](?![^\[]*\])", self.address)[-1]

    def as_json(self, with_origins: bool = False) -> dict[str, Any]:
        fields = self._asdict().items()
        return {
            name: _as_json(value) for name, value in fields if with_origins or name != "origins"
        }


class Shown(NamedTuple):
    groups: tuple[GroupView, ...]
    unchecked: tuple[Notice, ...]
    errors: tuple[Notice, ...]
    coverage: Coverage
    other_environments: Mapping[str, tuple[str, ...]]  # Those that are not shown, by root.
    environments: Mapping[str, tuple[str, ...]] = {}  # Those that are.
    is_in_full: bool = False  # Each value is given with its origin.

    def only(self, name: str) -> "Shown":
        """The groups of that name, in full."""
        groups = tuple(one for one in self.groups if one.is_called(name))
        if not groups and not self.errors:
            names = sorted({one.short_name for one in self.groups})
            listed = f"; there are {', '.join(names)}" if 0 < len(names) <= _MOST_LISTED else ""
            hint = did_you_mean(name, names) or listed
            raise UsageError(f"--group: there is no group {name!r}{hint}")
        return self._replace(groups=groups, is_in_full=True)

    def environments_as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "root": root,
                "shown": self.environments.get(root, ()),
                "others": self.other_environments.get(root, ()),
            }
            for root in sorted({*self.environments, *self.other_environments})
        ]

    def as_result(self) -> ShowResult:
        groups = tuple(one.as_json(self.is_in_full) for one in self.groups)
        return ShowResult(groups, self.unchecked, self.errors)


def _as_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {field: _as_json(inner) for field, inner in value._asdict().items()}
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    return value.value if isinstance(value, OS) else value
