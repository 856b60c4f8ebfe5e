"""Records which spans of a job's files define values, and which a fix must not reshape."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from eksnglint.model.span import Source, Span
from eksnglint.values.sensitivity import Sensitivity
from eksnglint.values.value import Map, Seq, Value

_ONE_TYPE = (
    "the value is used where Terraform needs matching types, as in a conditional or a map(any)"
)


class Definition(NamedTuple):
    reference: str  # Such as `local.groups`.
    declaration: Span
    is_variable: bool = False


class Usage:
    def __init__(self, sensitivity: Sensitivity | None = None) -> None:
        self.sensitivity = sensitivity or Sensitivity()
        self._rigid: defaultdict[Source, dict[Span, str]] = defaultdict(dict)
        self._definitions: defaultdict[Source, dict[Span, Definition]] = defaultdict(dict)

    def mark_rigid(self, value: Value, why: str = _ONE_TYPE) -> None:
        """Records that a fix must not change this collection's keys."""
        if isinstance(value.data, Seq | Map):
            spans = [site.value for site in value.sites[:1]]
            for span in [*spans, value.data.body.span] if value.data.body else spans:
                self._rigid[span.source][span] = why

    def why_rigid(self, span: Span | None) -> str:
        """Returns why the keys at `span` must not change, or an empty string if they may."""
        marked = self._rigid[span.source].items() if span else ()
        return next((why for rigid, why in marked if span and rigid.holds(span)), "")

    def define(self, written: Span, definition: Definition) -> None:
        self._definitions[written.source][written] = definition

    def definitions(self, span: Span) -> list[Definition]:
        """The locals and variables whose value this is part of."""
        return [
            found
            for written, found in self._definitions[span.source].items()
            if written.holds(span)
        ]
