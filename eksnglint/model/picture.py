"""What surrounds the nodes: the control plane, the network, add-ons and keys."""

from typing import NamedTuple

from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import UNSET, Place, Setting, Whose
from eksnglint.model.storage import BlockDevice
from eksnglint.model.versions import ControlPlane

CILIUM_TAINT = "node.cilium.io/agent-not-ready"


class PublicEndpoint(NamedTuple):
    """The API server can be reached only over the internet."""

    ranges: Setting[tuple[str, ...]]
    private: Setting[bool]  # What has the private endpoint off.
    remedy: str


class Cni(NamedTuple):
    """The VPC CNI, as an add-on or a chart."""

    place: Place
    uses_prefixes: bool | None  # None when unknown.
    may_have_own_role: bool
    custom_networking: Setting[bool] = UNSET


class Controller(NamedTuple):
    """An AWS Load Balancer Controller that has to ask IMDS for its VPC."""

    address: str
    place: Place
    remedy: str


class ClosedKey(NamedTuple):
    """A KMS key that Auto Scaling may not use."""

    address: str
    place: Place  # Of its policy, or of the key if it has the default one.
    has_policy: bool
    remedy: str


class ClosedSubnets(NamedTuple):
    """Subnets to which the VPC module gives no route out."""

    place: Place  # Where the group is given them.
    vpc: str
    output: str
    nat: Setting[bool]
    could_have_nat: bool


class Deferral(NamedTuple):
    """A `depends_on` that holds back the lookups of a module call that attaches IAM policies."""

    address: str
    place: Place
    is_inherited: bool  # It is on a call further out.
    other_remedy: str


class AutoModeRole(NamedTuple):
    """A node role that the module makes for Auto Mode, and never hands to EKS."""

    address: str
    place: Place
    remedy: str


class TrackedSize(NamedTuple):
    """Terraform puts the group's desired size back on each apply."""

    is_tagged: bool  # For Cluster Autoscaler to discover.
    path: str  # As `ignore_changes` spells it.


class MaxPods(NamedTuple):
    """The two differ when each instance type gets a limit of its own."""

    least: int
    most: int
    whose: Whose | None  # None when the user set it.


class Picture:
    """Each answer is worked out when it is asked for. Nothing stands for "not in view" too.

    This class has nothing in view; `sources.cluster` has the one that reads.
    """

    def control_planes(self) -> list[ControlPlane]:
        return []

    def karpenter_reserving_no_interface(self) -> Place | None:
        """A release of Karpenter that counts every network interface toward max pods."""
        return None

    def public_endpoint(self, group: NodeGroup) -> PublicEndpoint | None:
        return None

    def uses_access_entries(self, group: NodeGroup) -> bool:
        return False

    def may_have_access_entry(self, type: str) -> bool:
        return True

    def auto_mode_roles(self) -> list[AutoModeRole]:
        return []

    def cni(self, group: NodeGroup) -> Cni | None:
        return None

    def withheld_cni_policy(self, group: NodeGroup) -> Setting[bool]:
        """The switch that keeps the policy off a role that has only the module's policies."""
        return UNSET

    def load_balancer_controllers(self) -> list[Controller]:
        return []

    def tainting_cilium(self) -> Place | None:
        """A release of Cilium that puts its stock taint on each new node."""
        return None

    def closed_key(self, device: BlockDevice) -> ClosedKey | None:
        return None

    def closed_subnets(self, group: NodeGroup) -> ClosedSubnets | None:
        return None

    def deferrals(self) -> list[Deferral]:
        return []

    def tracked_size(self, group: NodeGroup) -> TrackedSize | None:
        return None

    def ami_type(self, group: NodeGroup) -> Setting[str]:
        """As written, wherever it picks the image or the format of the user data."""
        return UNSET

    def max_pods(self, group: NodeGroup) -> MaxPods | None:
        return None
