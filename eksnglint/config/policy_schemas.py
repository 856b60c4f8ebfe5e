"""Checks a field against a JSON Schema. The result is pass, fail or unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, validators

from eksnglint.model.fact import Fact
from eksnglint.terraform.functions.patterns import is_match

# JSON Schema lets each of these pass any value of another type, null included.
KEYWORD_TYPES = {
    keyword: json_type
    for json_type, keywords in {
        "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
        "string": "pattern minLength maxLength",
        "array": "items prefixItems contains minContains maxContains minItems maxItems uniqueItems",
        "object": "properties patternProperties additionalProperties propertyNames required "
        "dependentRequired minProperties maxProperties",
    }.items()
    for keyword in keywords.split()
}
# A failure inside one of these is a failure of the whole, whatever the unknown parts are.
_ALL_MUST_HOLD = ("allOf", "$ref", "items", "properties", "patternProperties",
    "additionalProperties", "propertyNames")  # fmt: skip
_COMPARE_THE_WHOLE = ("const", "enum", "uniqueItems")
_HAND_ON = ("allOf", "anyOf", "oneOf", "not", "if", "$ref")

_UNKNOWN = object()
Errors = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, dict[str, Any]], Errors]


class _OpenList(list[Any]):
    """A list that may have more members than are known."""


class _OpenMap(dict[str, Any]):
    """A map that may have more entries than are known."""


class Failure(NamedTuple):
    path: tuple[str | int, ...]  # The path to the part of the value that fails.
    keyword: str
    wanted: Any


class PolicyResult(NamedTuple):
    failures: list[Failure]  # Only the failures that are certain.
    is_complete: bool  # True if no part of the result depends on an unknown value.

    @property
    def holds(self) -> bool:
        return self.is_complete and not self.failures


def _instance(fact: Fact) -> Any:
    if isinstance(fact.value, dict):
        members = {name: _instance(member) for name, member in fact.value.items()}
        return _OpenMap(members) if fact.unknown else members
    if isinstance(fact.value, list):
        return (_OpenList if fact.unknown else list)(map(_instance, fact.value))
    return _UNKNOWN if fact.unknown else fact.value


def _has_unknown(instance: Any) -> bool:
    if instance is _UNKNOWN or isinstance(instance, _OpenList | _OpenMap):
        return True
    members = list(instance.values()) if isinstance(instance, dict) else instance
    return isinstance(members, list) and any(map(_has_unknown, members))


# The library's own versions of these three match with `re`, which has no time limit.
def _pattern(validator: Any, pattern: str, instance: Any, schema: dict[str, Any]) -> Errors:
    if isinstance(instance, str) and not is_match(pattern, instance):
        yield ValidationError("no match")


def _by_pattern(validator: Any, patterns: Any, instance: Any, schema: dict[str, Any]) -> Errors:
    for name in instance if isinstance(instance, dict) else ():
        for pattern, inner in patterns.items():
            if is_match(pattern, name):
                yield from validator.descend(instance[name], inner, path=name)


def _others(validator: Any, inner: Any, instance: Any, schema: dict[str, Any]) -> Errors:
    for name in instance if isinstance(instance, dict) else ():
        patterns = schema.get("patternProperties", {})
        if name in schema.get("properties", {}) or any(
            is_match(pattern, name) for pattern in patterns
        ):
            continue
        if inner is False:
            yield ValidationError("not allowed", path=[name], validator="false")
        else:
            yield from validator.descend(instance[name], inner, path=name)


def _more_cannot_matter(name: str, wanted: Any, instance: Any, schema: dict[str, Any]) -> bool:
    """Whether more members would leave this keyword's answer as it is."""
    if name in ("required", "properties"):
        return all(key in instance for key in wanted)
    return name == "type" or name in _HAND_ON


class Judge:
    def __init__(self) -> None:
        self._doubts = 0
        keywords: dict[str, Any] = {
            **Draft202012Validator.VALIDATORS,
            "pattern": _pattern,
            "patternProperties": _by_pattern,
            "additionalProperties": _others,
        }
        careful = {name: self._careful(name, keyword) for name, keyword in keywords.items()}
        extend: Any = validators.extend
        self._validator = extend(Draft202012Validator, careful)

    def verdict(self, schema: Any, fact: Fact) -> PolicyResult:
        self._doubts = 0
        failures = [
            Failure(tuple(error.absolute_path), error.validator or "false", error.validator_value)
            for error in self._validator(schema).iter_errors(_instance(fact))
        ]
        return PolicyResult(failures, is_complete=not self._doubts)

    def _careful(self, name: str, keyword: Keyword) -> Keyword:
        def judge(validator: Any, wanted: Any, instance: Any, schema: dict[str, Any]) -> Errors:
            if instance is _UNKNOWN or (name in _COMPARE_THE_WHOLE and _has_unknown(instance)):
                self._doubts += 1
                return
            if instance is None and name in KEYWORD_TYPES and "null" not in schema.get("type", ()):
                yield ValidationError("not set")
                return
            before = self._doubts
            errors = list(keyword(validator, wanted, instance, schema) or ())
            if isinstance(instance, _OpenList | _OpenMap):
                is_found = name == "contains" and not errors and "maxContains" not in schema
                if not is_found and not _more_cannot_matter(name, wanted, instance, schema):
                    self._doubts += 1
            if name in _ALL_MUST_HOLD or self._doubts == before:
                yield from errors

        return judge
