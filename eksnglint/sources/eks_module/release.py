"""Recognises the module by its source, and works out which release a call gets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from eksnglint.data import modules
from eksnglint.data.modules import Version
from eksnglint.model.constraint import parse_terms, parse_version, satisfies
from eksnglint.model.platform import Kind
from eksnglint.sources.eks_module.installed import DeclaredKeys
from eksnglint.sources.eks_module.traits import Traits, traits_of
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import addresses
from eksnglint.workspace.addresses import Address

_UPSTREAM = re.compile(r"(?:^|/)terraform-aws-modules/(?:eks/aws|terraform-aws-eks)$")
_RELEASE_COMMENT = re.compile(r"[ \t]*(?:#|//|/\*)[^\n\d]{0,40}?(\d+\.\d+\.\d+)")
_SUBMODULES: dict[str, Kind | None] = {
    "": None,
    "modules/eks-managed-node-group": "managed",
    "modules/self-managed-node-group": "self-managed",
}


class ModuleSource(NamedTuple):
    submodule: Kind | None
    pinned: str | None  # A git ref, or the version that a URL or the configuration gives.


class Release(NamedTuple):
    version: Version  # The known release whose behaviour is modelled.
    label: str
    allowed: frozenset[Version]
    is_newer: bool  # Certainly newer than our tables.
    may_be_newer: bool
    # Read only if the release may be newer than our tables.
    installed_keys: DeclaredKeys | None = None

    @property
    def keys_are_known(self) -> bool:
        """Whether a key that `inputs` lacks is surely not read."""
        return not self.may_be_newer or self.installed_keys is not None

    def inputs(self, table: str) -> Mapping[str, modules.Input]:
        """The keys of one of `data.modules`' tables, as the installed copy declares them."""
        known = modules.inputs(self.version, table)
        if self.installed_keys is None or table not in self.installed_keys:
            return known
        return {
            name: known.get(name, modules.Input())._replace(shape=shape)
            for name, shape in self.installed_keys[table].items()
        }

    @property
    def traits(self) -> Traits:
        return traits_of(self.version)

    @property
    def allows_one_major(self) -> bool:
        return len({major for major, _, _ in self.allowed}) == 1

    def precedes(self, other: Version) -> bool:
        return self.version < other


def recognise(source: str, forks: Mapping[str, str | None]) -> ModuleSource | None:
    """Returns the module source, or None for another module. `forks` maps forks to versions."""
    address = addresses.parse(source)
    fork = next((name for name in forks if _is_fork(addresses.parse(name), address)), None)
    submodule = address.folder.removeprefix(addresses.parse(fork).folder if fork else "").lstrip(
        "/"
    )
    is_upstream = not addresses.is_local(source) and _UPSTREAM.search(address.identity)
    if submodule not in _SUBMODULES or not (fork or is_upstream):
        return None
    declared = forks[fork] if fork else None
    return ModuleSource(_SUBMODULES[submodule], declared or address.ref or None)


def _is_fork(named: Address, called: Address) -> bool:
    is_same_ref = named.ref in ("", called.ref)
    return (
        named.identity == called.identity and called.folder.startswith(named.folder) and is_same_ref
    )


@cache
def resolve(constraint: str, installed: str | None) -> Release | None:
    """Returns the release to model, or None if the constraint is invalid or unsupported."""
    if constraint in ("master", "main", "HEAD"):
        constraint = ""
    constraint = modules.release_of_commit(constraint) or re.sub("^(refs/)?tags/", "", constraint)
    if (terms := parse_terms(constraint)) is None:
        return None
    exact = parse_terms(installed or "")
    if exact and satisfies(parse_version(exact[0][1]), terms):
        terms = exact
    known = modules.releases()
    newest = known[-1]
    allowed = [version for version in known if satisfies(version, terms)]
    candidates = [(newest[0], newest[1] + 1, 0), *(parse_version(text) for _, text in terms)]
    candidates += [(major, minor, patch + 1) for major, minor, patch in candidates]
    newer = [version for version in candidates if version > newest and satisfies(version, terms)]
    if allowed:
        label = ".".join(map(str, allowed[-1]))
        return Release(allowed[-1], label, frozenset(allowed), False, bool(newer))
    if any(major == newest[0] for major, _, _ in newer):
        label = terms[0][1] if len(terms) == 1 and terms[0][0] == "=" else constraint.strip()
        return Release(newest, label, frozenset([newest]), True, True)
    return None


def named_in_a_comment(source: Cursor, ref: str) -> Release | None:
    """Returns the release that Dependabot or Renovate wrote in a comment after a commit hash."""
    if not source.place.sites or not re.fullmatch(r"[0-9a-f]{7,40}", ref):
        return None
    typed = source.place.sites[0].entry
    comment = _RELEASE_COMMENT.match(typed.source.text, typed.end)
    return resolve(comment[1], None) if comment else None
