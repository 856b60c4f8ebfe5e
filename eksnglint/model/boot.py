"""The settings that a node takes from its user data."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

from eksnglint.model.change import Advice
from eksnglint.model.dropped import Dropped
from eksnglint.model.setting import UNSET, Place, Setting

Format = Literal["none", "unknown", "toml", "mime", "shell", "nodeconfig", "powershell", "other"]
Al2Habit = Literal[
    "extras", "bootstrap", "kubelet-config", "containerd-1", "cgroup-v1", "empty-image-store"
]


class Label(NamedTuple):
    key: str
    value: str | None
    place: Place


class Taint(NamedTuple):
    key: str | None
    effect: Setting[str]
    # The EKS API spells `NO_SCHEDULE`; everything else spells `NoSchedule`.
    through_eks_api: bool = False
    value: Setting[str] = UNSET
    is_startup: bool = False  # Karpenter expects something else to remove a startup taint.


class Option(NamedTuple):
    """A kubelet flag or configuration field, by the name that the user wrote."""

    name: str
    is_flag: bool
    place: Place


class KubeletSpeller(Protocol):
    """Writes a kubelet setting in the same syntax as the one at `like`, so that rules need not."""

    def gc_thresholds(self, like: Place, high: int, low: int) -> str: ...

    def hard_eviction(self, like: Place, signal: str, threshold: str) -> str: ...

    def grace_period(self, like: Place, signal: str, period: str) -> str: ...


class Kubelet(NamedTuple):
    """The kubelet's effective settings. A setting that the user left out has the OS's default."""

    speller: KubeletSpeller
    gc_high: Setting[int] = UNSET
    gc_low: Setting[int] = UNSET
    max_pods: Setting[int] = UNSET
    eviction_hard: Mapping[str, Setting[str]] = {}
    eviction_known: bool = False
    # Where the user's signals replace the defaults, rather than add to them.
    eviction_replaced: Place | None = None
    eviction_soft: Mapping[str, Setting[str]] = {}
    soft_grace: frozenset[str] | None = None  # None when unknown.
    options: tuple[Option, ...] = ()
    labels: tuple[Label, ...] = ()
    taints: tuple[Taint, ...] = ()
    is_complete: bool = False  # True if all of the kubelet's arguments could be read.


class UserDataError(NamedTuple):
    place: Place
    message: str
    confirmed: bool = True
    # cloud-init reads past it, but nodeadm and Karpenter do not.
    strict_only: bool = False
    # EKS rewrites the archive of a group whose user data it merges.
    unless_merged: bool = False
    remedy: str = ""
    reopens_table: bool = False  # True if it redefines a table of the generated TOML header.


class Unread(NamedTuple):
    """A part of a NodeConfig that nodeadm silently ignores."""

    place: Place
    problem: Literal["later-document", "unknown-key", "unknown-mount"]
    advice: Advice = Advice("")
    is_sure: bool = True  # False for a key that a newer nodeadm may know.


class InstanceStore(NamedTuple):
    """What user data does with local NVMe disks."""

    built_in: Place | None = None  # nodeadm, bootstrap.sh or Bottlerocket moves pod storage there.
    scripted: Place | None = None  # The user's own script moves it there.
    holds_images: bool = False
    mentioned: bool = False
    builds_array: bool = False  # The script formats the disks itself.
    disk_command: Place | None = None  # A Bottlerocket command on them that is sure to run.


class Al2Use(NamedTuple):
    """A step of a script that worked on AL2, and does not check which OS it runs on."""

    what: Al2Habit
    place: Place


class Boot(NamedTuple):
    kubelet: Kubelet
    format: Format = "none"
    # False when unresolved lines, or a script, may set what is not seen here.
    complete: bool = True
    instance_store: InstanceStore = InstanceStore()
    syntax_errors: tuple[UserDataError, ...] = ()
    skipped_node_configs: tuple[Place, ...] = ()
    dropped: tuple[Dropped, ...] = ()  # Settings inside the user data that are refused.
    # Keys of Bottlerocket's `settings.kubernetes`.
    kubernetes_settings: Mapping[str, Setting[object]] = {}
    node_config: Place | None = None
    unread: tuple[Unread, ...] = ()
    # Fields of `spec.kubelet.config`, from the last NodeConfig that has each.
    node_config_fields: Mapping[str, Setting[object]] = {}
    missing_cluster_details: tuple[str, ...] = ()
    bootstrap_call: Place | None = None
    may_join: bool = False
    max_pods_export: Place | None = None
    al2_uses: tuple[Al2Use, ...] = ()
