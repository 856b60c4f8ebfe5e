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
    """Empty for anything that is computed."""
    if isinstance(expression, str):
        return expression
    found = re.fullmatch(r'"([^"$%\\]*)"', expression.span.text)
    return found[1] if found else ""


def entries_of(literal: ast.ObjectOf) -> list[Entry]:
    return [Entry(plain_string(item.key), item.value, item.site) for item in literal.items]


def objects_in(expression: ast.Expr) -> list[ast.ObjectOf]:
    """The literals whose keys become its own. A conditional's must keep one type, so stay out."""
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
    """An object with a line for each expression, which `indented` lays out."""
    return "\n".join(["{", *(f"{key(name)} = {text}" for name, text in entries.items()), "}"])


def without(text: str, names: list[str]) -> str:
    test = f'name != "{names[0]}"' if len(names) == 1 else f"!contains({literal(names)}, name)"
    return f"{{ for name, value in {text} : name => value if {test} }}"


def renaming(entry: Entry, name: str | None) -> list[Splice]:
    key = entry.site.key
    return [(key, key.text.replace(entry.name, name))] if key and name else []


def spliced(span: Span, splices: Iterable[Splice]) -> str:
    """Its text, with those of the splices that lie inside it."""
    whole, result, done = span.source.text, "", span.start
    for where, text in sorted(splices, key=lambda splice: splice[0].identity):
        if span.start <= where.start and where.end <= span.end:
            if where.start < done:  # The last entry goes, and so does the one whose comma it takes.
                result = result.rstrip(", ")
                where = where._replace(end=where.end + result.endswith("{") * _gap_at(where))
            result += whole[done : where.start] + text
            done = where.end
    return result + whole[done : span.end]


def _gap_at(span: Span) -> int:
    return int(span.source.text.startswith(" }", span.end))


def with_entries(text: str, entries: Mapping[str, Any]) -> str:
    """`text` is an object's, which may have lost entries already."""
    whole = Span(Source(os.sep, text), 0, len(text))
    return spliced(whole, additions(Body(whole, "hcl"), entries))


def additions(body: Body, entries: Mapping[str, Any]) -> list[Splice]:
    return add_entries(Place("", (), None, body), dict(entries)) if entries else []


def indented(text: str, at: Span, step: str) -> str:
    """Lays out the lines after the first as `terraform fmt` would, for text that starts `at`."""
    masked = mask_file(Source("", f"{text}\n"))[0]
    # A string is masked as underscores. The lines of a heredoc or a long comment stay as they are.
    bare = "".join(
        "_" if mask == "_" else candidate for candidate, mask in zip(text, masked, strict=False)
    )
    breaks = [match.start() for match in _COMMENT_OR_BREAK.finditer(bare) if match[0] == "\n"]
    lines: list[str] = []
    levels: list[int] = []  # For each step of indentation, how many brackets made it.
    for start, end in zip(
        [0, *(other_break + 1 for other_break in breaks)], [*breaks, len(text)], strict=True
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
    """For new blocks, which are lined up even in a file that is not."""
    source = Source("", text)
    gaps = [(Span(source, start, end), gap) for start, end, gap in realign("", text, False)]
    return spliced(Span(source, 0, len(text)), gaps)
