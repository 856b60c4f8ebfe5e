"""Reads policies, from a configuration or from a file of their own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from eksnglint.config import config_nodes as nodes
from eksnglint.config.config_nodes import Schema, entries, items, text, wrong
from eksnglint.data.catalogue import rule_names
from eksnglint.model.finding import SEVERITIES, Policy
from eksnglint.model.span import UsageError, display_path
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq
from eksnglint.workspace.store import Store

# A policy's name must be usable in `--select` and in a suppression comment.
_NAME = "^[A-Za-z0-9][A-Za-z0-9_.-]*$"
_KEYS: dict[str, Schema] = {
    "name": {"description": "The rule name of its findings.", "type": "string", "pattern": _NAME},
    "message": {"description": "What it asks for, in your words.", "type": "string"},
    "severity": {"description": "Default: warning.", "enum": list(SEVERITIES)},
    "when": {"description": "The groups that it applies to: a JSON Schema for each field."},
    "require": {"description": "What those groups must have: a JSON Schema for each field."},
}


def read_policy_files(store: Store, paths: Iterable[str]) -> tuple[Policy, ...]:
    policies: tuple[Policy, ...] = ()
    for path in paths:
        policies = _with_file(store, store.real_path(path), policies)
    return policies


def read_policies(
    store: Store, listed: Cursor, folder: str, earlier: Sequence[Policy]
) -> tuple[Policy, ...]:
    """Returns `earlier` plus the policies that a configuration defines or lists by file."""
    policies = tuple(earlier)
    for item in items(listed):
        if isinstance(item.data, Map):
            policies = _with_policy(item, policies)
        else:
            nodes.path_inside(store, item, folder)
            policies = _with_file(store, nodes.existing_path(store, item, folder), policies)
    return policies


def _with_file(store: Store, path: str, policies: tuple[Policy, ...]) -> tuple[Policy, ...]:
    root = nodes.read_file(store, os.path.abspath(path))
    listed = root
    if not isinstance(root.data, Seq):
        entries(root, ("version", "policies"))
        listed = root.get("policies")
    if listed.unset:
        raise UsageError(f"{display_path(path)}:1: this file has no policies")
    for item in items(listed):
        policies = _with_policy(item, policies)
    return policies


def _with_policy(node: Cursor, earlier: tuple[Policy, ...]) -> tuple[Policy, ...]:
    policy = _policy(node)
    if policy in earlier:  # The same policy file is listed twice.
        return earlier
    if twin := next((existing for existing in earlier if existing.name == policy.name), None):
        message = f"there is a policy {policy.name} already, at {twin.path}:{twin.line}"
        raise wrong(node.get("name"), message)
    return (*earlier, policy)


def _policy(node: Cursor) -> Policy:
    if not isinstance(node.data, Map):
        raise wrong(node, "a policy must be a map")
    entries(node, _KEYS)
    named, message, severity = node.get("name"), node.get("message"), node.get("severity")
    if not re.fullmatch(_NAME, name := text(named)):
        raise wrong(named, "a policy's name has only letters, digits, `-`, `_` and `.`")
    if name in ("all", *rule_names()):
        raise wrong(named, f"{name} is the name of a built-in rule; call the policy another")
    if node.get("require").unset:
        raise wrong(node.get("require"), f"the policy {name} requires nothing; add `require`")
    return Policy(
        name,
        "" if message.unset else " ".join(text(message).split()),
        "warning" if severity.unset else nodes.one_of(severity, SEVERITIES, "a severity"),
        _conditions(node.get("when")),
        _conditions(node.get("require")),
        node.place.span.path,
        node.place.span.line,
    )


def _conditions(node: Cursor) -> dict[str, Any]:
    from eksnglint.config.policy_vetting import vet  # It needs jsonschema; most runs do not.

    for entry in entries(node):
        vet(entry)
    written = ((name, node.get(name).value) for name in node.names())
    return {name: to_plain(schema) for name, schema in written if schema}


def policy_schema() -> Schema:
    from eksnglint.fields.table import named_fields  # Most runs need no getter.

    condition = {"type": ["object", "boolean"]}
    fields = dict(named_fields())
    conditions = {
        "type": "object",
        "properties": {
            name: {"description": field.description, **condition} for name, field in fields.items()
        },
        "patternProperties": {
            rf"^{name}\.": condition for name, field in fields.items() if field.type.is_map
        },
        "additionalProperties": False,
    }
    return {
        "type": "object",
        "properties": _KEYS | {name: _KEYS[name] | conditions for name in ("when", "require")},
        "required": ["name", "require"],
        "additionalProperties": False,
    }
