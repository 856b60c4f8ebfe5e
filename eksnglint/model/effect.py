"""What a change does to node groups, as plain data."""

from typing import Literal, NamedTuple

from eksnglint.model.finding import Finding
from eksnglint.model.span import Notice

Effect = Literal["none", "in-place", "new-nodes", "roll", "replace", "create", "delete", "unknown"]
# The effects from mildest to worst. `--fail-on` takes all but the first.
STEPS: tuple[Effect, ...] = ("none", "in-place", "new-nodes", "roll", "replace")
_COUNTS_AS: dict[Effect, Effect] = {"create": "in-place", "delete": "replace", "unknown": "replace"}


def weight(effect: Effect) -> int:
    return STEPS.index(_COUNTS_AS.get(effect, effect))


class FieldChange(NamedTuple):
    name: str
    before: str | None  # None when it is unset.
    after: str | None
    effect: Effect
    why: str
    path: str
    line: int
    # The `-` and `+` lines of a change to a multi-line text, or None if they are not printed.
    diff: tuple[str, ...] | None = ()
    is_free_text: bool = False  # Text that may be user data is printed only on request.
    lines: tuple[str, ...] = ()  # Where free text was edited, as `path:first-last`.


class Rollout(NamedTuple):
    """The pace of a roll. A pair holds the values at minimum and maximum size; None is unknown."""

    at_a_time: tuple[int, int] | None
    batches: tuple[int, int] | None
    timeout_minutes: float | None  # How long Terraform waits for it.
    blockers: tuple[Notice, ...] | None
    percent_at_a_time: float | None = None  # Set if the limit is a percentage of the nodes.


class MachineSize(NamedTuple):
    vcpu: int
    memory_gib: float


class NodeSize(NamedTuple):
    """The size of the smallest instance type that the group allows."""

    before: MachineSize | None = None
    after: MachineSize | None = None


class GroupChange(NamedTuple):
    address: str
    key: str | None
    environment: str | None
    path: str
    line: int
    effect: Effect
    fields: tuple[FieldChange, ...] = ()
    warnings: tuple[str, ...] = ()
    nodes: tuple[int, int] | None = None  # The minimum and maximum size before the change.
    root: str = ""  # The folder of its Terraform root, Terragrunt unit or manifests.
    rollout: Rollout | None = None  # Set only if the effect is a roll.
    node_size: NodeSize = NodeSize()
    object: str | None = None  # A Karpenter or Auto Mode object's kind and name, as `NodePool/web`.


ClusterEvent = Literal["replace", "delete", "auto-mode-off"]


class ClusterChange(NamedTuple):
    """Something that takes all of a cluster's nodes, or all of its Auto Mode nodes, away."""

    address: str
    environment: str | None
    path: str
    line: int
    event: ClusterEvent
    is_sure: bool
    fields: tuple[FieldChange, ...]  # The settings that cause it.
    root: str = ""


class DiffResult(NamedTuple):
    changes: tuple[GroupChange, ...] = ()
    findings: tuple[Finding, ...] = ()  # The findings that the change introduces.
    unchecked: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()
    # Warnings about control planes, and about unedited groups that the same apply may roll.
    warnings: tuple[Notice, ...] = ()
    clusters: tuple[ClusterChange, ...] = ()

    def reaches(self, effect: Effect) -> bool:
        """Whether any change is this severe or worse. A change to a cluster always counts."""
        changes = (change for change in self.changes if weight(change.effect) >= weight(effect))
        return bool(self.clusters) or any(changes)
