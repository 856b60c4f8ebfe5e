"""Everything that is sent for a group and its template, as plain data that can be compared."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from eksnglint.model.content import NOTHING, Content, Origin
from eksnglint.model.span import Notice


class Follows(Enum):
    """Which version of its launch template a group uses."""

    LATEST = auto()
    DEFAULT = auto()
    # These use the names `$Latest` and `$Default`, so the group's own arguments never change.
    LATEST_BY_NAME = auto()
    DEFAULT_BY_NAME = auto()
    PINNED = auto()
    UNKNOWN = auto()


class Written(NamedTuple):
    """One input as the user wrote it."""

    content: Content
    why_idle: str = ""  # Set if it reaches neither the group nor its template.


class Wait(NamedTuple):
    """A setting comes from a data source that is not read while a resource has a change pending."""

    path: tuple[str, ...]
    lookup: str
    resource: str


class Profile(NamedTuple):
    """What a group's nodes are, and what can block their drain."""

    system: str = ""
    types: tuple[str, ...] = ()  # Empty when they are unknown.
    object: str | None = None  # A Kubernetes object's kind and name.
    budgets: tuple[str, ...] | None = None  # Karpenter's drift budgets that have no schedule.
    blockers: tuple[Notice, ...] | None = None  # None where no workloads were looked for.


class Sent(NamedTuple):
    """The arguments of one resource that makes nodes, or of a cluster."""

    address: str
    key: str | None
    origin: Origin
    # A key of `types` in data/changes.json, in whose spelling the settings are.
    type: str
    # Its identity from one apply to the next: in Terraform, its address in the state.
    resource: str
    settings: Content
    template: Content = NOTHING  # The arguments of its aws_launch_template, where those are seen.
    follows: Follows = Follows.UNKNOWN
    # What the platform chooses for a setting that is left out. It is COMPUTED if that is unknown.
    implied: Mapping[str, Content] = {}
    written: Mapping[str, Written] = {}
    used_inputs: frozenset[str] = frozenset()  # The module inputs that reach its arguments.
    # Inputs of which the effect is not known.
    unmodelled: Mapping[str, Content] = {}
    # Paths of `ignore_changes`. The empty path stands for all.
    ignored: tuple[tuple[str, ...], ...] = ()
    ignored_in_template: tuple[tuple[str, ...], ...] = ()
    creates_first: bool = False
    is_sure: bool = True  # False for what may not exist, or stands for groups that are not seen.
    release: str = ""  # Whose defaults apply, such as "module 21.19.0".
    release_origin: Origin | None = None
    newest_image: str = ""  # What makes it follow the newest image, if anything does.
    line_ends: Mapping[str, Content] = {}  # The line endings of each file in its user data.
    nodes: tuple[int, int] | None = None  # The minimum and maximum size.
    parsed: Content = NOTHING  # The settings that are parsed from its user data.
    cluster: str = ""  # The address of its cluster, if the same job declares it.
    awaited: Mapping[Wait, str] = {}  # Each value is a digest of the resource's arguments.
    profile: Profile = Profile()


class Reading(NamedTuple):
    """The groups and clusters of one job in one environment."""

    environment: str
    groups: tuple[Sent, ...]
    moves: tuple[tuple[str, str], ...] = ()  # From and to, as whole addresses.
    forgotten: tuple[str, ...] = ()  # Addresses that leave the state and are not destroyed.
    clusters: tuple[Sent, ...] = ()
    backend: Content | None = None  # The backend configuration, which locates the state.
    is_whole: bool = True  # False after an error, when a missing group proves nothing.
    workspace: str | None = None
    folder: str = ""  # The job's folder. Environments are named by variable files relative to it.
    resources: frozenset[str] = (
        frozenset()
    )  # The addresses of the groups, and of all they refer to.
    files: tuple[str, ...] = ()  # The files that were read.
    unread: tuple[str, ...] = ()  # The files that it needs, but that could not be read.
    failure: Notice | None = None  # Why its resources could not be turned into plain data.
