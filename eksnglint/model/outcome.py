"""What one job yields, before it is merged with the others."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from eksnglint.model.change import Move
from eksnglint.model.finding import Finding, Readiness
from eksnglint.model.span import Notice
from eksnglint.model.view import GroupView

if TYPE_CHECKING:
    from eksnglint.model.sent import Reading

CommentKey = tuple[str, int, str]


class ReadSet(NamedTuple):
    """The real paths that a job has asked for, whether or not they exist."""

    opened: set[str]
    listed: set[str]
    probed: set[str]  # Paths of which only the type was checked, or that lead through a link.

    @staticmethod
    def empty() -> ReadSet:
        return ReadSet(set(), set(), set())

    def holds_any(self, files: Iterable[str]) -> bool:
        return any(file in self.opened or file in self.probed for file in files)

    def would_notice(self, paths: Iterable[str]) -> bool:
        """Whether the job is affected if these files or links are added, removed or redirected."""
        for path in paths:
            # A file in a new folder shows in the listing of the folder above that.
            if any(path.startswith(folder + os.sep) for folder in self.listed):
                return True
            if any(asked.startswith(path + os.sep) for asked in (*self.opened, *self.probed)):
                return True
        return False


class KnownCluster(NamedTuple):
    """What another job needs to know of a cluster, to join its classes to it."""

    folder: str
    address: str
    names: frozenset[str]  # The cluster's name and its discovery tags.
    version: tuple[int, int] | None


class Setup(NamedTuple):
    """One environment, as it is evaluated."""

    name: str
    # Variable files and (name, value) pairs, in the order given.
    variables: tuple[str | tuple[str, str], ...]
    workspace: str | None
    is_from_a_file: bool = False  # True if it was discovered, rather than given or configured.
    environment: Mapping[str, str] = {}  # What Terragrunt's `get_env` gives.

    @property
    def short_name(self) -> str:
        """Returns the short name, such as `prod` for `envs/prod.tfvars` or
        `prod/terraform.tfvars`.
        """
        bare = re.sub(r"(?:/terraform)?(?:\.auto)?\.tfvars(?:\.json)?", "", self.name)
        return bare.rpartition("/")[2]

    def is_called(self, name: str) -> bool:
        return name in (self.name, self.short_name, self.workspace)


class Reach(NamedTuple):
    """What reading a job showed about the job itself."""

    used: set[str]  # The module folders that it calls, and the YAML files that it renders.
    variables: set[str]  # The variables that `--var` can set.
    environments: dict[str, bool]  # Whether each environment was read, by its name.
    # Holds each declaration of a module that the job is an example of, and whether it has nodes
    # here.
    examples: set[tuple[Notice, bool]]
    reads: ReadSet
    sensitive_words: set[str]  # The words of the values that git does not track.
    clusters: dict[str, list[KnownCluster]]  # By environment.
    # Environments that nobody named, to which a pipeline may pass more values.
    open_setups: list[Setup]

    def take_in(self, other: Reach) -> None:
        """Adds another job's reads and sensitive words, as this job's result depends on them."""
        for own, theirs in zip(self.reads, other.reads, strict=True):
            own.update(theirs)
        self.sensitive_words.update(other.sensitive_words)

    @staticmethod
    def empty() -> Reach:
        return Reach(set(), set(), {}, set(), ReadSet.empty(), set(), {}, [])


class Addresses(NamedTuple):
    """The resources of one environment whose address an argument may change."""

    resources: dict[str, str | None]  # The addresses (None if unknown) by a stable name.
    moves: frozenset[Move]


class Outcome(NamedTuple):
    findings: list[Finding]  # One for each group and environment.
    suppressed: list[Finding]
    # A comment in a shared module is stale only if no job at all uses it.
    used_comments: set[CommentKey]
    idle_comments: dict[CommentKey, Finding]
    group_names: set[tuple[str, str | None]]
    groups: list[GroupView]
    unchecked: list[Notice]
    errors: list[Notice]
    # Only when fixing: each file as it was read, and its lines that must not be printed.
    read: dict[str, bytes]
    secret_lines: set[str]
    reach: Reach
    readings: list[Reading]  # Only for `diff` and when fixing.
    addresses: dict[str, Addresses]  # Only when fixing, by environment.
    readiness: list[Readiness]  # Only with `--kubernetes`.

    @staticmethod
    def empty(reach: Reach | None = None) -> Outcome:
        return Outcome(
            [], [], set(), {}, set(), [], [], [], {}, set(), reach or Reach.empty(), [], {}, []
        )
