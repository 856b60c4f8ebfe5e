"""Turn an OpenAPI or JSON schema into the facts that eksnglint/data/schemas.py reads."""

import re
from collections.abc import Iterator
from typing import Any

# The facts of each field, by its dotted path. In a path, `[]` stands for the items of a list, `*`
# for the values of a map, and `<key>` for its keys. The object itself has the empty path.
Fields = dict[str, dict[str, Any]]

# From Kubernetes' IsQualifiedName and IsValidLabelValue.
_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
LABEL_KEY = {"pattern": rf"^({_DNS_LABEL}(\.{_DNS_LABEL})*/)?{_NAME}$", "max_size": 317}
LABEL_VALUE = {"pattern": rf"^({_NAME})?$", "max_size": 63}

_KEYWORDS = {
    **{name: name for name in ("required", "enum", "pattern", "minimum", "maximum", "default")},
    **dict.fromkeys(("minLength", "minItems", "minProperties"), "min_size"),
    **dict.fromkeys(("maxLength", "maxItems", "maxProperties"), "max_size"),
}
_STRING_KEYWORDS = ("pattern", "minLength", "maxLength")


def joined(path: str, step: str) -> str:
    return f"{path}.{step}" if path else step


def fields_of(schema: dict[str, Any]) -> Fields:
    fields: Fields = {}
    for path, facts in _walk(schema, ""):
        fields.setdefault(path, {}).update(facts)
    return dict(sorted(fields.items()))


def amend(fields: Fields, amendments: Fields) -> Fields:
    """A fact of None is removed. It fails on a path that the schema no longer has."""
    for path, facts in amendments.items():
        parent, _, last = path.rpartition(".")
        if (parent if last == "<key>" else path) not in fields:
            raise SystemExit(f"the schema has no {path} to amend")
        merged = fields.get(path, {}) | facts
        fields[path] = {name: fact for name, fact in merged.items() if fact is not None}
    return dict(sorted(fields.items()))


def _walk(schema: dict[str, Any], path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if schema.get("x-kubernetes-preserve-unknown-fields"):
        yield path, {}
        return
    types = [choice["type"] for choice in schema.get("anyOf", [schema]) if "type" in choice]
    facts: dict[str, Any] = {"types": types} if types else {}
    for keyword, name in _KEYWORDS.items():
        if keyword in schema and (keyword not in _STRING_KEYWORDS or "string" in types):
            facts[name] = schema[keyword]
    yield path, facts
    for name, inner in schema.get("properties", {}).items():
        yield from [(name, {})] if name == "status" else _walk(inner, joined(path, name))
    for keyword, step in (("items", "[]"), ("additionalProperties", "*")):
        if isinstance(schema.get(keyword), dict):
            yield from _walk(schema[keyword], joined(path, step))
    for validation in schema.get("x-kubernetes-validations", ()):
        yield from _facts_in_rule(validation["rule"].strip(), path)


def _facts_in_rule(rule: str, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The CEL rules that only say what a schema keyword could. The others are checked in code."""
    if rule in ("self != ''", "self.size() != 0"):
        yield path, {"min_size": 1}
    elif rule in ("self.all(k, k != '')", "self.all(k, k != '' && self[k] != '')"):
        yield joined(path, "<key>"), {"min_size": 1}
        if "self[k]" in rule:
            yield joined(path, "*"), {"min_size": 1}
    elif re.fullmatch(r"has\(self\.\w+\)( \|\| has\(self\.\w+\))+", rule):
        yield path, {"needs_one_of": re.findall(r"self\.(\w+)", rule)}
    elif re.fullmatch(r"self\.all\(x, has\(x\.\w+\)( \|\| has\(x\.\w+\))+\)", rule):
        yield joined(path, "[]"), {"needs_one_of": re.findall(r"x\.(\w+)", rule)}
    elif re.fullmatch(r"self\.all\(x, (x in \[[^]]+\]|x=='[^']+'( \|\| x=='[^']+')+)\)", rule):
        yield joined(path, "<key>"), {"enum": re.findall(r"'([^']+)'", rule)}
