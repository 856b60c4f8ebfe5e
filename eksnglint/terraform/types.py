"""Converts a value to a variable's declared type, filling in `optional()` defaults."""

from __future__ import annotations

from collections.abc import Iterable

from eksnglint.hcl import syntax as ast
from eksnglint.model.text import Text
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.scope import Scope
from eksnglint.terraform.unify import ANY, PRIMITIVES, to_type, unify
from eksnglint.values.convert import as_set, kind_of
from eksnglint.values.value import (
    NULL,
    InvalidValue,
    Map,
    Seq,
    Type,
    Unknown,
    Value,
    mapping,
    sequence,
)


def _type(declared: ast.Expr) -> Type:
    if isinstance(declared, ast.Parenthesised):
        return _type(declared.value)
    if isinstance(declared, ast.Name):
        return PRIMITIVES.get(declared.name, ANY)
    if not isinstance(declared, ast.Call) or not declared.arguments:
        return ANY
    inner = declared.arguments[0]
    if declared.name == "object" and isinstance(inner, ast.ObjectOf):
        fields = sorted(inner.items, key=_name)
        members = tuple(_type(field.value) for field in fields)
        return Type("object", members, tuple(map(_name, fields)))
    if declared.name == "tuple" and isinstance(inner, ast.ListOf):
        return Type("tuple", tuple(map(_type, inner.items)))
    is_collection = declared.name in ("list", "set", "map")
    return Type(declared.name, (_type(inner),)) if is_collection else _type(inner)


def _name(field: ast.Item) -> str:
    return field.key if isinstance(field.key, str) else field.key.span.text.strip('"')


def _has_any(type: Type) -> bool:
    return type == ANY or any(map(_has_any, type.members))


def convert(value: Value, declared: ast.Expr, scope: Scope) -> Value:
    if isinstance(declared, ast.Parenthesised):
        return convert(value, declared.value, scope)
    if not isinstance(declared, ast.Call) or not declared.arguments:
        return to_type(value, _type(declared))
    data, inner = value.data, declared.arguments[0]
    if declared.name == "optional":
        return convert(value, inner, scope)
    # Cached, because each member of a collection needs the type, in each environment.
    type = scope.evaluation.files.memo.once(("type", declared.span), lambda: _type(declared))
    if data is None or isinstance(data, Unknown):
        return to_type(value, type)

    def elements(members: Iterable[Value]) -> list[Value]:
        converted = [convert(member, inner, scope) for member in members]
        return unify(converted, scope) if len(converted) > 1 and _has_any(type) else converted

    if declared.name == "object" and isinstance(data, Map) and isinstance(inner, ast.ObjectOf):
        converted = _object(data, inner, scope)
    elif declared.name == "map" and isinstance(data, Map):
        entries = dict(zip(data.items, elements(data.items.values()), strict=True))
        possible = [(key, convert(member, inner, scope)) for key, member in data.maybe]
        converted = mapping(entries, possible, data.body, data.allowed_keys, is_typed_map=True)
    elif declared.name == "tuple" and isinstance(data, Seq) and isinstance(inner, ast.ListOf):
        pairs = zip(data.items, inner.items, strict=False)
        converted = sequence([convert(m, t, scope) for m, t in pairs], "tuple", data.maybe)
    elif declared.name in ("list", "set") and isinstance(data, Seq):
        items = elements(data.items)
        maybe = tuple(convert(member, inner, scope) for member in data.maybe)
        is_set = declared.name == "set"
        converted = as_set(items, maybe) if is_set else sequence(items, "list", maybe, data.body)
    else:
        raise InvalidValue(f"{declared.name}(...) is needed, not {kind_of(value)}")
    return value._replace(data=converted.data, type=type)


def _object(data: Map, declared: ast.ObjectOf, scope: Scope) -> Value:
    """Attributes that the type does not name are dropped, as Terraform drops them."""
    items: dict[str, Value] = {}
    for field in declared.items:
        name = _name(field)
        member = data.find(name)
        if isinstance(field.value, ast.Call) and field.value.name == "optional":
            if (member is None or member.data is None) and len(field.value.arguments) > 1:
                site = field.site._replace(syntax="computed")
                member = evaluate_attribute(ast.Attribute(field.value.arguments[1], site), scope)
        elif member is None:
            raise InvalidValue(f"the attribute {name!r} is required")
        items[name] = convert(member or NULL, field.value, scope)
    allowed = frozenset(items) if data.allowed_keys is None else data.allowed_keys & set(items)
    return mapping(items, body=data.body, allowed_keys=allowed)


def takes_plain_text(declared: ast.Expr | None) -> bool:
    """Whether `--var` gives this type a string as it is, rather than an expression."""
    return declared is None or (isinstance(declared, ast.Name) and declared.name != "any")


def written_in_json(declared: ast.Expr) -> str | None:
    """Returns a type's text if it is written as a string, as in JSON syntax."""
    if isinstance(declared, ast.Template) and all(isinstance(p, Text) for p in declared.parts):
        return "".join(part.chars for part in declared.parts if isinstance(part, Text))
    return None
