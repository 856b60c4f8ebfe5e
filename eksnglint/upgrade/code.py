"""Takes HCL expressions apart, and puts new text together around the author's own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from eksnglint.fix.align import realign
from eksnglint.fix.insert import Splice, add_entries
from eksnglint.fix.render import Writer, indent_at
from eksnglint.hcl import syntax as ast
from eksnglint.hcl.scanner import mask_file
from eksnglint.model.setting import Body, Place, Site
from eksnglint.model.span import Source, Span

_WRITER = Writer(Span(Source("", ""), 0, 0), "hcl")
_COMMENT_OR_BREAK = re.compile(r"(?:#|//).*|/\*(?s:.*?)\*/|\n")
_REFERENCE = re.compile(r'[\w.\[\]"-]+')


class Entry(NamedTuple):
    name: str  # Empty for a key that is computed.
    value: ast.Expr
    site: Site


def plain_string(expression: ast.Expr | str) -> str:
    """Returns the text of a literal string, or "" for anything that is computed."""
    if isinstance(expression, str):
        return expression
    found = re.fullmatch(r'"([^"$%\\]*)"', expression.span.text)
    return found[1] if found else ""


def entries_of(literal: ast.ObjectOf) -> list[Entry]:
    return [Entry(plain_string(item.key), item.value, item.site) for item in literal.items]


def objects_in(expression: ast.Expr) -> list[ast.ObjectOf]:
    """Returns the object literals that supply the expression's keys, looking through `merge`.

    Conditionals are left out, as their branches must keep the same type.
    """
    if isinstance(expression, ast.Parenthesised):
        return objects_in(expression.value)
    if isinstance(expression, ast.Call) and expression.name == "merge":
        return [node for argument in expression.arguments for node in objects_in(argument)]
    return [expression] if isinstance(expression, ast.ObjectOf) else []


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


def literal(content: Any) -> str:
    return _WRITER.inline(content)


def key(name: str) -> str:
    return _WRITER.key(name)


def braced(entries: Mapping[str, str]) -> str:
    """Returns an object with one entry on each line, for `indented` to lay out."""
    return "\n".join(["{", *(f"{key(name)} = {text}" for name, text in entries.items()), "}"])


def without(text: str, names: list[str]) -> str:
    test = f'name != "{names[0]}"' if len(names) == 1 else f"!contains({literal(names)}, name)"
    return f"{{ for name, value in {text} : name => value if {test} }}"


def renaming(entry: Entry, name: str | None) -> list[Splice]:
    key = entry.site.key
    return [(key, key.text.replace(entry.name, name))] if key and name else []


def spliced(span: Span, splices: Iterable[Splice]) -> str:
    """Returns the span's text, after applying the splices that lie inside it."""
    whole, result, done = span.source.text, "", span.start
    for where, text in sorted(splices, key=lambda splice: splice[0].identity):
        if span.start <= where.start and where.end <= span.end:
            # Both the last entry and the one before it are removed, and they share a comma.
            if where.start < done:
                result = result.rstrip(", ")
                where = where._replace(end=where.end + result.endswith("{") * _gap_at(where))
            result += whole[done : where.start] + text
            done = where.end
    return result + whole[done : span.end]


def _gap_at(span: Span) -> int:
    return int(span.source.text.startswith(" }", span.end))


def with_entries(text: str, entries: Mapping[str, Any]) -> str:
    """Adds entries to the text of an object, from which others may have been removed."""
    whole = Span(Source(os.sep, text), 0, len(text))
    return spliced(whole, additions(Body(whole, "hcl"), entries))


def additions(body: Body, entries: Mapping[str, Any]) -> list[Splice]:
    return add_entries(Place("", (), None, body), dict(entries)) if entries else []


def indented(text: str, at: Span, step: str) -> str:
    """Lays out the lines after the first as `terraform fmt` would, for text that starts `at`."""
    masked = mask_file(Source("", f"{text}\n"))[0]
    # A string is masked as underscores. The lines of a heredoc or a long comment stay as they are.
    bare = "".join("_" if mask == "_" else char for char, mask in zip(text, masked, strict=False))
    breaks = [match.start() for match in _COMMENT_OR_BREAK.finditer(bare) if match[0] == "\n"]
    lines: list[str] = []
    levels: list[int] = []  # For each step of indentation, how many brackets made it.
    for start, end in zip(
        [0, *(offset + 1 for offset in breaks)], [*breaks, len(text)], strict=True
    ):
        code, line = masked[start:end], text[start:end].lstrip(" \t")
        opened = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        while opened < 0 and levels:
            opened += levels.pop()
            if opened > 0:
                levels.append(opened)
                opened = 0
        lines.append(indent_at(at) + step * len(levels) + line if line and lines else line)
        levels += [opened] if opened > 0 else []
    return "\n".join(lines)


def aligned(text: str) -> str:
    """Aligns the `=` signs in a new block, even if the rest of its file is not aligned."""
    source = Source("", text)
    gaps = [(Span(source, start, end), gap) for start, end, gap in realign("", text, False)]
    return spliced(Span(source, 0, len(text)), gaps)
