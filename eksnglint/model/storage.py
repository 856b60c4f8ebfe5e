"""Disks: what is sent to AWS, and what the node ends up with."""

from typing import Any, NamedTuple, Protocol

from eksnglint.model.change import Advice, NewValue
from eksnglint.model.platform import Role
from eksnglint.model.setting import UNSET, Place, Setting


class BlockDevice(NamedTuple):
    """One block device mapping, as it is sent to AWS."""

    place: Place
    ebs: Place  # Where its size and the rest are written.
    device: Setting[str]
    size: Setting[int]
    type: Setting[str]
    encrypted: Setting[bool]
    iops: Setting[int] = UNSET
    throughput: Setting[int] = UNSET
    snapshot: Setting[str] = UNSET
    kms_key: Setting[str] = UNSET
    holds_kubelet: bool = False  # Karpenter's `rootVolume`.
    deleted_with_node: Setting[bool] = UNSET
    kms_key_maker: str = ""  # The address of the resource or module call that the key comes from.


class Volume(NamedTuple):
    device: str
    role: Role
    size: Setting[int]
    encrypted: Setting[bool]
    mapping: BlockDevice | None


class VolumeWish(NamedTuple):
    device: str
    size: NewValue = None
    encrypted: NewValue = None
    kms_key: NewValue = None
    # The size that the device has without a mapping, which is used if one has to be added.
    present_gib: int | None = None
    # Keys of the group that nothing reads. Those that describe the volume move in with the rest.
    unread: tuple[Setting[Any], ...] = ()


class VolumeEditor(Protocol):
    """Knows how one source spells volumes, so that rules need not."""

    def provide(self, wish: VolumeWish, replacing: Place | None = None) -> Advice:
        """Give a device these settings, and take out the key at `replacing`."""

    def move(self, mapping: BlockDevice, device: str, leaving: VolumeWish) -> Advice:
        """Point a mapping at another device, and map the old one as `leaving` says."""
