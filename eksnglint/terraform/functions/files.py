"""Functions that read files, which they do only inside the tree being checked."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

from eksnglint.hcl.parser import Parser
from eksnglint.model.span import InputError, Notice, Source, Span
from eksnglint.model.text import Text
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.terraform.functions.registry import function, map_of, plain
from eksnglint.terraform.scope import Function, Invocation, Scope
from eksnglint.values.convert import as_set, to_str, to_text
from eksnglint.values.value import (
    InvalidValue,
    Unknown,
    Value,
    derived_unknown,
    is_unknown,
    reason_of,
    string,
    unknown,
)

PathFunction = Callable[[str, Invocation], Value]


def with_path(implementation: PathFunction) -> Function:
    """Resolve the first argument against the root, and refuse what lies outside the tree."""

    def call(invocation: Invocation) -> Value:
        written, evaluation = invocation.arguments[0], invocation.scope.evaluation
        if is_unknown(written):
            return derived_unknown(written)
        path = os.path.join(evaluation.folder, to_str(written))
        if to_str(written).startswith("~") or not evaluation.files.contains(path):
            reason = f"{to_str(written)} is outside the repository or the given folder"
            evaluation.unchecked.append(Notice.at(invocation.span, f"{reason}, so it is not read"))
            return unknown(reason)
        return implementation(path, invocation)

    return call


def _path_function(name: str) -> Callable[[PathFunction], PathFunction]:
    def register(implementation: PathFunction) -> PathFunction:
        function(name, takes_unknown=True)(with_path(implementation))
        return implementation

    return register


@_path_function("file")
def read_text(path: str, call: Invocation) -> Value:
    if not os.path.exists(path):
        raise InvalidValue(f"there is no file {to_str(call.arguments[0])}")
    try:
        return string(Text.of_file(call.scope.evaluation.files.read(path)))
    except InputError as error:
        call.scope.evaluation.unchecked.append(error.notice)
        return unknown(f"{error.notice.path} cannot be read")


@_path_function("filebase64")
def _filebase64(path: str, call: Invocation) -> Value:
    return encode_base64(read_text(path, call))


@_path_function("fileexists")
def _fileexists(path: str, call: Invocation) -> Value:
    return Value(os.path.isfile(path))


@_path_function("templatefile")
def _templatefile(path: str, call: Invocation) -> Value:
    return render_string(read_text(path, call), call.arguments[1], call.scope)


@function("templatestring")
def _templatestring(call: Invocation) -> Value:
    return render_string(call.arguments[0], call.arguments[1], call.scope)


def render_string(template: Value, variables: Value, scope: Scope) -> Value:
    from eksnglint.terraform.evaluator import evaluate  # It imports this package's table.

    def resolve(name: str) -> Value | None:
        if isinstance(variables.data, Unknown):
            return unknown(reason_of(variables))
        return map_of(variables).find(name)

    if is_unknown(template):
        return derived_unknown(template)
    text = to_text(template)
    span = text.locate(0, len(text.chars))
    in_file = span is not None and span.text == text.chars
    if span is None or not in_file:
        span = Span(Source(span.source.path if span else "", text.chars), 0, len(text.chars))
    try:
        parsed = Parser(span.source, scope.evaluation.trees).template(span)
    except InputError as error:
        scope.evaluation.errors += [error.notice] if in_file else []
        return unknown(f"the template cannot be read: {error}")
    result = evaluate(parsed, scope._replace(resolve=resolve, names={}))
    if not in_file and isinstance(result.data, Text):
        return string(result.data.chars, text.locate(0, 1))
    return result


@_path_function("fileset")
def _fileset(path: str, call: Invocation) -> Value:
    import glob

    if is_unknown(call.arguments[1]):
        return derived_unknown(call.arguments[1])
    files = call.scope.evaluation.files
    pattern = to_str(call.arguments[1])
    if ".." in pattern or pattern.startswith("/") or pattern.count("**") > 2:
        return unknown("this fileset() pattern is not evaluated")
    alternatives = re.fullmatch(r"(.*?)\{([^{}]*)\}(.*)", pattern)
    patterns = (
        [alternatives[1] + choice + alternatives[3] for choice in alternatives[2].split(",")]
        if alternatives
        else [pattern]
    )
    found = [
        name.replace(os.sep, "/")
        for one in patterns
        for name in glob.glob(one, root_dir=path, recursive=True, include_hidden=True)
        if os.path.isfile(full := os.path.join(path, name)) and files.contains(full)
    ]
    return as_set([string(name, call.span) for name in found])


@function("abspath")
def _abspath(call: Invocation) -> Value:
    path = os.path.join(call.scope.evaluation.folder, to_str(call.arguments[0]))
    return string(os.path.normpath(path), call.span)


plain("basename", lambda path: posixpath.basename(path.rstrip("/")) or path[:1] or ".", to_str)
plain("dirname", lambda path: posixpath.normpath(posixpath.dirname(path) or "."), to_str)
