"""The syntax tree of expressions and templates."""

from __future__ import annotations

from typing import NamedTuple

from eksnglint.model.setting import Site, Syntax
from eksnglint.model.span import Span
from eksnglint.model.text import Text


class Literal(NamedTuple):
    span: Span
    value: int | float | bool | None


class Name(NamedTuple):
    span: Span
    name: str


class Template(NamedTuple):
    span: Span
    parts: tuple[Part, ...]


class Interpolation(NamedTuple):
    span: Span
    value: Expr


class IfDirective(NamedTuple):
    span: Span
    condition: Expr
    then: tuple[Part, ...]
    otherwise: tuple[Part, ...]


class ForDirective(NamedTuple):
    span: Span
    names: tuple[str, ...]
    collection: Expr
    parts: tuple[Part, ...]


class ListOf(NamedTuple):
    span: Span
    items: tuple[Expr, ...]
    syntax: Syntax = "hcl"


class Item(NamedTuple):
    key: Expr | str
    value: Expr
    site: Site


class ObjectOf(NamedTuple):
    span: Span
    items: tuple[Item, ...]
    syntax: Syntax = "hcl"


class Access(NamedTuple):
    """`target.name` or `target[key]`."""

    span: Span
    target: Expr
    key: Expr | str


class Splat(NamedTuple):
    span: Span
    target: Expr
    keys: tuple[Expr | str, ...]


class Call(NamedTuple):
    span: Span
    name: str
    arguments: tuple[Expr, ...]
    expands_last: bool


class Operation(NamedTuple):
    span: Span
    operator: str
    operands: tuple[Expr, ...]


class Conditional(NamedTuple):
    span: Span
    condition: Expr
    then: Expr
    otherwise: Expr


class For(NamedTuple):
    span: Span
    names: tuple[str, ...]
    collection: Expr
    key: Expr | None
    value: Expr
    condition: Expr | None
    groups: bool


class Parenthesised(NamedTuple):
    span: Span
    value: Expr


Expr = (
    Literal
    | Name
    | Template
    | ListOf
    | ObjectOf
    | Access
    | Splat
    | Call
    | Operation
    | Conditional
    | For
    | Parenthesised
)
Part = Text | Interpolation | IfDirective | ForDirective


class Attribute(NamedTuple):
    value: Expr
    site: Site


class BlockBody(NamedTuple):
    attributes: dict[str, Attribute]
    blocks: list[Block]


class Block(NamedTuple):
    type: str
    labels: tuple[str, ...]
    site: Site
    body: BlockBody

    @property
    def nested_type(self) -> str:
        """A `dynamic` block stands for blocks of the type that its label names."""
        return self.labels[0] if self.type == "dynamic" and self.labels else self.type
