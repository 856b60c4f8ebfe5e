"""What the `lifecycle`, `moved` and `removed` blocks say, read from the syntax tree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from eksnglint.hcl import json_syntax
from eksnglint.hcl import syntax as ast
from eksnglint.hcl.parser import parse_expression
from eksnglint.model.span import InputError, Source
from eksnglint.model.text import Text
from eksnglint.resources.resource import ArgumentPath, Lifecycle
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.scope import Scope

# A name after a dot, or the expression between brackets.
Step = str | ast.Expr


def steps_of(expression: ast.Expr, scope: Scope) -> list[Step]:
    """Splits a reference into its steps, and returns an empty list for any other expression.

    JSON syntax and old code put references in quotes.
    """
    if isinstance(expression, ast.Name):
        return [expression.name]
    if isinstance(expression, ast.Access):
        start = steps_of(expression.target, scope)
        return [*start, expression.key] if start else []
    if quoted := _string(expression):
        with suppress(InputError):
            source = Source(expression.span.source.path, quoted)
            inner = parse_expression(source, scope.evaluation.trees)
            return [] if isinstance(inner, ast.Template) else steps_of(inner, scope)
        return list(quoted.split("."))  # The parser does not read `block.0.1`.
    return []


def _string(expression: Step) -> str | None:
    if isinstance(expression, ast.Template) and all(isinstance(p, Text) for p in expression.parts):
        return "".join(part.chars for part in expression.parts if isinstance(part, Text))
    return None


def address_in(block: ast.Block, name: str, scope: Scope) -> str | None:
    """The address that one argument of a `moved`, `removed` or `import` block gives."""
    attribute = block.body.attributes.get(name)
    address = ""
    for step in steps_of(attribute.value, scope) if attribute else ():
        if isinstance(step, str):
            address += f".{step}" if address else step
        else:
            key = _string(step)
            address += f"[{step.span.text}]" if key is None else f'["{key}"]'
    return address or None


def settings_of(block: ast.Block) -> dict[str, ast.Attribute]:
    """The arguments of a block's `lifecycle`."""
    bodies = [nested.body for nested in block.body.blocks if nested.type == "lifecycle"]
    if in_json := block.body.attributes.get("lifecycle"):
        bodies.append(json_syntax.as_body(in_json.value))
    return {name: attribute for body in bodies for name, attribute in body.attributes.items()}


def is_set_to(wanted: bool, name: str, block: ast.Block, scope: Scope) -> bool:
    """Whether a boolean argument in the block's `lifecycle` is known to equal `wanted`."""
    switch = settings_of(block).get(name)
    data = evaluate_attribute(switch, scope).data if switch else None
    return data is wanted or (isinstance(data, Text) and data.chars == str(wanted).lower())


def listed(name: str, block: ast.Block) -> Iterator[ast.Expr]:
    if attribute := settings_of(block).get(name):
        value = attribute.value
        yield from value.items if isinstance(value, ast.ListOf) else [value]


def lifecycle_of(block: ast.Block, scope: Scope) -> Lifecycle:
    paths = (_argument_path(item, scope) for item in listed("ignore_changes", block))
    return Lifecycle(
        tuple(path for path in paths if path is not None),
        is_set_to(True, "create_before_destroy", block, scope),
    )


def _argument_path(item: ast.Expr, scope: Scope) -> ArgumentPath | None:
    steps = [
        step if isinstance(step, str) else _string(step) or step.span.text
        for step in steps_of(item, scope)
    ]
    if steps in (["all"], ["*"]):  # The star is an old way to say all.
        return ()
    return tuple(step for step in steps if step != "0") or None
