"""Turns python-hcl2's tree into our syntax tree."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from eksnglint.hcl import syntax as ast
from eksnglint.hcl import templates
from eksnglint.hcl.lalr import GrammarError, Tree
from eksnglint.hcl.scanner import mask_file
from eksnglint.hcl.trees import TreeCache
from eksnglint.model import limits
from eksnglint.model.quantity import parse_number
from eksnglint.model.setting import Site
from eksnglint.model.span import InputError, Source, Span

T = TypeVar("T")

_KEYWORD_VALUES = {"true": True, "false": False, "null": None}
# Forms that HCL allows and the grammar does not: stacked signs, and `list.0.1`.
_BEYOND_THE_GRAMMAR = r"[!-]\s*[!-]|\.\d+\.\d"

# A name that ends its line, after a whole value or with nothing before it.
_STRAY_WORD = r"""(?:=[ \t]*(?:"_*"|[\w.-]++)[ \t]+|[\n{}][ \t]*)([^\W\d][\w-]*+)[ \t]*(?=\n|\Z)"""


class Parser:
    """Parses masked stretches of one file."""

    def __init__(self, source: Source, trees: TreeCache) -> None:
        self.source = source
        self._trees = trees

    def body(self, masked: str, start: int) -> ast.BlockBody:
        return self._build(masked, start, _Builder(self, start).body)

    def expression(self, masked: str, start: int) -> ast.Expr:
        prefix = "x="
        base = start - len(prefix)

        def only_value(tree: Tree) -> ast.Expr:
            if len(tree[3]) != 1:
                raise InputError(
                    Span(self.source, start, start), "syntax error: not one expression"
                )
            return _Builder(self, base).expression(tree[3][0][3][1])

        return self._build(prefix + masked, base, only_value)

    def template(self, span: Span) -> ast.Template:
        return templates.read_template(span, self.expression)

    def _build(self, masked: str, base: int, builder: Callable[[Tree], T]) -> T:
        try:
            return self._trees.build(self.source, masked, builder)
        except GrammarError as found:
            error = _first_stray_word(masked, found)
            at = min(max(base + min(error.offset, len(masked)), 0), len(self.source.text))
            raise InputError(Span(self.source, at, at), _describe(masked, error)) from None
        except RecursionError:
            message = f"nesting depth is over the limit of {limits.NESTING_DEPTH}"
            raise InputError(Span(self.source, max(base, 0), base), message) from None


def _first_stray_word(masked: str, error: GrammarError) -> GrammarError:
    """Moves an error back to a stray word, which the grammar mistakes for the start of a block."""
    stray = re.compile(_STRAY_WORD).search(
        masked, max(error.offset - 2000, 0), error.offset + error.length + 1
    )
    return GrammarError(stray.start(1), 1) if stray and stray.start(1) < error.offset else error


def _describe(masked: str, error: GrammarError) -> str:
    if re.compile(_BEYOND_THE_GRAMMAR).search(masked, max(error.offset - 3, 0), error.offset + 4):
        return "eksnglint's parser cannot read this expression; add parentheses as a workaround"
    found = masked[error.offset : error.offset + error.length].strip(" \t")[:1]
    # Names and numbers are not quoted back: they could be a secret that lacks its quotes.
    if found in ("", "\n"):
        what = "end of line"
    elif found == '"':
        what = "string"
    else:
        what = "name or number" if found.isalnum() else repr(found)
    return (
        f"syntax error: unexpected {what} (if Terraform accepts it, this is a limit of eksnglint)"
    )


class _Builder:
    def __init__(self, parser: Parser, base: int) -> None:
        self._parser, self._source, self._base = parser, parser.source, base

    def span(self, tree: Tree) -> Span:
        return Span(self._source, self._base + tree[1], self._base + tree[2])

    def body(self, tree: Tree) -> ast.BlockBody:
        body = ast.BlockBody({}, [])
        for entry in tree[3]:
            span, key = self.span(entry), self.span(entry[3][0])
            if entry[0] == "block":
                labels = tuple(self.span(label).text.strip('"') for label in entry[3][1:-1])
                opening = self._source.text.index("{", self.span(entry[3][-2]).end)
                site = Site(span, key, Span(self._source, opening, span.end), "hcl-block")
                body.blocks.append(ast.Block(key.text, labels, site, self.body(entry[3][-1])))
            elif key.text in body.attributes:
                raise InputError(key, f"syntax error: {key.text} is set twice in this block")
            else:
                value = self.expression(entry[3][1])
                body.attributes[key.text] = ast.Attribute(value, self._site(key, value))
        return body

    def _site(self, key: Span, value: ast.Expr) -> Site:
        return Site(Span(self._source, key.start, value.span.end), key, value.span, "hcl")

    def expression(self, tree: Tree) -> ast.Expr:
        rule, span, children = tree[0], self.span(tree), tree[3]
        match rule:
            case "string":
                return templates.read_string(span, self._parser.expression)
            case "identifier" | "keyword":
                return ast.Name(span, span.text)
            case "literal_value":
                return ast.Literal(span, _KEYWORD_VALUES[span.text])
            case "int_lit" | "float_lit" | "INT_LITERAL":
                return ast.Literal(span, _number(span))
            case "get_attr_expr_term" | "index_expr_term":
                return ast.Access(span, self.expression(children[0]), self._key(children[1]))
            case "attr_splat_expr_term" | "full_splat_expr_term":
                return self._splat(span, self.expression(children[0]), children[1])
            case "tuple":
                return ast.ListOf(span, self._each(children))
            case "object":
                return ast.ObjectOf(span, tuple([self._item(item) for item in children]))
            case "function_call":
                return self._call(span, children)
            case "conditional":
                return ast.Conditional(span, *self._each(children))
            case "unary_op":
                return ast.Operation(span, self.span(children[0]).text, self._each(children[1:]))
            case "binary_op":
                operator, right = children[1][3]
                operands = self._each((children[0], right))
                end = operands[1].span.end  # The grammar's span includes a following line break.
                return ast.Operation(span._replace(end=end), self.span(operator).text, operands)
            case "for_tuple_expr" | "for_object_expr":
                return self._for(span, children)
            case "expr_term":
                return ast.Parenthesised(span, self.expression(children[0]))
        raise InputError(span, "syntax error: a quote is escaped outside a string")

    def _each(self, trees: tuple[Tree, ...]) -> tuple[ast.Expr, ...]:
        return tuple([self.expression(tree) for tree in trees])

    def _key(self, tree: Tree) -> ast.Expr | str:
        return self.span(tree[3][0]).text if tree[0] == "get_attr" else self.expression(tree[3][0])

    def _splat(self, span: Span, target: ast.Expr, tree: Tree) -> ast.Expr:
        steps = tree[3]
        inside = len(steps)
        if tree[0] == "attr_splat":  # `.*` stops at the first `[`, which then indexes the list.
            inside = next((i for i, step in enumerate(steps) if step[0] == "braces_index"), inside)
        result: ast.Expr = ast.Splat(span, target, tuple(self._key(s) for s in steps[:inside]))
        for step in steps[inside:]:
            result = ast.Access(span, result, self._key(step))
        return result

    def _item(self, tree: Tree) -> ast.Item:
        key, value = self.expression(tree[3][0][3][0]), self.expression(tree[3][1])
        is_bare = isinstance(key, ast.Name | ast.Literal)
        return ast.Item(key.span.text if is_bare else key, value, self._site(key.span, value))

    def _call(self, span: Span, children: tuple[Tree, ...]) -> ast.Call:
        name = "::".join(self.span(child).text for child in children if child[0] == "identifier")
        arguments = children[-1][3] if children[-1][0] == "arguments" else ()
        expands = bool(arguments) and arguments[-1][0] == "ELLIPSIS"
        return ast.Call(span, name, self._each(arguments[:-1] if expands else arguments), expands)

    def _for(self, span: Span, children: tuple[Tree, ...]) -> ast.For:
        *names, collection = children[0][3]
        results = self._each(tuple(c for c in children[1:] if c[0] not in ("ELLIPSIS", "for_cond")))
        return ast.For(
            span,
            tuple(self.span(name).text for name in names),
            self.expression(collection),
            key=results[0] if len(results) == 2 else None,
            value=results[-1],
            condition=self.expression(children[-1][3][0])
            if children[-1][0] == "for_cond"
            else None,
            groups=any(child[0] == "ELLIPSIS" for child in children),
        )


def _number(span: Span) -> int | float:
    try:
        return parse_number(span.text)
    except ValueError:
        raise InputError(span, "syntax error: this number cannot be read") from None


def parse_expression(source: Source, trees: TreeCache) -> ast.Expr:
    """Parses a source that consists of one expression."""
    return Parser(source, trees).expression(mask_file(source)[0].rstrip(), 0)
