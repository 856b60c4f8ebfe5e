"""What a plan holds of node groups, as plain data that can be compared."""

from typing import Literal, NamedTuple

from eksnglint.model.sent import Reading, Sent
from eksnglint.model.span import Notice


class PlannedChange(NamedTuple):
    """A group or cluster that is there both before and after the apply."""

    before: Sent
    after: Sent
    action: Literal["update", "replace"]
    replace_paths: tuple[tuple[str, ...], ...] = ()
    why: str = ""  # The reason for a replacement.


class Planned(NamedTuple):
    changes: tuple[PlannedChange, ...]
    # Groups that are created or deleted, and Kubernetes objects, for which the plan's action says
    # too little.
    before: Reading
    after: Reading
    # Resources that change in a way that the plan does not show, each with the reason.
    unseen: tuple[tuple[Sent, str], ...]
    warnings: tuple[Notice, ...]
    clusters: tuple[PlannedChange, ...]
    deleted_clusters: tuple[Sent, ...]
