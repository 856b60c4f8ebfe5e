"""A plan's resources as the values that their blocks would give. Sensitive ones are unknown."""

from __future__ import annotations

import json
from collections.abc import Container
from functools import cached_property
from typing import Any

from eksnglint.model.setting import Body, Presence, Site
from eksnglint.model.span import Source, Span
from eksnglint.resources.resource import Resource
from eksnglint.terraform.plan import PlanEntry, Side, mark_at
from eksnglint.values.convert import from_plain
from eksnglint.values.json_walk import Step, Walk
from eksnglint.values.value import LazyItems, Map, Value, sequence, unknown

_WIDEST_INDENT, _LONGEST_QUOTED = 200, 80
_BLANKS: tuple[Any, ...] = (None, "", [], {})


class _Entry(Source):
    """A substitute for one entry's text, since its real line may hold the plan's secrets."""

    __slots__ = ("_column", "_line")

    def __init__(self, plan: Source, offset: int, text: str) -> None:
        self._line, column = plan.position(offset)
        indent = column - 1 if column <= _WIDEST_INDENT else 0
        self._column = column - indent
        super().__init__(plan.path, " " * indent + text)

    @property
    def is_editable(self) -> bool:
        return False

    def position(self, offset: int) -> tuple[int, int]:
        return self._line, self._column + offset


def site_at(plan: Source, offset: int, key: Step | None, shown: str) -> Site:
    lead = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    source = _Entry(plan, offset, lead + shown)
    end = len(source.text)
    start = end - len(lead + shown)
    key_span = Span(source, start, start + len(lead) - 2) if lead else None
    return Site(
        Span(source, start, end), key_span, Span(source, start + len(lead), end), "computed"
    )


class PlannedResource(Resource):
    """A resource's values either before or after the apply."""

    def __init__(
        self,
        plan: Source,
        resource: PlanEntry,
        side: Side,
        free_form: Container[str],
        unset_at_zero: Container[str],
    ) -> None:
        """Providers write blanks for omitted arguments, so these are unset outside `free_form`."""
        self.type, self.mode = resource.type, "data" if resource.mode == "data" else "resource"
        self.site = site_at(plan, resource.offset, None, "{")
        self.address, self.key = resource.address, resource.key
        self.resource, self.side = resource, side
        # The resources that these values come from, by path.
        self.owners: dict[tuple[Step, ...], PlannedResource] = {}
        self._plan, self._free_form, self._unset_at_zero = plan, free_form, unset_at_zero

    @cached_property
    def arguments(self) -> Value:
        side, site = self.side, self.site
        items = self._entries(side.values, side.unknown, side.sensitive, ())
        return Value(Map(items, body=Body(site.value, "computed", self.mode)), (site,))

    @cached_property
    def _offsets(self) -> dict[tuple[Step, ...], int]:
        walk = Walk(self._plan.text, self.resource.offset)
        for wanted in self.side.way:
            next(step for step, _ in walk.members() if step == wanted)
        return dict(walk.offsets())

    def _entries(
        self, data: dict[str, Any], unknowns: Any, sensitive: Any, path: tuple[Step, ...]
    ) -> LazyItems:
        # A plan omits unknown attributes from `values`, and lists them only in the marks.
        pending = [key for key in unknowns if unknowns[key] is True] if unknowns else []
        known = [key for key in data if not self._is_left_out(data[key], (*path, key))]
        names = dict.fromkeys([*known, *pending])

        def compute(key: str) -> Value | None:
            marks = mark_at(unknowns, key), mark_at(sensitive, key)
            return self._value(data.get(key), *marks, (*path, key)) if key in names else None

        return LazyItems(lambda: names, compute)

    def _is_left_out(self, data: Any, path: tuple[Step, ...]) -> bool:
        if data is None or any(step in self._free_form for step in path[:-1]):
            return data is None
        is_zero = data == 0 and path[-1] in self._unset_at_zero
        return is_zero or data in _BLANKS

    def _value(self, data: Any, unknowns: Any, sensitive: Any, path: tuple[Step, ...]) -> Value:
        name = ".".join(step for step in path if isinstance(step, str))
        if unknowns is True:
            site = self._site(path, "(known after apply)")
            presence = Presence.CERTAIN if path in self.owners else Presence.MAYBE
            value = unknown(f"{name} is known only after apply", presence)
        elif sensitive is True:
            site = self._site(path, "(sensitive)")
            value = unknown(f"{name} is marked sensitive", Presence.CERTAIN)
            value = value.made_by("sensitive", from_plain(data))
        elif isinstance(data, dict):
            site = self._site(path, "{")
            value = Value(Map(self._entries(data, unknowns, sensitive, path)))
        elif isinstance(data, list):
            site = self._site(path, "[")
            members = (
                self._value(
                    member, mark_at(unknowns, index), mark_at(sensitive, index), (*path, index)
                )
                for index, member in enumerate(data)
            )
            value = sequence(members, "list")
        else:
            quoted = json.dumps(data)
            is_quoted = len(quoted) <= _LONGEST_QUOTED and "user_data" not in name
            site = self._site(path, quoted if is_quoted else '"..."')
            value = from_plain(data, site.value)
        return value._replace(owner=self.owners.get(path)).via(site)

    def _site(self, path: tuple[Step, ...], shown: str) -> Site:
        """Returns a value's site. An unknown has no entry, so the enclosing entry is used."""
        ways = (path[:length] for length in range(len(path), 0, -1))
        found = (self._offsets[way] for way in ways if way in self._offsets)
        return site_at(self._plan, next(found, self.resource.offset), path[-1], shown)
