"""A root's inputs, from the environment, variable files and `--var`, in their order."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cache, partial

from eksnglint.hcl import json_syntax
from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import read_body
from eksnglint.hcl.parser import parse_expression
from eksnglint.model.setting import Site
from eksnglint.model.span import InputError, Notice, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform import types, variables
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.scope import Evaluation, Scope
from eksnglint.values.rewriting import rewritten
from eksnglint.values.value import Value, unknown
from eksnglint.workspace.files import NotText
from eksnglint.workspace.lookalikes import mentions
from eksnglint.workspace.names import is_auto_loaded

# How sops, Ansible Vault, age and PGP mark text that they have encrypted.
_ENCRYPTED = r"ENC\[AES256_GCM,|\A\$ANSIBLE_VAULT|\A-----BEGIN (AGE|PGP) |\AU2FsdGVk"
_ERB_TAG = r"<%=[^\n]{0,500}?%>"

# A variable file's path, or a name and its value as `--var` gives them.
Entry = str | tuple[str, str]


def auto_loaded(evaluation: Evaluation, folder: str) -> list[str]:
    names = filter(is_auto_loaded, evaluation.files.names_in(folder))
    return [os.path.join(folder, name) for name in sorted(names, key=loading_order)]


def loading_order(name: str) -> tuple[bool, str]:
    return ".auto." in name, name


def read_file(path: str, evaluation: Evaluation) -> dict[str, ast.Attribute]:
    return _attributes(evaluation.files.read(path), path.endswith(".json"), evaluation)


def _attributes(source: Source, is_json: bool, evaluation: Evaluation) -> dict[str, ast.Attribute]:
    if mentions(_ENCRYPTED, source.text):
        raise NotText(source.path, "is encrypted")
    if is_json:
        return json_syntax.as_body(json_syntax.read_json(source)).attributes
    return read_body(source, evaluation.trees).attributes


def _evaluated(attribute: ast.Attribute, scope: Scope) -> Value:
    """Evaluates a variable's value. ERB tags, which Terraspace expands first, become unknown."""

    def expanded(value: Value) -> Value:
        if not isinstance(value.data, Text):
            return value
        return value._replace(data=value.data.substitute(_ERB_TAG, HOLE))

    value = evaluate_attribute(attribute, scope)
    return rewritten(value, expanded) if "<%" in attribute.site.value.text else value


class RootValues:
    """The values of a root's variables. A value that is added later overrides an earlier one."""

    def __init__(self, evaluation: Evaluation, configuration: Configuration | None) -> None:
        """With no `configuration`, the root's variables and their types are not known."""
        self._evaluation, self._configuration = evaluation, configuration
        self._written: dict[str, ast.Attribute] = {}
        self._values: dict[str, Callable[[], Value]] = {}
        self.unreadable = ""  # If set, the reason why unlisted variables are unknown.

    def names(self) -> list[str]:
        return list(self._values)

    def value(self, name: str) -> Value | None:
        if name in self._values:
            return self._values[name]()
        return unknown(self.unreadable) if self.unreadable else None

    def inputs(
        self, beneath: Callable[[str], Value | None] = lambda name: None
    ) -> variables.Inputs:
        return variables.Inputs(
            self._written, cache(lambda name: self.value(name) or beneath(name))
        )

    def as_parsed(self, name: str, value: Value | None) -> Value | None:
        """Decodes a Terragrunt input made by `jsonencode`, unless the variable takes a string."""
        is_json = value and isinstance(value.data, Text) and value.data.chars.startswith(("{", "["))
        if not (is_json and value and value.encodes and self._configuration):
            return value
        block = self._configuration.block("variable", name)
        declared = block and variables.declared_type(block, Scope(self._evaluation))
        if types.takes_plain_text(declared):
            return value
        return value.encodes._replace(sites=(*value.encodes.sites, *value.sites))

    def add(self, entry: Entry) -> None:
        try:
            if isinstance(entry, str):
                self._add_attributes(read_file(entry, self._evaluation))
            else:
                self._add_attributes(self._from_text(*entry, f"<--var {entry[0]}>"))
        except NotText as error:
            message = "is encrypted, binary or not UTF-8, so the variables are unknown"
            self._evaluation.unchecked.append(Notice(error.notice.path, 1, message))
            self.forget(f"{error.notice.path} cannot be read")
        except InputError as error:
            self._evaluation.errors.append(error.notice)
            self.forget(f"{error.notice.path} cannot be read")

    def add_generated(self, name: str, source: Source) -> None:
        try:
            self._add_attributes(_attributes(source, name.endswith(".json"), self._evaluation))
        except InputError:
            self.forget(f"the generated {name} cannot be read")

    def add_values(self, values: Mapping[str, Value]) -> None:
        self._values |= {name: partial(values.__getitem__, name) for name in values}

    def add_environment(self, texts: Mapping[str, str]) -> None:
        """Adds `TF_VAR_` variables, which pipelines often use to pass secrets."""
        for name, text in texts.items():
            try:
                self._add_attributes(self._from_text(name, text, f"<TF_VAR_{name}>"))
            except InputError as error:
                self._evaluation.errors.append(error.notice)
                self.add_values({name: unknown(f"TF_VAR_{name} cannot be read")})

    def forget(self, reason: str) -> None:
        """Makes all variables unknown, because an unreadable input may have set any of them."""
        if self._configuration:
            variables.mark_secrets(self._configuration, self.inputs(), self._evaluation.usage)
        self._written, self._values, self.unreadable = {}, {}, reason

    def _add_attributes(self, attributes: Mapping[str, ast.Attribute]) -> None:
        self._written |= attributes
        scope = Scope(self._evaluation)
        self._values |= {
            name: partial(_evaluated, attribute, scope) for name, attribute in attributes.items()
        }

    def _from_text(self, name: str, text: str, label: str) -> Mapping[str, ast.Attribute]:
        if self._configuration is None:
            is_plain = not text.lstrip().startswith(("[", "{"))
        elif block := self._configuration.block("variable", name):
            is_plain = types.takes_plain_text(
                variables.declared_type(block, Scope(self._evaluation))
            )
        else:
            return {}
        source = Source(label, text, is_private=True)
        span = Span(source, 0, len(text))
        value = (
            ast.Template(span, (Text.of(span),))
            if is_plain
            else parse_expression(source, self._evaluation.trees)
        )
        return {name: ast.Attribute(value, Site(span, None, span, "computed"))}
