"""A scope that finds the type of a branch that is not taken, without reporting anything."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from eksnglint.hcl import syntax as ast
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.scope import Evaluation, Scope
from eksnglint.values.value import LazyItems, Map, Value, unknown


def preview_scope(
    evaluation: Evaluation,
    local: Callable[[str], ast.Attribute | None],
    variable: Callable[[str, Scope], Value | None] = lambda name, scope: None,
) -> Scope:
    """Returns a scope of locals and variables. Resources and modules stay unknown, for speed."""
    quiet = evaluation.quiet

    def local_value(name: str) -> Value | None:
        if (attribute := local(name)) is None:
            return None
        compute = partial(evaluate_attribute, attribute, scope)
        return quiet.without_cycles(f"local.{name}", attribute.site.entry, compute)

    namespaces = {
        "local": Value(Map(LazyItems(tuple, local_value))),
        "var": Value(Map(LazyItems(tuple, lambda name: variable(name, Scope(quiet))))),
    }
    scope: Scope = Scope(
        quiet, lambda name: namespaces.get(name) or unknown(""), preview=lambda: scope
    )
    return scope
