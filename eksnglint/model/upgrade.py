"""What `upgrade` did to each root, as plain data."""

from typing import Literal, NamedTuple

from eksnglint.model.span import Notice

Status = Literal["upgraded", "refused", "current"]


class RootUpgrade(NamedTuple):
    path: str  # The folder of a Terraform root or Terragrunt unit.
    status: Status
    releases: tuple[str, ...] = ()  # The module releases that its calls were on.
    environments: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # The files that are edited.
    reasons: tuple[Notice, ...] = ()  # Why it is refused.
    left: tuple[Notice, ...] = ()  # What a person still has to do or know.


class UpgradeResult(NamedTuple):
    target: str
    roots: tuple[RootUpgrade, ...] = ()
    is_written: bool = False
    patch: str = ""
    unchecked: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()
