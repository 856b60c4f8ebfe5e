"""Refuses a condition that is invalid, or that JSON Schema would pass without checking anything."""

from __future__ import annotations

from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from eksnglint.config.config_nodes import wrong
from eksnglint.config.policy_schemas import KEYWORD_TYPES
from eksnglint.fields.table import GROUP, NoSuchField, field_path, type_of_part
from eksnglint.fields.types import TEXT, Type
from eksnglint.model import limits
from eksnglint.model.spelling import did_you_mean
from eksnglint.terraform.functions.patterns import is_match
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, LimitExceeded, Map, Seq

_ON_THE_SAME_VALUE = ("not", "if", "then", "else")
_ON_THE_SAME_VALUE_EACH = ("allOf", "anyOf", "oneOf", "dependentSchemas")
_REMARKS = ("$defs", "$comment", "title", "description")
_KEYWORDS = (*KEYWORD_TYPES, *_ON_THE_SAME_VALUE, *_ON_THE_SAME_VALUE_EACH,
    "type", "const", "enum", "$ref", *_REMARKS)  # fmt: skip
# Each of these keywords has no effect without one of the keywords listed for it.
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


def vet(condition: Cursor) -> None:
    """Rejects an invalid or ineffective condition, which is a field's name and its schema."""
    judged = GROUP
    for name in field_path(condition.name):
        judged = _member(judged, name, condition)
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
    _Walk(condition).schema(condition, judged, condition.name)


def _plain(node: Cursor) -> Any:
    return node.value and to_plain(node.value)


def _a(json_type: str) -> str:
    return _A_TYPE.get(json_type, f"a {json_type}")


def _member(whole: Type, name: str, node: Cursor) -> Type:
    try:
        return type_of_part(whole, name, "use `items` to judge each member")
    except NoSuchField as error:
        raise wrong(node, str(error)) from None


class _Walk:
    """Walks a valid schema, tracking the type of the value that each subschema checks.

    The type is None where that value may be any field of a record.
    """

    def __init__(self, condition: Cursor) -> None:
        self._definitions = condition.get("$defs")
        self._followed: list[str] = []
        self._steps = 0

    def schema(self, node: Cursor, judged: Type | None, what: str) -> None:
        for keyword in node.children():
            self._steps += 1
            if self._steps > limits.INSTANCES:
                raise wrong(keyword, f"this schema has over {limits.INSTANCES:,} keywords")
            self._require_an_effect(keyword, node, judged, what)
            self._keyword(keyword, judged, what)

    def _require_an_effect(
        self, keyword: Cursor, schema: Cursor, judged: Type | None, what: str
    ) -> None:
        name = keyword.name
        if name not in _KEYWORDS:
            raise wrong(keyword, f"a policy has no keyword {name!r}{did_you_mean(name, _KEYWORDS)}")
        if judged and KEYWORD_TYPES.get(name, judged.json) != judged.json:
            advice = "; put it under `items`" if judged.json == "array" else ""
            wanted = _a(KEYWORD_TYPES[name])
            raise wrong(keyword, f"{name} judges {wanted}, and {what} is {_a(judged.json)}{advice}")
        if name in _PARTNERS and not set(_PARTNERS[name]) & set(schema.names()):
            raise wrong(keyword, f"{name} does nothing without {' or '.join(_PARTNERS[name])}")

    def _keyword(self, node: Cursor, judged: Type | None, what: str) -> None:
        name, members = node.name, node.children()
        if name in _ON_THE_SAME_VALUE:
            self.schema(node, judged, what)
        elif name in _ON_THE_SAME_VALUE_EACH:
            for member in members:
                self.schema(member, judged, what)
        elif name in ("items", "contains", "prefixItems"):
            item = judged.member if judged else None
            for member in members if name == "prefixItems" else [node]:
                self.schema(member, item, f"each of {what}")
        elif name == "pattern":
            _compile(_plain(node), node)
        elif name == "$ref":
            self._follow(node, judged, what)
        elif name in ("const", "enum") and judged:
            for member in members if name == "enum" else [node]:
                _require_possible(member, judged, what)
        elif KEYWORD_TYPES.get(name) == "object":
            self._about_members(node, judged, what)

    def _about_members(self, node: Cursor, judged: Type | None, what: str) -> None:
        any_member = judged.member if judged else None
        if node.name == "propertyNames":
            self.schema(node, TEXT, f"a key of {what}")
        elif node.name == "additionalProperties":
            self.schema(node, any_member, f"each of {what}")
        for member in node.children():
            if node.name == "patternProperties":
                _compile(member.name, member)
                self.schema(member, any_member, f"each of {what}")
            elif node.name == "properties":
                inner = _member(judged, member.name, member) if judged else None
                self.schema(member, inner, member.name)
            elif node.name == "required" and judged:
                _member(judged, _plain(member), member)

    def _follow(self, node: Cursor, judged: Type | None, what: str) -> None:
        name = _plain(node).removeprefix(_DEFINITION)
        is_plain_name = name != _plain(node) and not set(name) & set("/~%")
        if not is_plain_name or name not in self._definitions.names():
            raise wrong(node, f"nothing is fetched: $ref must be {_DEFINITION}NAME, of this schema")
        if name in self._followed or len(self._followed) > limits.MODULE_DEPTH:
            raise wrong(node, f"the definition {name} refers to itself, or lies too deep")
        self._followed.append(name)
        self.schema(self._definitions.get(name), judged, what)
        self._followed.pop()


def _compile(pattern: str, node: Cursor) -> None:
    try:
        is_match(pattern, "")
    except (InvalidValue, LimitExceeded) as error:
        raise wrong(node, str(error)) from None


def _require_possible(node: Cursor, judged: Type, what: str) -> None:
    """Rejects a value that the field never has, as `when` or `not` would then match nothing."""
    value, wanted = _plain(node), judged.json
    if value is None:
        return
    if _JSON_TYPES.get(type(value), "string") != wanted:
        is_scalar = not isinstance(node.data, Map | Seq)
        advice = "; put the value in quotes" if wanted == "string" and is_scalar else ""
        raise wrong(node, f"{what} is {_a(wanted)}{advice}")
    if judged.choices and value not in judged.choices:
        raise wrong(node, f"{what} is never {value!r}, but one of {', '.join(judged.choices)}")
