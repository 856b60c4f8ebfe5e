"""Reads and validates `.eksnglint.yaml`. One table of keys serves the reader and the schema."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from eksnglint.config import config_nodes as nodes
from eksnglint.config.config_nodes import Schema, entries, items, text
from eksnglint.config.policy_file import policy_schema, read_policies
from eksnglint.config.settings import FAIL_ON, UNCHECKED, Config, Environment
from eksnglint.data.catalogue import require_known, rule_names
from eksnglint.model.finding import SEVERITIES, Policy, Severity
from eksnglint.model.span import UsageError
from eksnglint.values.cursor import Cursor
from eksnglint.workspace.names import CHART
from eksnglint.workspace.store import Store


class _File(NamedTuple):
    store: Store
    folder: str
    policies: tuple[Policy, ...]

    def rule(self, name: str, node: Cursor) -> str:
        return require_known(name, nodes.where(node), self.policies)

    def path(self, node: Cursor) -> str:
        return nodes.path_inside(self.store, node, self.folder)


class _Key(NamedTuple):
    description: str
    schema: Schema
    read: Callable[[Cursor, _File], Any]  # Reads the value for the `Config` field of this name.


def _list_of(item: Schema) -> Schema:
    """Returns the schema of a list that may also be written as a single item."""
    return {"anyOf": [{"type": "array", "items": item}, item]}


def _map_of(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


_STRING: Schema = {"type": "string"}
_SWITCH: Schema = {"type": "boolean"}
_RULE: Schema = {"$ref": "#/$defs/rule"}
_ENVIRONMENT_KEYS: dict[str, Schema] = {
    "name": {"description": "Its name in reports and for --environment.", **_STRING},
    "root": {
        "description": "The root module's folder. Default: the folder of this file.",
        **_STRING,
    },
    "var-files": {"description": "Variable files, in order.", **_list_of(_STRING)},
    "values-files": {
        "description": "For a Helm chart: its values files, in order.",
        **_list_of(_STRING),
    },
    "workspace": {"description": "The value of terraform.workspace.", **_STRING},
    "env": {
        "description": "What Terragrunt's get_env returns.",
        **_map_of({"type": ["string", "number", "boolean"]}),
    },
}


def _rules(node: Cursor, file: _File, words: tuple[str, ...] = ("all",)) -> tuple[str, ...]:
    return tuple(
        text(item) if text(item) in words else file.rule(text(item), item) for item in items(node)
    )


def _severities(node: Cursor, file: _File) -> dict[str, Severity]:
    return {
        file.rule(entry.name, entry): nodes.one_of(entry, SEVERITIES, "a severity")
        for entry in entries(node)
    }


def _environment(node: Cursor, file: _File) -> Environment:
    entries(node, _ENVIRONMENT_KEYS)
    store, folder, given = file.store, file.folder, node.get("root")
    root = folder if given.absent else nodes.existing_path(store, given, folder)
    files = tuple(
        nodes.existing_path(store, item, root, folder) for item in items(node.get("var-files"))
    )
    workspace = None if node.get("workspace").unset else text(node.get("workspace"))
    values = node.get("values-files")
    values_files = tuple(nodes.existing_path(store, item, root, folder) for item in items(values))
    if not values.absent and not store.is_file(os.path.join(root, CHART)):
        raise UsageError(f"{nodes.where(values)}: values-files needs a root with a {CHART}")
    named = (*files, *values_files)
    default = os.path.relpath(named[-1], root) if named else workspace or "default"
    name = node.get("name").string().value or default
    env = {variable.name: text(variable) for variable in entries(node.get("env"))}
    return Environment(name, root, files, workspace, values_files, not values.absent, env)


_KEYS = {
    "select": _Key(
        "Run only these rules, or `all`.",
        _list_of(_RULE),
        lambda node, file: None if node.data is None else _rules(node, file),
    ),
    "extend-select": _Key("Also run these rules.", _list_of(_RULE), _rules),
    "ignore": _Key("Do not run these rules.", _list_of(_RULE), _rules),
    "severity": _Key(
        "Give all findings of a rule one severity.",
        {**_map_of({"enum": list(SEVERITIES)}), "propertyNames": _RULE},
        _severities,
    ),
    "exclude": _Key(
        "Skip these paths.", _list_of(_STRING), lambda node, _: tuple(map(text, items(node)))
    ),
    "per-path-ignores": _Key(
        "Ignore rules, or `all`, under a path. `unchecked` accepts what cannot be read there.",
        _map_of(_list_of({"anyOf": [_RULE, {"const": UNCHECKED}]})),
        lambda node, file: {
            path.name: _rules(path, file, ("all", UNCHECKED)) for path in entries(node)
        },
    ),
    "ebs-encryption-by-default": _Key(
        "The account encrypts every new volume.", _SWITCH, lambda node, _: nodes.switch(node)
    ),
    "module-sources": _Key(
        "Forks and mirrors of the module, each with the upstream version that it behaves as.",
        _map_of({"type": ["string", "number", "null"]}),
        lambda node, _: {
            entry.name: None if entry.unset else text(entry) for entry in entries(node)
        },
    ),
    "module-paths": _Key(
        "Remote module sources, each with its copy in this repository.",
        _map_of(_STRING),
        lambda node, file: {entry.name: file.path(entry) for entry in entries(node)},
    ),
    "baseline": _Key(
        "The file of accepted findings.",
        _STRING,
        lambda node, file: None if node.unset else file.path(node),
    ),
    "fail-on": _Key(
        "Exit 1 on a finding of this severity or higher.",
        {"enum": list(FAIL_ON)},
        lambda node, _: None if node.unset else nodes.one_of(node, FAIL_ON, node.name),
    ),
    "fail-on-unchecked": _Key(
        "Exit 1 if anything could not be checked, or there are no node groups.",
        _SWITCH,
        lambda node, _: nodes.switch(node),
    ),
    "render": _Key(
        "Run Helm and Kustomize. If false, charts and overlays are listed as unchecked.",
        _SWITCH,
        lambda node, _: node.unset or nodes.switch(node),
    ),
    "environments": _Key(
        "The variable files, workspaces and chart values under which each root is checked.",
        {
            "type": "array",
            "items": {
                "type": "object",
                "properties": _ENVIRONMENT_KEYS,
                "additionalProperties": False,
            },
        },
        lambda node, file: tuple(_environment(item, file) for item in items(node)),
    ),
    "policies": _Key(
        "Your own rules, or paths of files that contain them.",
        {"type": ["array", "string"], "items": {"anyOf": [{"$ref": "#/$defs/policy"}, _STRING]}},
        lambda _, file: file.policies,
    ),
}


def read_config(store: Store, path: str, shared: Sequence[Policy] = ()) -> Config:
    root = nodes.read_file(store, path)
    entries(root, ("version", *_KEYS))
    folder = store.real_path(os.path.dirname(path))
    file = _File(store, folder, read_policies(store, root.get("policies"), folder, shared))
    fields = {name.replace("-", "_"): key.read(root.get(name), file) for name, key in _KEYS.items()}
    return Config(folder, **fields)


def schema() -> Schema:
    """Returns the JSON Schema for editors. Any rule name is valid, since it may be a policy."""
    keys = {
        name: {"description": key.description, "anyOf": [key.schema, {"type": "null"}]}
        for name, key in _KEYS.items()
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "eksnglint configuration",
        "type": ["object", "null"],
        "properties": {"version": {"const": 1}, **keys},
        "additionalProperties": False,
        "$defs": {
            "rule": {"anyOf": [{"enum": ["all", *rule_names()]}, _STRING]},
            "policy": policy_schema(),
        },
    }
