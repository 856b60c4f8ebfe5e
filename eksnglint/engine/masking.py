"""Removes secrets and user data from results before they are printed."""

from __future__ import annotations

import re
from typing import TypeVar, cast

from eksnglint.config.settings import Options
from eksnglint.model.effect import DiffResult, FieldChange
from eksnglint.model.view import Shown

Result = TypeVar("Result")


def masked(result: Result, options: Options) -> Result:
    """`options` are those of the runs that gave the result."""
    kept: object = result if options.shows_user_data else _without_user_data(result)
    return cast(Result, options.mask.over(kept) if options.mask else kept)


def _without_user_data(result: object) -> object:
    if isinstance(result, Shown):
        return result._replace(groups=tuple(group.without_user_data() for group in result.groups))
    if isinstance(result, DiffResult):
        changes = (
            change._replace(fields=tuple(map(_without_free_text, change.fields)))
            for change in result.changes
        )
        clusters = (
            cluster._replace(fields=tuple(map(_without_free_text, cluster.fields)))
            for cluster in result.clusters
        )
        return result._replace(changes=tuple(changes), clusters=tuple(clusters))
    return result


def _without_free_text(field: FieldChange) -> FieldChange:
    if not field.is_free_text:
        return field
    return field._replace(before=_length(field.before), after=_length(field.after), diff=None)


def _length(text: str | None) -> str | None:
    """Replaces text with its line count. Text of several lines has been replaced already."""
    return text if text is None or re.fullmatch(r"\d+ lines?", text) else "1 line"
