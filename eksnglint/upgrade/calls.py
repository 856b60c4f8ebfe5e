"""Collects the module calls as they are written, each with its evaluated arguments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import read_body
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.setting import Body
from eksnglint.model.span import InputError, Span
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.upgrade.code import Entry, entries_of, objects_in
from eksnglint.values.cursor import Cursor


@dataclass
class Call:
    """A module block, or the inputs in one Terragrunt file. All edits stay inside it."""

    span: Span
    entries: list[Entry]
    block: ast.Block | None
    body: Body | None  # Where an argument can be added.
    source: Cursor | None  # None if another file names the module.
    # The call as evaluated, once for each root, environment and instance.
    sightings: list[ModuleCall] = field(default_factory=list)

    def entry(self, name: str) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry.name == name), None)

    def values(self, name: str) -> list[Cursor]:
        return [sighting.node.get(name) for sighting in self.sightings]

    @property
    def table(self) -> str:
        kind = self.sightings[0].submodule
        return f"{kind}-submodule" if kind else "cluster"


class Calls:
    def __init__(self, trees: TreeCache) -> None:
        self._body = cache(lambda source: read_body(source, trees))
        self._known: dict[tuple[str, int, int], Call] = {}

    def add(self, sighting: ModuleCall, unit: Cursor | None, files: list[Span]) -> list[Call]:
        """Records an evaluated call, and returns the written calls that it comes from.

        `unit` is where a Terragrunt unit names the module, and `files` hold its inputs.
        """
        written = self._inputs(files, unit) if unit else [self._block(sighting)]
        calls = [self._known.setdefault(call.span.identity, call) for call in written]
        for call in calls:
            call.sightings.append(sighting)
        return calls

    def at(self, block: Span) -> Call | None:
        return self._known.get(block.identity)

    def _block(self, sighting: ModuleCall) -> Call:
        source = sighting.node.get("source")
        where = source.place.at_key().span
        _require_editable(where)
        block = next(
            block for block in self._body(where.source).blocks if block.site.entry.holds(where)
        )
        entries = [
            Entry(name, attribute.value, attribute.site)
            for name, attribute in block.body.attributes.items()
        ]
        return Call(block.site.entry, entries, block, sighting.node.place.body, source)

    def _inputs(self, files: list[Span], unit: Cursor) -> Iterator[Call]:
        for file in files:
            _require_editable(file)
            inputs = self._body(file.source).attributes.get("inputs")
            objects = objects_in(inputs.value) if inputs else []
            entries = [entry for node in objects for entry in entries_of(node)]
            source = unit if unit.place.at_key().span.source is file.source else None
            body = Body(objects[0].span, "hcl") if objects else None
            yield Call(inputs.site.entry if inputs else file, entries, None, body, source)


def _require_editable(span: Span) -> None:
    if span.source.is_fetched:
        raise InputError(
            span, "the call is inside an external module; upgrade that module separately"
        )
    if not span.source.is_editable:
        raise InputError(span, "the call is generated, so there is no file to edit")
    if span.source.path.endswith(".json"):
        raise InputError(span, "the call is in JSON syntax, which is not rewritten")
