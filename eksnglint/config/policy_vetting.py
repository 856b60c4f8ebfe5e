"""Refuses a condition that is invalid, or that JSON Schema would pass without checking anything."""

from __future__ import annotations

import types
from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from eksnglint.config.config_nodes import wrong
from eksnglint.config.policy_schemas import KEYWORD_TYPES
from eksnglint.data.tables import load
from eksnglint.model import limits
from eksnglint.model.spelling import did_you_mean
from eksnglint.model.view import DeviceView, GroupView, TaintView, VolumeView
from eksnglint.terraform.functions.patterns import is_match
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, LimitExceeded, Map, Seq

_ABOUT_THE_VIEW = ("unknown", "origins")
_ON_THE_SAME_VALUE = ("not", "if", "then", "else")
_ON_THE_SAME_VALUE_EACH = ("allOf", "anyOf", "oneOf", "dependentSchemas")
_REMARKS = ("$defs", "$comment", "title", "description")
_KEYWORDS = (*KEYWORD_TYPES, *_ON_THE_SAME_VALUE, *_ON_THE_SAME_VALUE_EACH,
    "type", "const", "enum", "$ref", *_REMARKS)  # fmt: skip
# Without one of its partners, a keyword does nothing.
_PARTNERS = {
    "if": ("then", "else"),
    "then": ("if",),
    "else": ("if",),
    "minContains": ("contains",),
    "maxContains": ("contains",),
}
_DEFINITION = "#/$defs/"
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", tuple: "array", list: "array",
    dict: "object"}  # fmt: skip
_A_TYPE = {"array": "a list", "object": "a map", "boolean": "true or false"}
_VOLUME_TYPES = Literal.__getitem__(tuple(load("ebs")["types"]))
# `show` gives these as they are written, but AWS and Kubernetes take no other values.
_CLOSED_SETS = {
    (GroupView, "imds_tokens"): Literal["optional", "required"],
    (GroupView, "capacity_type"): Literal["ON_DEMAND", "SPOT", "CAPACITY_BLOCK"],
    (TaintView, "effect"): Literal["NoSchedule", "NoExecute", "PreferNoSchedule"],
    (VolumeView, "type"): _VOLUME_TYPES,
    (DeviceView, "type"): _VOLUME_TYPES,
}


def vet(condition: Cursor) -> None:
    """`condition` is one field's name and its schema."""
    hint = GroupView
    for name in field_path(condition.name):
        hint = _member(hint, name, condition)
    if not isinstance(condition.data, Map | bool):
        raise wrong(condition, f"{condition.name} takes a JSON Schema, such as {{const: VALUE}}")
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    if error := best_match(meta.iter_errors(_plain(condition))):
        node = condition
        for step in error.absolute_path:
            node = node.children()[step] if isinstance(step, int) else node.get(step)
        advice = '; write "null" in quotes' if "None" in error.message else ""
        raise wrong(node, f"invalid schema for {condition.name}: {error.message}{advice}")
    if condition.data is True or (
        isinstance(condition.data, Map) and set(condition.names()) <= set(_REMARKS)
    ):
        raise wrong(condition, f"this schema asks nothing of {condition.name}")
    _Walk(condition).schema(condition, hint, condition.name)


def field_path(field: str) -> list[str]:
    """A label's own name may hold dots."""
    return field.split(".", 1)


def field_names() -> Iterator[str]:
    for name, hint in _fields(GroupView).items():
        yield name
        yield from (f"{name}.{part}" for part in _fields(hint))


def _plain(node: Cursor) -> Any:
    return node.value and to_plain(node.value)


def _bare(hint: Any) -> Any:
    is_optional = get_origin(hint) in (Union, types.UnionType)
    return get_args(hint)[0] if is_optional else hint


@cache
def _fields(hint: Any) -> dict[str, Any]:
    hints = get_type_hints(hint) if hasattr(hint, "_fields") else {}
    return {name: _bare(one) for name, one in hints.items() if name not in _ABOUT_THE_VIEW}


def _json_type(hint: Any) -> str:
    return "object" if _fields(hint) else _JSON_TYPES.get(get_origin(hint) or hint, "string")


def _a(json_type: str) -> str:
    return _A_TYPE.get(json_type, f"a {json_type}")


def _choices(hint: Any) -> tuple[str, ...]:
    if isinstance(hint, type) and issubclass(hint, Enum):
        return tuple(member.value for member in hint)
    return get_args(hint) if get_origin(hint) is Literal else ()


