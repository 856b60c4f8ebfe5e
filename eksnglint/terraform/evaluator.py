"""Evaluates expressions and templates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.hcl import syntax as ast
from eksnglint.model import limits
from eksnglint.model.setting import Body, Site
from eksnglint.model.span import InputError, Notice
from eksnglint.model.spelling import did_you_mean
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform import operators
from eksnglint.terraform.choices import choices_of, note_choices
from eksnglint.terraform.functions import FUNCTIONS
from eksnglint.terraform.scope import Invocation, Scope
from eksnglint.terraform.unify import ANY, fit, type_of, unify
from eksnglint.values.convert import to_bool, to_str, to_text
from eksnglint.values.value import (
    InvalidValue,
    LimitExceeded,
    Map,
    Seq,
    Type,
    Unknown,
    Value,
    check_count,
    check_length,
    derived_unknown,
    explained,
    is_unknown,
    mapping,
    number,
    presence_of,
    reason_of,
    sequence,
    string,
    unknown,
)


def evaluate(expression: ast.Expr, scope: Scope) -> Value:
    scope.evaluation.steps += 1
    try:
        if scope.evaluation.steps > limits.EVALUATION_STEPS:
            raise LimitExceeded(f"evaluation steps are over the limit of {limits.EVALUATION_STEPS}")
        result: Value = _EVALUATORS[type(expression)](expression, scope)
    except LimitExceeded as error:
        raise InputError(expression.span, str(error)) from None
    except RecursionError:
        raise InputError(expression.span, "nesting depth of references is over the limit") from None
    return result


def evaluate_or_unknown(expression: ast.Expr, scope: Scope) -> Value:
    try:
        return evaluate(expression, scope)
    except InvalidValue as error:
        span = expression.span
        reason = f"{span.path}:{span.line} cannot be evaluated: {error}"
        return unknown(reason).made_by("code", expression, scope)


def evaluate_attribute(attribute: ast.Attribute, scope: Scope) -> Value:
    value = evaluate_or_unknown(attribute.value, scope)
    if (site := attribute.site).entry.source.is_private:
        name = site.key.text.strip('"') if site.key else site.entry.source.path.strip("<>")
        scope.evaluation.usage.sensitivity.admit(value, name)
    return value.via(site)


def _member(expression: ast.Expr, scope: Scope) -> Value:
    return (evaluate if scope.strict else evaluate_or_unknown)(expression, scope)


def _literal(node: ast.Literal, scope: Scope) -> Value:
    is_number = node.value is not None and not isinstance(node.value, bool)
    return number(node.value or 0) if is_number else Value(node.value)


def _name(node: ast.Name, scope: Scope) -> Value:
    if (found := scope.names.get(node.name) or scope.resolve(node.name)) is None:
        raise InvalidValue(f"{node.name} is not defined")
    return found


def _list(node: ast.ListOf, scope: Scope) -> Value:
    items = [
        _member(item, scope).via(Site(item.span, None, item.span, node.syntax))
        for item in node.items
    ]
    return sequence(items, body=Body(node.span, node.syntax))


def _object(node: ast.ObjectOf, scope: Scope) -> Value:
    items: dict[str, Value] = {}
    maybe: list[tuple[str | None, Value]] = []
    for item in node.items:
        key, value = _key(item.key, scope), _member(item.value, scope).via(item.site)
        if is_unknown(key):
            maybe.append((None, value.depending_on(key)))
        else:
            items[to_str(key)] = value
    return mapping(items, maybe, Body(node.span, node.syntax))


def _key(key: ast.Expr | str, scope: Scope) -> Value:
    return Value(Text(key)) if isinstance(key, str) else evaluate(key, scope)


def _access(node: ast.Access, scope: Scope) -> Value:
    target, key = evaluate(node.target, scope), _key(node.key, scope)
    note_choices(key, target, is_closed=not scope.strict)
    try:
        return operators.index(target, key)
    except InvalidValue:
        workspace = scope.evaluation.workspace
        if not scope.strict and isinstance(key.data, Text) and key.data.chars == workspace:
            keys = target.data.items if isinstance(target.data, Map) else ()
            message = f"has no key for the workspace {workspace}{did_you_mean(workspace, keys)}"
            scope.evaluation.unchecked.append(Notice.at(node.span, message))
        raise


def _splat(node: ast.Splat, scope: Scope) -> Value:
    def pick(member: Value) -> Value:
        for key in node.keys:
            member = operators.index(member, _key(key, scope))
        return member

    target = evaluate(node.target, scope)
    if isinstance(target.data, Unknown):
        return derived_unknown(target).made_by("code", node, scope)
    if isinstance(target.data, Seq):
        members = map(pick, target.data.items)
        maybe = (pick(value).depending_on(value.basis, target.basis) for value in target.data.maybe)
        return sequence(members, "tuple" if target.data.kind == "tuple" else "list", maybe)
    return sequence([] if target.data is None else [pick(target)])


def _operation(node: ast.Operation, scope: Scope) -> Value:
    if node.operator not in ("&&", "||"):
        operands = [evaluate(side, scope) for side in node.operands]
        scope.evaluation.steps += min(map(_size, operands)) // 8
        if node.operator in ("==", "!="):
            note_choices(operands[0], operands[1])
            note_choices(operands[1], operands[0])
        return explained(operators.apply(node.operator, operands), node.operator, *operands)
    decisive = node.operator == "||"
    left = evaluate(node.operands[0], scope)
    if not is_unknown(left) and to_bool(left) == decisive:
        return Value(decisive)
    right = (evaluate_or_unknown if is_unknown(left) else evaluate)(node.operands[1], scope)
    if not is_unknown(right) and to_bool(right) == decisive:
        return Value(decisive)
    if is_unknown(left) or is_unknown(right):
        return derived_unknown(left, right).made_by(node.operator, left, right)
    return Value(not decisive)


def _conditional(node: ast.Conditional, scope: Scope) -> Value:
    condition = evaluate(node.condition, scope)
    if is_unknown(condition):
        branches = [evaluate_or_unknown(branch, scope) for branch in (node.then, node.otherwise)]
        then, otherwise = unify(branches, scope)
        return operators.either(then, otherwise, condition)
    taken, other = (node.then, node.otherwise)[:: 1 if to_bool(condition) else -1]
    result = evaluate(taken, scope)
    if isinstance(result.data, Seq | Map):
        scope.evaluation.usage.mark_rigid(
            result.via(Site(taken.span, None, taken.span, "computed"))
        )
    # Both branches take one type, though that cannot change a string, a null or an unknown.
    may_change = scope.strict or isinstance(result.data, int | float | Seq | Map)
    if may_change and (other_type := _type_of_untaken(other, scope)) != ANY:
        scope.evaluation.steps += _size(result) // 8
        (result,) = fit([result], [type_of(result), other_type], scope)
    return result


def _type_of_untaken(branch: ast.Expr, scope: Scope) -> Type:
    quiet = scope.preview() if scope.preview else Scope(scope.evaluation.quiet)
    try:
        value = evaluate(branch, quiet.bind(scope.names))
    except (InvalidValue, InputError):
        return ANY
    quiet.evaluation.steps += _size(value) // 8
    return type_of(value)


def _rounds(
    names: tuple[str, ...], collection: Value, scope: Scope
) -> Iterator[tuple[Scope, bool]]:
    for key, member, sure in operators.iterate(collection):
        scope.evaluation.steps += 1
        yield scope.bind(dict(zip(reversed(names), (member, key), strict=False))), sure


def _for(node: ast.For, scope: Scope) -> Value:
    collection = evaluate(node.collection, scope)
    certain: list[tuple[str | None, Value]] = []
    maybe: list[tuple[str | None, Value]] = []
    for inner, sure in _rounds(node.names, collection, scope):
        run = evaluate if sure else evaluate_or_unknown
        condition = run(node.condition, inner) if node.condition else Value(True)
        if is_unknown(condition):
            sure, run = False, evaluate_or_unknown
        elif not to_bool(condition):
            continue
        key = run(node.key, inner) if node.key else Value(0)
        value = (_member if sure else run)(node.value, inner)
        if not value.sites:
            value = value.via(Site(node.value.span, None, node.value.span, "computed"))
        name = None if is_unknown(key) else to_str(key)
        if sure and name is not None:
            certain.append((name, value))
        else:
            member = inner.names[node.names[-1]]
            maybe.append((name, value.depending_on(key, condition, member.basis)))
    if node.key is None:
        return sequence([value for _, value in certain], maybe=[value for _, value in maybe])
    if node.groups and maybe:
        return derived_unknown(collection).made_by("code", node, scope)
    grouped: dict[str, list[Value]] = {}
    for name, value in certain:
        grouped.setdefault(str(name), []).append(value)
    if node.groups:
        return mapping({name: sequence(values) for name, values in grouped.items()})
    if len(grouped) < len(certain):
        raise InvalidValue("two items give the same key")
    return mapping({name: values[0] for name, values in grouped.items()}, maybe)


def _call(node: ast.Call, scope: Scope) -> Value:
    if node.name in ("try", "can"):
        return _attempt(node, scope)
    function = scope.functions.get(node.name) or FUNCTIONS.get(node.name.removeprefix("core::"))
    if function is None:
        return unknown(f"{node.name}() is not evaluated").made_by("code", node, scope)
    arguments = [evaluate(argument, scope) for argument in node.arguments]
    if node.expands_last:
        for _, member, sure in operators.iterate(arguments.pop()):
            if not sure:
                return unknown(reason_of(member)).made_by("code", node, scope)
            arguments.append(member)
    if node.name in ("lookup", "contains") and len(arguments) > 1:
        note_choices(arguments[1], arguments[0])
    try:
        result = function(Invocation(arguments, node.span, scope))
    except (IndexError, TypeError, ValueError, ArithmeticError):
        raise InvalidValue(f"{node.name}() cannot take these arguments") from None
    if node.name in ("lower", "trimspace", "tostring") and (names := choices_of(arguments[0])):
        result = result._replace(owner=names)  # These leave most workspaces' names as they are.
    sensitivity = scope.evaluation.usage.sensitivity
    if sensitivity.mask.words or scope.evaluation.files.has_private_text:
        sensitivity.follow(arguments, result)
    # Large values count as many steps, except in functions that do not walk their arguments.
    walked = [] if node.name in ("lookup", "length", "element") else arguments
    scope.evaluation.steps += sum(map(_size, (result, *walked))) // 8
    return explained(result, node.name, *arguments)


def _size(value: Value) -> int:
    if isinstance(value.data, Text):
        return len(value.data.chars) // 64 + len(value.data.pieces)
    return value.data.weight if isinstance(value.data, Seq | Map) else 0


def _attempt(node: ast.Call, scope: Scope) -> Value:
    strict = scope._replace(strict=True)
    for position, argument in enumerate(node.arguments):
        try:
            value = evaluate(argument, strict)
        except InvalidValue:
            continue
        # An unknown may stand for an expression that fails, unless it is a resource's attribute.
        in_doubt = isinstance(value.data, Unknown) and not value.owner
        if node.name == "can":
            return derived_unknown(value).made_by("can", value) if in_doubt else Value(True)
        if in_doubt and (later := node.arguments[position + 1 :]):
            fallback = evaluate_or_unknown(node._replace(arguments=later), scope)
            presence = min(presence_of(value), presence_of(fallback))
            return unknown(reason_of(value), presence).made_by("try", value, fallback)
        return value
    if node.name == "can":
        return Value(False)
    raise InvalidValue("no argument of try() can be evaluated")


def _sole_interpolation(node: ast.Template) -> ast.Expr | None:
    only = node.parts[0] if len(node.parts) == 1 else None
    return only.value if isinstance(only, ast.Interpolation) else None


def _template(node: ast.Template, scope: Scope) -> Value:
    if inner := _sole_interpolation(node):
        return evaluate(inner, scope)
    if len(node.parts) == 1 and isinstance(node.parts[0], Text):
        return Value(node.parts[0])
    parts, length = [], 0
    for part in _render(node.parts, scope):
        parts.append(part)
        check_length(length := length + len(part.chars))
        check_count(len(parts))
    text = Text.join(parts)
    scope.evaluation.steps += (check_count(len(text.pieces)) + length // 64) // 8
    return string(text)


def _render(parts: tuple[ast.Part, ...], scope: Scope) -> Iterator[Text]:
    for part in parts:
        if isinstance(part, Text):
            yield part
        elif isinstance(part, ast.Interpolation):
            yield to_text(_member(part.value, scope), part.span)
        elif isinstance(part, ast.IfDirective):
            condition = _member(part.condition, scope)
            if is_unknown(condition):
                yield _hole(part, part.then + part.otherwise, scope)
            else:
                yield from _render(part.then if to_bool(condition) else part.otherwise, scope)
        else:
            collection = _member(part.collection, scope)
            for inner, sure in _rounds(part.names, collection, scope):
                yield from _render(part.parts, inner) if sure else [_hole(part, part.parts, scope)]


def _hole(
    directive: ast.IfDirective | ast.ForDirective, body: tuple[ast.Part, ...], scope: Scope
) -> Text:
    """Returns a hole for a directive's output. If it gives whole lines, a newline follows."""
    texts = [part.chars for part in body if isinstance(part, Text)]
    whole_lines = not texts or any("\n" in chars for chars in texts)
    text = Text.computed(HOLE + "\n" * whole_lines, directive.span)
    return text._replace(holes=(unknown("").made_by("code", directive, scope),))


_EVALUATORS: dict[type, Any] = {
    ast.Literal: _literal,
    ast.Parenthesised: lambda node, scope: evaluate(node.value, scope),
    ast.Name: _name,
    ast.Template: _template,
    ast.ListOf: _list,
    ast.ObjectOf: _object,
    ast.Access: _access,
    ast.Splat: _splat,
    ast.Call: _call,
    ast.Operation: _operation,
    ast.Conditional: _conditional,
    ast.For: _for,
}
