"""One group as plain data: what `show` prints, and what fixes are judged on."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from eksnglint.model.fact import Fact, Record
from eksnglint.model.finding import Coverage, GroupName, ShowResult
from eksnglint.model.span import Notice, UsageError
from eksnglint.model.spelling import did_you_mean

_MOST_LISTED = 12


class ValueSource(NamedTuple):
    """One value beside its source: a line of the user's, or a note."""

    field: str
    fact: Fact
    path: str | None
    line: int | None

    def as_json(self) -> dict[str, Any]:
        fact = self.fact
        place = {"path": self.path, "line": self.line, "note": fact.note or None}
        return {"field": self.field, "value": fact.plain(), "unknown": fact.unknown, **place}


class GroupView(NamedTuple):
    facts: Record  # What its nodes get: a fact, without its places, for each field.
    fields: Record  # The values as in JSON. None means unset, unless `unknown` names the field.
    unknown: tuple[str, ...]
    origins: tuple[ValueSource, ...]

    @property
    def name(self) -> GroupName:
        return GroupName(self.fields["address"], self.fields["key"])

    @property
    def environment(self) -> str:
        return self.fields["environment"] or ""

    @property
    def position(self) -> tuple[str, int]:
        return self.fields["path"], self.fields["line"]

    def without_user_data(self) -> "GroupView":
        fact = self.facts["user_data"]
        if fact.value is None:
            return self
        fact = fact._replace(value=None, note="not printed without --show-user-data")
        return self._replace(
            facts=Record(self.facts, user_data=fact),
            fields=Record(self.fields, user_data=None),
            origins=tuple(
                origin._replace(fact=fact) if origin.field == "user_data" else origin
                for origin in self.origins
            ),
        )

    def is_called(self, name: str) -> bool:
        return name in (*self.name, self.full_name, self.short_name)

    @property
    def full_name(self) -> str:
        address, key = self.name
        return address if key is None else f"{address}.{key}"

    @property
    def short_name(self) -> str:
        """Returns the group's key, or else the name of its resource or object."""
        address, key = self.name
        return key or re.split(r"[./](?![^\[]*\])", address)[-1]

    def as_json(self, with_origins: bool = False) -> dict[str, Any]:
        origins = {"origins": self.origins} if with_origins else {}
        whole = {**self.fields, "unknown": self.unknown, **origins}
        return {name: _as_json(value) for name, value in whole.items()}


class Shown(NamedTuple):
    groups: tuple[GroupView, ...]
    unchecked: tuple[Notice, ...]
    errors: tuple[Notice, ...]
    coverage: Coverage
    # The environments that are not shown, by root.
    other_environments: Mapping[str, tuple[str, ...]]
    environments: Mapping[str, tuple[str, ...]] = {}  # The environments that are shown.
    is_in_full: bool = False  # Each value is given with its origin.

    def only(self, name: str) -> "Shown":
        """Returns only the groups of that name, to be shown in full."""
        groups = tuple(view for view in self.groups if view.is_called(name))
        if not groups and not self.errors:
            names = sorted({view.short_name for view in self.groups})
            listed = f"; there are {', '.join(names)}" if 0 < len(names) <= _MOST_LISTED else ""
            hint = did_you_mean(name, names) or listed
            raise UsageError(f"--group: there is no group {name!r}{hint}")
        return self._replace(groups=groups, is_in_full=True)

    def environments_as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "root": root,
                "shown": self.environments.get(root, ()),
                "others": self.other_environments.get(root, ()),
            }
            for root in sorted({*self.environments, *self.other_environments})
        ]

    def as_result(self) -> ShowResult:
        groups = tuple(view.as_json(self.is_in_full) for view in self.groups)
        return ShowResult(groups, self.unchecked, self.errors)


def _as_json(value: Any) -> Any:
    if isinstance(value, ValueSource):
        value = value.as_json()
    if isinstance(value, dict):
        return {name: _as_json(inner) for name, inner in value.items()}
    if isinstance(value, tuple | list):
        return [_as_json(item) for item in value]
    return value
