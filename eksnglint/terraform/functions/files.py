"""Functions that read files, which they do only inside the tree being checked."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

from eksnglint.model.span import InputError, Notice
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.terraform.functions.registry import function, plain
from eksnglint.terraform.scope import Evaluation, Function, Invocation
from eksnglint.values.convert import as_set, to_str
from eksnglint.values.value import (
    InvalidValue,
    Value,
    derived_unknown,
    is_unknown,
    string,
    unknown,
)
from eksnglint.workspace.store import Store

PathFunction = Callable[[str, Invocation], Value]


def with_path(implementation: PathFunction) -> Function:
    """Resolve the first argument against the root, and refuse what lies outside the tree."""

    def call(invocation: Invocation) -> Value:
        written, evaluation = invocation.arguments[0], invocation.scope.evaluation
        if is_unknown(written):
            candidates = partial(_candidates, written, evaluation)
            return derived_unknown(written).made_by("file", *invocation.arguments, candidates)
        path = evaluation.file_at(to_str(written))
        if to_str(written).startswith("~") or not evaluation.files.contains(path):
            reason = f"{to_str(written)} is outside the repository or the given folder"
            evaluation.unchecked.append(Notice.at(invocation.span, f"{reason}, so it is not read"))
            return unknown(reason)
        return implementation(path, invocation)

    return call


def _candidates(written: Value, evaluation: Evaluation) -> str:
    """The bytes of each file that a path with holes may name, so that `diff` sees them edited."""
    pattern = written.data.chars.replace(HOLE, "*") if isinstance(written.data, Text) else ""
    found = []
    for file in files_matching(pattern, evaluation) if pattern.strip("*/.") else ():
        with suppress(InputError):
            found.append(evaluation.files.store.read_bytes(file).hex())
    return " ".join(sorted(found))


def files_matching(pattern: str, evaluation: Evaluation) -> list[str]:
    """Returns the files in the checked tree that match a wildcard path, relative to the root."""
    files, folder = evaluation.files, pattern.partition("*")[0].rpartition("/")[0]
    start = os.path.join(evaluation.folder, folder)
    segments = pattern[len(folder) :].lstrip("/").split("/")
    found = _matching(files.store, start, segments) if files.contains(start) else ()
    return [file for file in found if files.store.is_file(file) and files.contains(file)]


def path_function(name: str) -> Callable[[PathFunction], PathFunction]:
    def register(implementation: PathFunction) -> PathFunction:
        function(name, takes_unknown=True)(with_path(implementation))
        return implementation

    return register


@path_function("file")
def read_text(path: str, call: Invocation) -> Value:
    if not call.scope.evaluation.files.store.exists(path):
        raise InvalidValue(f"there is no file {to_str(call.arguments[0])}")
    try:
        return string(Text.of_file(call.scope.evaluation.files.read(path)))
    except InputError as error:
        call.scope.evaluation.unchecked.append(error.notice)
        return unknown(f"{error.notice.path} cannot be read")


@path_function("filebase64")
def _filebase64(path: str, call: Invocation) -> Value:
    return encode_base64(read_text(path, call))


@path_function("fileexists")
def _fileexists(path: str, call: Invocation) -> Value:
    return Value(call.scope.evaluation.files.store.is_file(path))


@path_function("fileset")
def _fileset(path: str, call: Invocation) -> Value:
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
        os.path.relpath(file, path).replace(os.sep, "/")
        for pattern in patterns
        for file in _matching(files.store, path, posixpath.normpath(pattern).split("/"))
        if files.store.is_file(file) and files.contains(file)
    ]
    return as_set([string(name, call.span) for name in found])


def _matching(store: Store, path: str, segments: list[str]) -> Iterator[str]:
    if not segments:
        yield path
    elif segments[0] == "**":
        for folder in store.folders_under(path):
            yield from _matching(store, folder, segments[1:] or ["*"])
    else:
        for entry in store.readable_entries(path):
            if fnmatchcase(entry.name, segments[0]):
                yield from _matching(store, os.path.join(path, entry.name), segments[1:])


@function("abspath")
def _abspath(call: Invocation) -> Value:
    path = os.path.join(call.scope.evaluation.folder, to_str(call.arguments[0]))
    return string(os.path.normpath(path), call.span)


plain("basename", lambda path: posixpath.basename(path.rstrip("/")) or path[:1] or ".", to_str)
plain("dirname", lambda path: posixpath.normpath(posixpath.dirname(path) or "."), to_str)
