"""The value of a declared variable: given or default, converted to its type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.parser import parse_expression
from eksnglint.model.setting import Presence
from eksnglint.model.span import Notice, Source
from eksnglint.model.text import Text
from eksnglint.terraform import types
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.evaluator import evaluate_attribute, evaluate_or_unknown
from eksnglint.terraform.scope import Scope
from eksnglint.values.usage import Definition, Usage
from eksnglint.values.value import (
    NULL,
    InvalidValue,
    LimitExceeded,
    Map,
    Seq,
    Unknown,
    Value,
    mapping,
    presence_of,
    unknown,
)

_KEYS_OF_A_MEMBER = r"keys\((?!var\.[\w-]+\))|setsubtract\(\s*keys"


class Inputs(NamedTuple):
    """What a module is given, by its caller or by variable files."""

    written: Mapping[str, ast.Attribute]
    value: Callable[[str], Value | None]


def _flag(block: ast.Block, name: str) -> str:
    attribute = block.body.attributes.get(name)
    return attribute.value.span.text.strip('"') if attribute else ""


def is_sensitive(block: ast.Block) -> bool:
    return "true" in (_flag(block, "sensitive"), _flag(block, "ephemeral"))


def hide(attribute: ast.Attribute, usage: Usage) -> None:
    """Keep a literal out of every excerpt. A bare reference gives nothing away."""
    if not isinstance(attribute.value, ast.Access):
        usage.sensitivity.declare(attribute.value.span)


def sensitive_blocks(configuration: Configuration) -> Iterator[ast.Block]:
    for name in configuration.names("variable"):
        text = configuration.text("variable", name)
        block = (
            configuration.block("variable", name)
            if "sensitive" in text or "ephemeral" in text
            else None
        )
        if block and is_sensitive(block):
            yield block


def mark_secrets(configuration: Configuration, inputs: Inputs, usage: Usage) -> None:
    """Hides all sensitive variables, since an unused secret can share a line with a finding."""
    for block in sensitive_blocks(configuration):
        for attribute in (
            inputs.written.get(block.labels[0]),
            block.body.attributes.get("default"),
        ):
            if attribute:
                hide(attribute, usage)


def _hide_value(value: Value, usage: Usage) -> None:
    """Marks as sensitive each place where the value, or any part of it, was written."""
    data = value.data
    spans = [site.value for site in value.sites[:1]]
    if isinstance(data, Text):
        spans += [piece.span for piece in data.pieces if piece.span and piece.verbatim]
    for span in spans:
        usage.sensitivity.declare(span)
    if isinstance(data, Seq | Map) and not value.owner:
        for member in data.items if isinstance(data, Seq) else data.items.values():
            _hide_value(member, usage)


def declared_type(block: ast.Block, scope: Scope) -> ast.Expr | None:
    attribute = block.body.attributes.get("type")
    if attribute and (text := types.written_in_json(attribute.value)):
        return parse_expression(
            Source(attribute.site.entry.source.path, text), scope.evaluation.trees
        )
    return attribute.value if attribute else None


def _defaults(declared: ast.Expr | None, scope: Scope) -> Value:
    """What a type's `optional` attributes add to whatever value is given."""
    parts: dict[str, Value] = {}
    if isinstance(declared, ast.ObjectOf):
        named = ((item.key, item.value) for item in declared.items if isinstance(item.key, str))
        parts = {name: _defaults(inner, scope) for name, inner in named}
    elif isinstance(declared, ast.Call) and declared.arguments:
        inner, *defaults = declared.arguments
        parts["default"] = evaluate_or_unknown(defaults[0], scope) if defaults else NULL
        parts["inner"] = _defaults(inner, scope)
    given = {name: part for name, part in parts.items() if part.data is not None}
    return mapping(given) if given else NULL


def resolve(block: ast.Block, inputs: Inputs, scope: Scope) -> Value:
    name, default = block.labels[0], block.body.attributes.get("default")
    constants = Scope(scope.evaluation)
    value = inputs.value(name)
    if default and (value is None or (value.data is None and _flag(block, "nullable") == "false")):
        value = evaluate_attribute(default, constants)
    elif default and value and isinstance(value.data, Unknown) and not value.sites:
        # An unreadable input may set the variable, or may leave it at its default.
        value = value.made_by("or", value, lambda: evaluate_attribute(default, constants))
    if value is None:
        unset = unknown(f"var.{name} has no value (pass --var {name}=VALUE)", Presence.CERTAIN)
        return unset.made_by("unset", name, lambda: _defaults(declared_type(block, scope), scope))
    for site in value.sites[-1:]:
        scope.evaluation.usage.define(
            site.entry, Definition(f"var.{name}", block.site.entry, is_variable=True)
        )
    if any(
        nested.type == "validation" and re.search(_KEYS_OF_A_MEMBER, nested.site.entry.text)
        for nested in block.body.blocks
    ):
        scope.evaluation.usage.mark_rigid(value, f"a validation of var.{name} looks at its keys")
    if is_sensitive(block) and presence_of(value) is not Presence.MAYBE:
        # The value is replaced with an unknown, so that it can never be printed.
        _hide_value(value, scope.evaluation.usage)
        return unknown(f"var.{name} is sensitive", presence_of(value)).made_by("sensitive", value)
    if (declared := declared_type(block, scope)) is None:
        return value
    try:
        return types.convert(value, declared, constants)
    except (InvalidValue, LimitExceeded) as error:
        reason = f"var.{name} does not fit its type: {error}"
        where = value.sites[0] if value.sites else block.site
        scope.evaluation.unchecked.append(Notice.at(where.entry, reason))
        return unknown(reason).made_by("misfit", value)
