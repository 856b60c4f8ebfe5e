"""HCL's JSON syntax, read into the same syntax tree as the native one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, cast

from eksnglint.hcl import syntax as ast
from eksnglint.hcl import templates
from eksnglint.hcl.parser import Parser
from eksnglint.hcl.trees import TreeCache
from eksnglint.model import limits
from eksnglint.model.quantity import parse_number
from eksnglint.model.setting import Site
from eksnglint.model.span import InputError, Source, Span
from eksnglint.model.text import Text

_TOKEN = r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+'


def read_json(source: Source, trees: TreeCache | None = None) -> ast.Expr:
    """Parses a JSON file. Strings are read as templates only if `trees` is given."""
    try:
        json.loads(source.text, parse_int=parse_number)
    except json.JSONDecodeError as error:
        raise InputError(Span(source, error.pos, error.pos), f"invalid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(source.path, "JSON is over the limit on nesting depth") from None
    tokens = (Span(source, *match.span()) for match in re.finditer(_TOKEN, source.text))
    return _value(next(tokens), tokens, trees, 0)


def _value(first: Span, tokens: Iterator[Span], trees: TreeCache | None, depth: int) -> ast.Expr:
    if depth > limits.NESTING_DEPTH:
        raise InputError(first, f"nesting depth is over the limit of {limits.NESTING_DEPTH}")
    if first.text[0] == '"':
        return _string(first, trees)
    if first.text not in "[{":
        return ast.Literal(first, json.loads(first.text, parse_int=parse_number))
    members = []
    while (token := next(tokens)).text not in "]}":
        members.append(_value(token, tokens, trees, depth + 1))
    span = first._replace(end=token.end)
    if first.text == "[":
        return ast.ListOf(span, tuple(members), "json")
    items = [
        ast.Item(
            key, value, Site(key.span._replace(end=value.span.end), key.span, value.span, "json")
        )
        for key, value in zip(members[::2], members[1::2], strict=True)
    ]
    return ast.ObjectOf(span, tuple(items), "json")


def _string(span: Span, trees: TreeCache | None) -> ast.Expr:
    inside = Span(span.source, span.start + 1, span.end - 1)
    if trees is None or not re.search(r"[$%]\{", inside.text):
        return ast.Template(span, (templates.unescape(inside),))
    if "\\" not in inside.text:
        return Parser(span.source, trees).template(inside)._replace(span=span)
    # JSON escapes come off before the template is read, so offsets inside it are lost.
    decoded = Source(span.source.path, json.loads(span.text))
    try:
        template = Parser(decoded, trees).template(Span(decoded, 0, len(decoded.text)))
    except InputError as error:
        raise InputError(span, error.notice.message) from None
    return cast(ast.Template, _relocate(template, span))


def _relocate(node: object, span: Span) -> object:
    if isinstance(node, Span):
        return span
    if isinstance(node, Text):
        return Text.computed(node.chars, span)
    if isinstance(node, Site):
        return Site(span, None, span, "computed")
    if isinstance(node, tuple):
        children: list[Any] = [_relocate(child, span) for child in node]
        return tuple(children) if type(node) is tuple else type(node)(*children)
    return node


def key_of(item: ast.Item) -> str:
    assert item.site.key
    return str(json.loads(item.site.key.text))


def members(value: ast.Expr) -> list[ast.Item]:
    """An object's entries, or those of every object in an array. `//` keys are comments."""
    if isinstance(value, ast.ListOf):
        return [item for element in value.items for item in members(element)]
    if not isinstance(value, ast.ObjectOf):
        raise InputError(value.span, "invalid configuration: a JSON object is needed here")
    return [item for item in value.items if key_of(item) != "//"]


def as_body(value: ast.Expr) -> ast.BlockBody:
    entries = {key_of(item): ast.Attribute(item.value, item.site) for item in members(value)}
    return ast.BlockBody(entries, [])


def as_blocks(document: ast.Expr, label_counts: Mapping[str, int]) -> Iterator[ast.Block]:
    def descend(type: str, labels: tuple[str, ...], item: ast.Item) -> Iterator[ast.Block]:
        if len(labels) == label_counts[type]:
            yield ast.Block(type, labels, item.site, as_body(item.value))
        else:
            for inner in members(item.value):
                yield from descend(type, (*labels, key_of(inner)), inner)

    for item in members(document):
        if key_of(item) in label_counts:
            yield from descend(key_of(item), (), item)
