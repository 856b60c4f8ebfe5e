"""The applications that an Argo CD `ApplicationSet` makes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice

from eksnglint.model import limits
from eksnglint.model.text import Text
from eksnglint.render import inputs
from eksnglint.render.chart import files_under
from eksnglint.render.inputs import word
from eksnglint.render.merging import at, merged
from eksnglint.render.placeholders import filled
from eksnglint.render.tree import Tree
from eksnglint.values.convert import from_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq, Value, mapping, string

_PARAMETER = r"\{\{-?\s*(?:index +)?\.?([\w.\[\]-]+)(?: +(\d+))?\s*-?\}\}"


def applications(application_set: Cursor, tree: Tree) -> Iterator[Cursor]:
    """A generator that asks a cluster or a service gives one, whose parameters stay unknown."""
    spec = application_set.get("spec")
    for generator in spec.get("generators").children() if spec.get("template").value else ():
        template = spec.get("template").value or mapping({})
        for own in (settings.get("template").value for settings in generator.children()):
            template = merged(template, own) if own else template
        for parameters in islice(_parameters(generator, tree), limits.INSTANCES):
            yield Cursor(filled(template, partial(_lookup, parameters)), "Application", None)


def _lookup(parameters: Value, placeholder: Text) -> Value | None:
    if not (match := re.fullmatch(_PARAMETER, placeholder.chars)):
        return None
    steps = [*re.findall(r"[\w-]+", match[1]), *filter(None, [match[2]])]
    if steps[0] == "path" and isinstance((at(parameters, ["path"]) or parameters).data, Map):
        # Without goTemplate, these are `path` and `path[0]`.
        is_short = steps[1:2] and steps[1].isdecimal()
        steps = ["path", "segments", *steps[1:]] if is_short else steps if steps[1:] else steps * 2
    return at(parameters, [match[1]] if "." in match[1] else steps) or at(parameters, steps)


def _parameters(generator: Cursor, tree: Tree) -> Iterator[Value]:
    elements, git = generator.get("list", "elements").children(), generator.get("git")
    factors = generator.get("matrix", "generators").children()
    if elements:
        yield from filter(None, (element.value for element in elements))
    elif len(factors) == 2:
        for first in _parameters(factors[0], tree):
            second = filled(factors[1].value or first, partial(_lookup, first))
            others = _parameters(Cursor(second, "generator", None), tree)
            yield from (merged(other, first) for other in others)
    elif not git.absent and tree.is_this_repository(git.get("repoURL").text().chars):
        for parameters in (*_directories(git, tree), *_files(git, tree)):
            prefix = word(git.get("pathParamPrefix"))
            parameters = merged(parameters, mapping({prefix: parameters})) if prefix else parameters
            given = filled(git.get("values").value or mapping({}), partial(_lookup, parameters))
            yield merged(parameters, mapping({"values": given}))
    else:
        own = next((settings.get("values").value for settings in generator.children()), None)
        yield mapping({"values": own} if own else {})


def _top_of(pattern: str, tree: Tree) -> str:
    fixed = re.split(r"[*?\[]", pattern)[0]
    return os.path.normpath(os.path.join(tree.files.boundary, os.path.dirname(fixed)))


def _relative(path: str, tree: Tree) -> str:
    return os.path.relpath(path, tree.files.boundary).replace(os.sep, "/")


def _directories(git: Cursor, tree: Tree) -> Iterator[Value]:
    """As in Go's `path.Match`, a star stops at a slash."""
    found: dict[bool, set[str]] = {True: set(), False: set()}
    for entry in git.get("directories").children():
        pattern = word(entry.get("path")).strip("/")
        top = _top_of(pattern, tree)
        folders = tree.files.store.folders_under(top) if tree.files.contains(top) else ()
        found[bool(entry.get("exclude").boolean().value)].update(
            path
            for path in (_relative(folder, tree) for folder in folders)
            if path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)
            if not re.search(r"(?:^|/)\.", path)
        )
    return (_of_path(path, git) for path in sorted(found[False] - found[True]))


def _files(git: Cursor, tree: Tree) -> Iterator[Value]:
    found: dict[bool, set[str]] = {True: set(), False: set()}
    for entry in git.get("files").children():
        pattern = word(entry.get("path")).strip("/").replace("**/", "*")
        paths = files_under(_top_of(pattern, tree), tree.files)
        matching = (path for path in paths if fnmatchcase(_relative(path, tree), pattern))
        found[bool(entry.get("exclude").boolean().value)].update(matching)
    for path in sorted(found[False] - found[True]):
        folder, name = os.path.split(_relative(path, tree))
        own = merged(_of_path(folder, git), mapping({"path": mapping({"filename": string(name)})}))
        for document in inputs.documents_of(path, tree.files)[:1] or [mapping({})]:
            entries = document.data.items if isinstance(document.data, Seq) else [document]
            yield from (merged(entry, own) for entry in entries)


def _of_path(path: str, git: Cursor) -> Value:
    name = path.rpartition("/")[2]
    normalized = re.sub(r"[^a-z0-9.-]", "-", name.lower()).strip("-.")
    parts = {"path": path, "basename": name, "basenameNormalized": normalized}
    return from_plain({"path": parts | {"segments": path.split("/")}}, git.place.span)
