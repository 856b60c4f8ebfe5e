"""The inputs of each release of terraform-aws-modules/eks."""

from functools import cache
from typing import Any, NamedTuple

from eksnglint.data.tables import load

Version = tuple[int, int, int]


class Input(NamedTuple):
    # "any", "string", "number" or "bool"; ["list" | "map" | "each", shape], where "each" takes
    # both; or an object of shapes by key. A key that ends in "!" is required.
    shape: Any = "any"
    default: Any = None
    group_only: bool = False  # Not read from the group defaults.


@cache
def _changes() -> dict[Version, dict[str, dict[str, Any]]]:
    changes = {}
    for name, tables in load("modules")["releases"].items():
        major, minor, patch = map(int, name.split("."))
        changes[major, minor, patch] = tables
    return dict(sorted(changes.items()))


def releases() -> list[Version]:
    return list(_changes())


@cache
def inputs(version: Version, table: str) -> dict[str, Input]:
    """Returns a release's inputs, by name.

    `table` is "arguments", "managed", "self-managed", "managed-submodule" or
    "self-managed-submodule".
    """
    entries: dict[str, Any] = {}
    for release, tables in _changes().items():
        if release <= version:
            entries |= tables.get(table, {})
    return {name: Input(**entry) for name, entry in entries.items() if entry is not None}


@cache
def releases_reading(key: str, table: str) -> tuple[Version, ...]:
    found, is_read = [], False
    for release, tables in _changes().items():
        is_read = tables.get(table, {}).get(key, {} if is_read else None) is not None
        found += [release] if is_read else []
    return tuple(found)


def is_later_key(path: tuple[str, ...]) -> bool:
    """Whether a group's key is known to have been added after the newest release here."""
    return ".".join(path) in load("modules")["later_keys"]


def release_of_commit(commit: str) -> str | None:
    found = [
        name for known, name in load("modules")["commits"].items() if known.startswith(commit[:12])
    ]
    return found[0] if len(commit) >= 7 and len(found) == 1 else None
