"""Arranges the changes of `diff` so that each is said once, for all the groups that share it."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from eksnglint.model.effect import DiffResult, Effect, FieldChange, GroupChange, weight
from eksnglint.report.wording import count, some_of

_MOST_NAMES, _MOST_ENVIRONMENTS, _MOST_SETS = 6, 3, 3
# Effects from worst to mildest. "unknown" may be a replacement, so it precedes "roll".
_ORDER: tuple[Effect, ...] = (
    "delete", "replace", "unknown", "roll", "new-nodes", "create", "in-place", "none",
)  # fmt: skip


class SharedField(NamedTuple):
    field: FieldChange
    places: tuple[tuple[str, int], ...]  # Groups may each have their own line for the same edit.


class SharedEdit(NamedTuple):
    """The fields that exactly these groups have in common."""

    effect: Effect
    groups: tuple[GroupChange, ...]
    fields: tuple[SharedField, ...]
    # The groups for which this is the worst edit. Their warnings and paces are printed with it.
    led: tuple[GroupChange, ...]

    @property
    def roots(self) -> tuple[str, ...]:
        return tuple(sorted({group.root for group in self.groups}))


def shared_edits(result: DiffResult) -> list[SharedEdit]:
    """Groups the changed fields by the node groups that share them, worst edit first."""
    # For each distinct field change, the positions of the group changes that have it.
    holders: dict[Hashable, dict[int, FieldChange]] = {}
    for position, change in enumerate(result.changes):
        for field in _fields_of(change, result):
            field = as_in_root(field, change.root)
            holders.setdefault(field._replace(path="", line=0), {})[position] = field
    together: dict[tuple[int, ...], list[SharedField]] = {}
    for fields in holders.values():
        places = tuple(dict.fromkeys((field.path, field.line) for field in fields.values()))
        together.setdefault(tuple(fields), []).append(SharedField(fields[min(fields)], places))

    def effect_of(positions: tuple[int, ...]) -> Effect:
        worst = min((shared.field.effect for shared in together[positions]), key=_ORDER.index)
        # If all of these groups have the same overall effect, use that instead of "unknown".
        own = {result.changes[position].effect for position in positions}
        return own.pop() if worst == "unknown" and len(own) == 1 else worst

    edits, seen = [], set[int]()
    for positions in sorted(together, key=lambda p: (_ORDER.index(effect_of(p)), -len(p))):
        groups = tuple(result.changes[position] for position in positions)
        led = tuple(result.changes[position] for position in positions if position not in seen)
        shared = sorted(together[positions], key=lambda shared: -weight(shared.field.effect))
        edits.append(SharedEdit(effect_of(positions), groups, tuple(shared), led))
        seen.update(positions)
    return edits


def as_in_root(field: FieldChange, root: str) -> FieldChange:
    before, after = (text and within_root(text, root) for text in (field.before, field.after))
    return field._replace(before=before, after=after, why=within_root(field.why, root))


def _fields_of(change: GroupChange, result: DiffResult) -> Iterator[FieldChange]:
    """Yields a group's rows, without repeating its cluster's. A created group gets one row."""
    bare = FieldChange("", None, None, change.effect, "", change.path, change.line)
    if change.effect == "create" or not change.fields:
        words = (
            f"{field.after} node{'s' * (field.after != '1')}"
            if field.name == "nodes"
            else field.after
            for field in change.fields
        )
        yield bare._replace(why="; ".join(filter(None, words)))
        return
    where = change.root, change.environment
    clusters = (c for c in result.clusters if (c.root, c.environment) == where)
    said = {field[:3] for cluster in clusters for field in cluster.fields}
    for field in change.fields:
        if field[:3] in said:
            yield bare._replace(effect=field.effect, why="it goes with its cluster")
        else:
            yield field


def by_root(edits: Iterable[SharedEdit]) -> dict[tuple[str, ...], list[SharedEdit]]:
    """Groups the edits by their roots, keeping the worst first."""
    sections: dict[tuple[str, ...], list[SharedEdit]] = {}
    for edit in edits:
        sections.setdefault(edit.roots, []).append(edit)
    return sections


def folder_of(roots: Sequence[str]) -> str:
    """Returns the folder that the report's paths are relative to."""
    is_plain = all(root and not os.path.isabs(root) for root in roots) or len(roots) == 1
    return (os.path.commonpath(roots) if is_plain and all(roots) else "") or "."


def heading(roots: Sequence[str]) -> str:
    folder = folder_of(roots)
    if len(roots) == 1:
        return "" if folder == "." else folder
    names = some_of([os.path.relpath(root or ".", folder) for root in roots], _MOST_NAMES)
    lead = count(len(roots), "root") + ("" if folder == "." else f" in {folder}")
    return f"{lead}: {names}"


def name_of(group: GroupChange) -> str:
    return group.object or group.key or within_root(group.address, group.root)


def within_root(text: str, root: str) -> str:
    """Removes the Terragrunt unit from addresses, as the heading already gives it."""
    return text.replace(f'terragrunt["{root}"].', "")


def who(groups: Sequence[GroupChange]) -> str:
    """Names the groups, listing together those that change in the same environments."""
    environments: dict[tuple[str, str], dict[str, None]] = {}
    for group in groups:
        kind, _, name = (group.object or "").partition("/")
        owner = kind or (within_root(group.address, group.root) if group.key is not None else "")
        found = environments.setdefault((owner, name or name_of(group)), {})
        found |= dict.fromkeys(filter(None, [group.environment]))
    alike: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for (owner, name), found in environments.items():
        alike.setdefault(tuple(found), {}).setdefault(owner, []).append(name)
    phrases = [_named(owners) + in_environments(found) for found, owners in alike.items()]
    left = sum(len(names) for owners in [*alike.values()][_MOST_SETS:] for names in owners.values())
    return "; ".join([*phrases[:_MOST_SETS], *[f"and {left} more"] * bool(left)])


def _named(owners: dict[str, list[str]]) -> str:
    if len(owners) > _MOST_SETS:
        names = list(dict.fromkeys(name for names in owners.values() for name in names))
        return f"{some_of(names, _MOST_NAMES)} ({count(len(owners), 'declaration')})"
    return "; ".join(
        some_of(names, _MOST_NAMES) + (f" ({owner})" if owner else "")
        for owner, names in owners.items()
    )


def in_environments(names: Sequence[str]) -> str:
    if len(names) > _MOST_ENVIRONMENTS:
        return f" in {len(names)} environments"
    return f" in {', '.join(names)}" if names else ""
