"""Adds entries and items to a map, block or list, in the layout that it already has."""

from __future__ import annotations

import re

from eksnglint.fix.render import NoEdit, Writer, indent_at
from eksnglint.model.change import NewValue
from eksnglint.model.setting import Body, Place, Syntax
from eksnglint.model.span import Span

Splice = tuple[Span, str]

_TRAILING_COMMENT = re.compile(r"""(?:[^"'#/]|"(?:[^"\\]|\\.)*"|'[^']*'|/(?![/*]))*""")


def writer_for(span: Span, syntax: Syntax) -> Writer:
    return Writer(span, syntax, "\t" if indent_at(span).startswith("\t") else "  ")


def _body(container: Place) -> Body:
    body = container.body
    if body is None or body.syntax in ("computed", "toml") or not body.span.source.is_editable:
        raise NoEdit
    return body


def _point(span: Span, offset: int) -> Span:
    return Span(span.source, offset, offset)


def add_entries(container: Place, entries: dict[str, NewValue]) -> list[Splice]:
    span, syntax, block_type = _body(container)
    # A module call takes arguments, where a resource takes nested blocks.
    takes_blocks = syntax == "hcl-block" and block_type != "module"
    writer = writer_for(span, syntax if takes_blocks or syntax != "hcl-block" else "hcl")
    if span.text[:1] != "{":
        return _after_yaml_block(span, writer.lines(entries))
    is_block = syntax == "hcl-block"
    return _inside_brackets(
        span, writer, writer.lines(entries), None if is_block else writer.inline_entries(entries)
    )


def add_item(container: Place, content: NewValue) -> list[Splice]:
    span, syntax, _ = _body(container)
    writer = writer_for(span, syntax)
    if span.text[:1] != "[":
        return _after_yaml_block(span, writer.item_lines(content))
    return _inside_brackets(span, writer, writer.item_lines(content), writer.inline(content))


def _after_yaml_block(span: Span, lines: list[str]) -> list[Splice]:
    if span.text[:1] in "&!":  # An anchor: whatever is added reaches every alias too.
        _, _, rest = span.text.partition("\n")
        span = span._replace(start=span.end - len(rest.lstrip()))
    indent = " " * (span.column - 1)
    return [
        (
            _point(span, span.source.line_end(span.end)),
            "".join(f"\n{indent}{line}" for line in lines),
        )
    ]


def _last_code(span: Span) -> int:
    """Returns the offset just after the last code before the closing bracket, ignoring comments."""
    end = span.end - 1
    while True:
        start = max(span.source.line_start(end), span.start)
        code = _TRAILING_COMMENT.match(span.source.text, start, end)
        if code and code[0].strip():
            return start + len(code[0].rstrip())
        end = start - 1


def _inside_brackets(
    span: Span, writer: Writer, lines: list[str], inline: str | None
) -> list[Splice]:
    """Inserts content before the closing bracket. `inline` is its one-line form, if it has one."""
    source, closing, last = span.source, span.end - 1, _last_code(span)
    is_empty, is_list = last == span.start + 1, span.text[0] == "["
    has_comma = source.text[last - 1] == ","
    closing_line = source.line_start(closing)
    if inline is not None and not writer.syntax.startswith("hcl"):
        return [
            (_point(span, last), inline if is_empty else f"{'' if has_comma else ','} {inline}")
        ]
    if not source.text[closing_line:closing].strip():
        outer = source.text[closing_line:closing]
        first = re.search(r"\n([ \t]+)\S", span.text)
        indent = first[1] if first and not is_empty else outer + writer.step
        lines = [*lines[:-1], lines[-1] + "," * (is_list or has_comma)]
        added = (_point(span, closing_line), "".join(f"{indent}{line}\n" for line in lines))
        return (
            [(_point(span, last), ","), added]
            if is_list and not has_comma and not is_empty
            else [added]
        )
    ends_its_line = not source.text[span.end : source.line_end(span.end)].strip(" \t,")
    starts_its_line = "{" not in source.text[source.line_start(span.start) : span.start]
    if inline is None or (is_empty and ends_its_line and starts_its_line):
        outer = indent_at(span)
        kept = [span.text[1:-1].strip()] if span.text[1:-1].strip() else []
        inside = "".join(f"\n{outer}{writer.step}{line}" for line in [*kept, *lines])
        return [(Span(source, span.start + 1, closing), f"{inside}\n{outer}")]
    if is_empty:
        return [(Span(source, span.start + 1, closing), inline if is_list else f" {inline} ")]
    return [(_point(span, last), f"{'' if has_comma else ','} {inline}")]
