"""Renames, reshapes or removes the `key = value` entries of a call, group or add-on."""

from __future__ import annotations

import re
from collections.abc import Sequence

from eksnglint.data.upgrade import Inputs
from eksnglint.fix.insert import Splice
from eksnglint.fix.render import indent_at
from eksnglint.fix.splice import removal
from eksnglint.upgrade import code, shapes
from eksnglint.upgrade.code import Entry
from eksnglint.values.cursor import Cursor

_STRING_OR_COMMENT = r'"(?:[^"\\\n]|\\.)*"|((?:#|//).*|/\*(?s:.*?)\*/)'


def is_gone(table: Inputs, name: str) -> bool:
    return name in table.removed or name in table.dispensable


def changed_names(table: Inputs) -> list[str]:
    names = [*table.renamed, *table.removed, *table.dispensable, *shapes.reshapes(table)]
    return list(dict.fromkeys(names))


def upgraded(table: Inputs, entry: Entry, seen: Sequence[Cursor]) -> list[Splice]:
    if is_gone(table, entry.name):
        return [_removed(entry)]
    text = shapes.of_expression(table, entry.name, entry.value, seen)
    reshaping = [(entry.value.span, text)] if text != entry.value.span.text else []
    return [*code.renaming(entry, table.renamed.get(entry.name)), *reshaping]


def _removed(entry: Entry) -> Splice:
    """Removes an entry, but keeps the comments inside it."""
    span = entry.site.entry
    if comments := list(filter(None, re.findall(_STRING_OR_COMMENT, span.text))):
        rest = span.source.text[span.end : span.source.line_end(span.end)]
        if rest.startswith(","):
            span, rest = span._replace(end=span.end + 1), rest[1:]
        if rest.strip():  # What follows on its line must not become part of a comment.
            comments.append("")
        return span, f"\n{indent_at(span)}".join(comments)
    return removal(entry.site)