def _member(hint: Any, name: str, node: Cursor) -> Any:
    if get_origin(hint) is dict:
        return str
    if get_origin(hint) is tuple:
        raise wrong(node, f"a list has no field {name!r}; use `items` to judge each member")
    if name not in (fields := _fields(hint)):
        known = field_names() if hint is GroupView else fields
        listed = "" if hint is GroupView or not fields else f"; there are {', '.join(fields)}"
        raise wrong(node, f"there is no field {name!r}{did_you_mean(name, list(known)) or listed}")
    return _CLOSED_SETS.get((hint, name), fields[name])


class _Walk:
    """Goes through a valid schema beside the type of the value that each part judges."""

    def __init__(self, condition: Cursor) -> None:
        self._definitions = condition.get("$defs")
        self._followed: list[str] = []
        self._steps = 0

    def schema(self, node: Cursor, hint: Any, what: str) -> None:
        for keyword in node.children():
            self._steps += 1
            if self._steps > limits.INSTANCES:
                raise wrong(keyword, f"this schema has over {limits.INSTANCES:,} keywords")
            self._require_an_effect(keyword, node, hint, what)
            self._keyword(keyword, hint, what)

    def _require_an_effect(self, keyword: Cursor, schema: Cursor, hint: Any, what: str) -> None:
        name, actual = keyword.name, _json_type(hint)
        if name not in _KEYWORDS:
            raise wrong(keyword, f"a policy has no keyword {name!r}{did_you_mean(name, _KEYWORDS)}")
        if hint is not Any and KEYWORD_TYPES.get(name, actual) != actual:
            advice = "; put it under `items`" if actual == "array" else ""
            judged = _a(KEYWORD_TYPES[name])
            raise wrong(keyword, f"{name} judges {judged}, and {what} is {_a(actual)}{advice}")
        if name in _PARTNERS and not set(_PARTNERS[name]) & set(schema.names()):
            raise wrong(keyword, f"{name} does nothing without {' or '.join(_PARTNERS[name])}")

    def _keyword(self, node: Cursor, hint: Any, what: str) -> None:
        name, members = node.name, node.children()
        if name in _ON_THE_SAME_VALUE:
            self.schema(node, hint, what)
        elif name in _ON_THE_SAME_VALUE_EACH:
            for member in members:
                self.schema(member, hint, what)
        elif name in ("items", "contains", "prefixItems"):
            item = Any if hint is Any else get_args(hint)[0]
            for member in members if name == "prefixItems" else [node]:
                self.schema(member, item, f"each of {what}")
        elif name == "pattern":
            _compile(_plain(node), node)
        elif name == "$ref":
            self._follow(node, hint, what)
        elif name in ("const", "enum") and hint is not Any:
            for member in members if name == "enum" else [node]:
                _require_possible(member, hint, what)
        elif KEYWORD_TYPES.get(name) == "object":
            self._about_members(node, hint, what)

    def _about_members(self, node: Cursor, hint: Any, what: str) -> None:
        any_member = str if get_origin(hint) is dict else Any
        if node.name == "propertyNames":
            self.schema(node, str, f"a key of {what}")
        elif node.name == "additionalProperties":
            self.schema(node, any_member, f"each of {what}")
        for member in node.children():
            if node.name == "patternProperties":
                _compile(member.name, member)
                self.schema(member, any_member, f"each of {what}")
            elif node.name == "properties":
                inner = Any if hint is Any else _member(hint, member.name, member)
                self.schema(member, inner, member.name)
            elif node.name == "required" and _fields(hint):
                _member(hint, _plain(member), member)

    def _follow(self, node: Cursor, hint: Any, what: str) -> None:
        name = _plain(node).removeprefix(_DEFINITION)
        is_plain_name = name != _plain(node) and not set(name) & set("/~%")
        if not is_plain_name or name not in self._definitions.names():
            raise wrong(node, f"nothing is fetched: $ref must be {_DEFINITION}NAME, of this schema")
        if name in self._followed or len(self._followed) > limits.MODULE_DEPTH:
            raise wrong(node, f"the definition {name} refers to itself, or lies too deep")
        self._followed.append(name)
        self.schema(self._definitions.get(name), hint, what)
        self._followed.pop()


def _compile(pattern: str, node: Cursor) -> None:
    try:
        is_match(pattern, "")
    except (InvalidValue, LimitExceeded) as error:
        raise wrong(node, str(error)) from None


def _require_possible(node: Cursor, hint: Any, what: str) -> None:
    """A value that the field never has would make `when` or `not` match nothing."""
    value, wanted = _plain(node), _json_type(hint)
    if value is None:
        return
    if _JSON_TYPES.get(type(value), "string") != wanted:
        is_scalar = not isinstance(node.data, Map | Seq)
        advice = "; put the value in quotes" if wanted == "string" and is_scalar else ""
        raise wrong(node, f"{what} is {_a(wanted)}{advice}")
    if (choices := _choices(hint)) and value not in choices:
        raise wrong(node, f"{what} is never {value!r}, but one of {', '.join(choices)}")
