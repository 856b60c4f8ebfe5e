"""A node group, with what was asked beside what takes effect."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from eksnglint.model.boot import Boot, Label, Taint
from eksnglint.model.change import Proposal
from eksnglint.model.setting import UNSET, Place, Setting
from eksnglint.model.storage import BlockDevice, Volume, VolumeEditor
from eksnglint.model.text import Text

Kind = Literal["managed", "self-managed", "karpenter"]
# "amazon-linux" is AL2 or AL2023: EKS picks by cluster version when the group is created.
AMAZON_LINUX = ("al2", "al2023", "amazon-linux")
OS_NAMES = {
    "al2": "AL2",
    "al2023": "AL2023",
    "amazon-linux": "Amazon Linux",
    "bottlerocket": "Bottlerocket",
    "windows": "Windows",
    "ubuntu": "Ubuntu",
}


class Cause(Enum):
    """Why an input does not do what it says."""

    DISK_SIZE_UNDER_TEMPLATE = auto()
    NO_TEMPLATE_BUILT = auto()
    TEMPLATE_REFERENCE = auto()
    TEMPLATE_CONFLICT = auto()
    NOT_RENDERED = auto()
    UNKNOWN_KEY = auto()
    REFUSED = auto()
    RELEASE_NOT_PINNED = auto()
    ROLE_SWITCH = auto()
    OVERRIDDEN = auto()
    OUTDATED = auto()


class Dropped(NamedTuple):
    """An input that the source ignores or refuses, told in that source's terms."""

    cause: Cause
    setting: Setting[Any]
    effect: str  # Completes a sentence that starts with the input's name.
    why: str
    remedy: str
    proposal: Proposal | None = None
    # "harmless": nothing is lost. "unconfirmed": a release newer than our data may read it.
    weight: Literal["confirmed", "unconfirmed", "harmless"] = "confirmed"


class UserData(NamedTuple):
    text: Text = Text("")
    # The inputs that it is made of, so that a line inside one leads back to its key.
    inputs: tuple[tuple[Place, Text], ...] = ()
    format_advice: str = ""
    join_advice: str = ""
    # The launcher adds the step that joins the cluster, even to a custom image.
    launcher_joins: bool = False


class Template(NamedTuple):
    # "generated": the source builds it from the group's inputs. "outside": it is only referred to.
    kind: Literal["none", "generated", "outside", "unknown"]
    devices: tuple[BlockDevice, ...] = ()
    devices_known: bool = True
    hop_limit: Setting[int] = UNSET
    tokens: Setting[str] = UNSET
    user_data: UserData = UserData()
    image_id: Setting[str] = UNSET
    instance_type: Setting[str] = UNSET
    version: Setting[str] = UNSET
    # What a managed group's template may not hold.
    prohibited: tuple[Setting[Any], ...] = ()
    editor: VolumeEditor | None = None

    @property
    def attached(self) -> bool:
        return self.kind in ("generated", "outside")


class Image(NamedTuple):
    os: str | None
    # The type that picks the image: the one sent, or a self-managed group's.
    type: Setting[str] = UNSET
    custom: bool | None = False  # None when it cannot be told.
    is_stock: bool = False  # A custom id that is looked up from AWS's own images.
    chosen_by_instance: bool = False  # eksctl and Karpenter match CPU and GPU themselves.
    floating: Setting[Any] = UNSET
    # For a source that sends a version by itself, how to stop it beside a custom image.
    conflict_advice: str = ""


class GeneratedName(NamedTuple):
    setting: Setting[str]
    what: str
    text: str
    limit: int
    remedy: str


NODE_TEMPLATE_TAG = "k8s.io/cluster-autoscaler/node-template/"


class AutoscalerTags(NamedTuple):
    """Keys of the tags that Cluster Autoscaler can see, and of those that never reach it."""

    seen: frozenset[str] | None  # None when unknown.
    unseen: Mapping[str, Place]
    remedy: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NodeGroup:
    address: str
    key: str | None
    kind: Kind
    origin: str  # Such as "module 20.37.2".
    place: Place
    # The declaration that it shares with its siblings.
    call: Place
    image: Image
    template: Template
    volumes: tuple[Volume, ...]
    boot: Boot
    kubernetes_version: tuple[int, int] | None = None
    key_unknown: bool = False
    # Terraform leaves a desired size of 0 out when it creates an Auto Scaling group.
    omits_zero_desired_size: bool = False

    # As sent to AWS.
    ami_type: Setting[str] = UNSET
    version: Setting[str] = UNSET
    release_version: Setting[str] = UNSET
    disk_size: Setting[int] = UNSET
    min_size: Setting[int] = UNSET
    max_size: Setting[int] = UNSET
    desired_size: Setting[int] = UNSET
    capacity_type: Setting[str] = UNSET
    instance_types: Setting[tuple[str, ...]] = UNSET
    labels: tuple[Label, ...] = ()
    taints: tuple[Taint, ...] = ()
    ssh_key: Setting[Any] = UNSET
    ssh_sources: Setting[Any] = UNSET

    spot: Setting[Any] = UNSET
    instance_store_policy: Setting[str] = UNSET
    second_cluster_security_group: Setting[bool] = UNSET
    names: tuple[GeneratedName, ...] = ()
    autoscaler_tags: AutoscalerTags | None = None
    dropped: tuple[Dropped, ...] = ()

    @property
    def os(self) -> str | None:
        return self.image.os

    @property
    def data_volume(self) -> Volume | None:
        return next((volume for volume in self.volumes if volume.role == "data"), None)

    @property
    def allowed_types(self) -> tuple[str, ...]:
        """Empty when they are unknown, or left to a default."""
        in_template = None if self.instance_types.unknown else self.template.instance_type.value
        return self.instance_types.value or ((in_template,) if in_template else ())
