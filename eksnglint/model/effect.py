"""What a change does to node groups, as plain data."""

from typing import Literal, NamedTuple

from eksnglint.model.finding import Finding
from eksnglint.model.span import Notice

Effect = Literal["none", "in-place", "new-nodes", "roll", "replace", "create", "delete", "unknown"]
# From the mildest. `--fail-on` takes these, but for the first.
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
    # For a text of several lines, those that start with `-` or `+`. None if they are not printed.
    diff: tuple[str, ...] | None = ()
    is_free_text: bool = False  # User data, or text that may be: it is printed only on request.
    lines: tuple[str, ...] = ()  # For such a text, where it was edited, as `path:first-last`.


class Rollout(NamedTuple):
    """How a roll goes. A pair is at the group's least and greatest size, and None is unknown."""

    at_a_time: tuple[int, int] | None
    batches: tuple[int, int] | None
    timeout_minutes: float | None  # How long Terraform waits for it.
    blockers: tuple[Notice, ...] | None
    percent_at_a_time: float | None = None  # Where the limit is a share of the nodes.


class MachineSize(NamedTuple):
    vcpu: int
    memory_gib: float


class NodeSize(NamedTuple):
    """That of the smallest instance type that the group allows."""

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
    nodes: tuple[int, int] | None = None  # At least and at most, before the change.
    root: str = ""  # The folder of its Terraform root, Terragrunt unit or manifests.
    rollout: Rollout | None = None  # Only of a roll.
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
    findings: tuple[Finding, ...] = ()  # Those that the change introduces.
    unchecked: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()
    # About control planes, and groups that were not edited but that the same apply may roll.
    warnings: tuple[Notice, ...] = ()
    clusters: tuple[ClusterChange, ...] = ()

    def reaches(self, effect: Effect) -> bool:
        """Whether anything is this bad or worse. What happens to a cluster is the worst."""
        changes = (change for change in self.changes if weight(change.effect) >= weight(effect))
        return bool(self.clusters) or any(changes)
