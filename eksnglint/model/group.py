"""A node group, with both the settings that were requested and those that take effect."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from eksnglint.model.boot import Boot, Label, Taint
from eksnglint.model.dropped import Dropped, SizeUnderTemplate
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.platform import OS, Kind, Launcher
from eksnglint.model.quantity import Minor, parse_minor_version
from eksnglint.model.setting import UNSET, Place, Setting
from eksnglint.model.span import Span
from eksnglint.model.storage import BlockDevice, Volume, VolumeEditor
from eksnglint.model.text import Text

# "generated": the source builds it from the group's inputs. "outside": it is only referred to.
TemplateKind = Literal["none", "generated", "outside", "unknown"]


class Keys(NamedTuple):
    """What a source calls the keys that rules advise, which the user may not have written."""

    disk_size: str = ""
    mappings: str = ""
    mapped_size: str = ""
    instance_types: str = ""
    key_pair: str = ""
    latest_template_version: str = ""
    default_template_version: str = ""
    creates_node_security_group: str = ""


_NO_KEYS = Keys()


class UserData(NamedTuple):
    text: Text = Text("")
    # The inputs that it is made of, so that a line inside one leads back to its key.
    inputs: tuple[tuple[Place, Text], ...] = ()
    format_advice: str = ""
    join_advice: str = ""
    # The launcher adds the step that joins the cluster, even to a custom image.
    launcher_joins: bool = False


class Template(NamedTuple):
    kind: TemplateKind
    devices: tuple[BlockDevice, ...] = ()
    devices_known: bool = True
    hop_limit: Setting[int] = UNSET
    tokens: Setting[str] = UNSET
    user_data: UserData = UserData()
    image_id: Setting[str] = UNSET
    instance_type: Setting[str] = UNSET
    version: Setting[str] = UNSET
    # What a managed group's template may not hold, each with its name in full.
    prohibited: tuple[tuple[str, Setting[Any]], ...] = ()
    editor: VolumeEditor | None = None
    second_cluster_security_group: Setting[bool] = UNSET
    monitoring: Setting[bool] = UNSET  # Detailed CloudWatch monitoring.

    @property
    def attached(self) -> bool:
        return self.kind in ("generated", "outside")


class Image(NamedTuple):
    os: OS | None
    # The AMI type that is sent to EKS, or that selects a self-managed group's AMI.
    type: Setting[str] = UNSET
    is_type_fixed: bool = False  # The source has no AMI type to set; `type` names its image id.
    custom: bool | None = False  # None if unknown.
    is_stock: bool = False  # A custom id that is looked up from AWS's own images.
    chosen_by_instance: bool = False  # eksctl and Karpenter match CPU and GPU themselves.
    floating: Setting[Any] = UNSET
    # The Kubernetes version (1.33) and release (v20250519 or v1.39.0) in a stock AMI's name or in
    # Karpenter's alias.
    built_for: Setting[str] = UNSET
    release: Setting[str] = UNSET
    follows_newest: str = ""  # What makes each plan look up the newest one, if anything does.
    # How to stop the source from sending a version of its own together with a custom AMI.
    conflict_advice: str = ""
    # How to make the source send the AMI type, if it ignores the one that is written.
    type_advice: str = ""
    may_be_patched: Callable[[], bool] = lambda: False  # An overlay may pick another.
    chosen_at: tuple[Place, ...] = ()  # A custom id, and the names by which it is looked up.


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


class Request(NamedTuple):
    """What is sent to the EKS API for a managed group, apart from its launch template."""

    ami_type: Setting[str] = UNSET
    version: Setting[str] = UNSET
    release_version: Setting[str] = UNSET
    disk_size: Setting[int] = UNSET


class Scaling(NamedTuple):
    min_size: Setting[int] = UNSET
    max_size: Setting[int] = UNSET
    desired_size: Setting[int] = UNSET
    autoscaler_tags: AutoscalerTags | None = None
    # Terraform leaves a desired size of 0 out when it creates an Auto Scaling group.
    omits_zero_desired_size: bool = False


class Instances(NamedTuple):
    types: Setting[tuple[str, ...]] = UNSET
    capacity_type: Setting[str] = UNSET
    spot: Setting[Any] = UNSET  # What makes a self-managed group run Spot.
    store_policy: Setting[str] = UNSET
    # Counted on the first network card, where they displace addresses.
    efa_only_interfaces: int = 0
    default_types: tuple[str, ...] = ()  # What EKS picks, where nothing names a type.


class Access(NamedTuple):
    ssh_key: Setting[Any] = UNSET
    ssh_sources: Setting[Any] = UNSET
    # The block that holds both settings, if the source sends it as it is written.
    block: Place | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NodeGroup:
    address: str
    key: str | None
    key_unknown: bool = False
    kind: Kind
    launcher: Launcher
    place: Place
    # The declaration that it shares with its siblings.
    call: Place
    kubernetes_version: tuple[int, int] | None = None
    image: Image
    template: Template
    volumes: tuple[Volume, ...]
    boot: Boot
    request: Request = Request()
    scaling: Scaling = Scaling()
    instances: Instances = Instances()
    access: Access = Access()
    keys: Keys = _NO_KEYS
    labels: tuple[Label, ...] = ()
    taints: tuple[Taint, ...] = ()
    # The NodePools that use, or may use, this Karpenter node class.
    pools: tuple[NodePool, ...] = ()
    names: tuple[GeneratedName, ...] = ()
    dropped: tuple[Dropped, ...] = ()

    @property
    def os(self) -> OS | None:
        return self.image.os

    @property
    def kubelet_version(self) -> Minor | None:
        return parse_minor_version(self.image.built_for.value) or self.kubernetes_version

    @property
    def data_volume(self) -> Volume | None:
        return next((volume for volume in self.volumes if volume.role == "data"), None)

    def user_data_spans(self) -> Iterator[Span]:
        """Yields the spans where the group's user data is written, including ignored inputs."""
        user_data = self.template.user_data
        for text in (user_data.text, *(text for _, text in user_data.inputs)):
            yield from (piece.span for piece in text.pieces if piece.span)
        ignored = (dropped.setting.place for dropped in self.dropped if dropped.is_user_data)
        for place in (*ignored, *(place for place, _ in user_data.inputs)):
            yield from (site.value for site in place.sites)

    @property
    def asked_disk_size(self) -> Setting[int]:
        """The size written on the group, whether or not it is sent."""
        lost = (
            dropped.setting
            for dropped in self.dropped
            if isinstance(dropped.reason, SizeUnderTemplate)
        )
        return next(lost, self.request.disk_size)

    @property
    def allowed_types(self) -> tuple[str, ...]:
        """Returns the group's instance types, or nothing if they are unknown or left to a
        default.
        """
        in_template = None if self.instances.types.unknown else self.template.instance_type.value
        return self.instances.types.value or ((in_template,) if in_template else ())

    @property
    def launched_types(self) -> tuple[str, ...]:
        """The allowed types, or the one that EKS picks for a managed group that names none."""
        return self.allowed_types or self.instances.default_types
