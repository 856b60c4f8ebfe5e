"""How the inputs of terraform-aws-modules/eks differ from v20 to v21."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from eksnglint.data.tables import load


class Inputs(NamedTuple):
    """The changes to the inputs of a module call, or of one kind of map entry in it.

    All fields but `added` use the v20 names.
    """

    renamed: Mapping[str, str] = {}
    removed: Sequence[str] = ()
    dispensable: Sequence[str] = ()  # Also removed, but with no effect on what runs.
    added: Sequence[str] = ()
    maps: Sequence[str] = ()  # v20 took a list too.
    lists: Sequence[str] = ()  # v20 took a map too.
    empty_is_null: Sequence[str] = ()
    null_is: Mapping[str, Any] = {}  # What null meant in v20, where v21 gives it another default.
    defaults: Mapping[str, Any] = {}  # The v20 defaults that changed in v21.


class Target(NamedTuple):
    version: str
    commit: str
    requires: Mapping[str, str]  # The minimum version of Terraform, and of each provider.
    provider_caps: Mapping[str, str]  # By submodule, the first release to refuse AWS provider 6.
    removed_outputs: Sequence[str]


@cache
def inputs(table: str) -> Inputs:
    return Inputs(**load("upgrade")["inputs"][table])


def target() -> Target:
    facts = load("upgrade")
    return Target(facts["target"], *(facts[name] for name in Target._fields[1:]))
