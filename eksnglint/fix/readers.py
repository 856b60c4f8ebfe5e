"""Finds code that reads a key from a file, also in modules and roots that are never evaluated."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import Source, display_path
from eksnglint.terraform.graph import Graph
from eksnglint.workspace import names
from eksnglint.workspace.files import Files
from eksnglint.workspace.index import Index
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.lookalikes import is_beside_the_nodes
from eksnglint.workspace.resolver import ModuleSettings
from eksnglint.workspace.store import Store, is_within

_TEMPLATE = re.compile(r'templatefile\(\s*"(?:\$\{path\.\w+\}/)?([^"$\0]+)"')
_ANY_FILE_ABOVE = re.compile(r'\.\.(?:/?"|/\$\{|/\*)')


class OtherReaders:
    """Finds other code that may read a key. It evaluates nothing, so it errs towards a match."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tree = cache(self._list)
        self._texts = cache(lambda path, boundary: list(self._openers(path, boundary)))
        self._graph = cache(self._graph_of)
        self.of = cache(self._reader_of)

    def _graph_of(self, where: str) -> Graph:
        """Returns the graph of references of a module's folder, or of one Terragrunt file."""
        store = self._store
        paths = [where]
        if store.is_folder(where):
            paths = [os.path.join(where, name) for name in Files(where, store).names_in(where)]
        code = [path for path in paths if path.endswith((*names.CONFIGURATION_SUFFIXES, ".hcl"))]
        sources = [Source(path, store.peek(path) or "") for path in code]
        return Graph(lambda: sources, TreeCache(False))

    def _reader_of(self, path: str, key: str, boundary: str) -> str | None:
        if names.is_configuration(os.path.basename(path)):
            return next(map(display_path, self._passed_to(path, key, boundary)), None)
        found = (
            where
            for where, text in self._texts(path, boundary)
            if any(self._graph(where).reads_of(key)) or self._fills_in(where, text, key, boundary)
        )
        return next(map(display_path, chain(found, self._passing_on(path, boundary))), None)

    def _passed_to(self, path: str, key: str, boundary: str) -> Iterator[str]:
        """Yields the places that may get the key through a module call, a template or an output.

        The key's own module has been searched already.
        """
        listing, index = self._tree(boundary)
        home = os.path.dirname(path)
        for folder in index.closure(home):
            if self._fills_in(folder, index.folder(folder).text, key, boundary) or (
                folder != home and self._graph(folder).reads_key(key)
            ):
                yield path if folder == home else folder
        outputs = self._graph(home).names_of("output")
        for file in listing.files((*names.CONFIGURATION_SUFFIXES, ".hcl")) if outputs else ():
            graph = self._graph(file)
            is_dependent = graph.reads_key("outputs") and any(map(graph.reads_key, outputs))
            if is_dependent and graph.reads_key(key):
                yield file

    def _fills_in(self, folder: str, text: str, key: str, boundary: str) -> bool:
        """Whether one of a module's templates has the key as a variable."""
        paths = (os.path.normpath(os.path.join(folder, found)) for found in _TEMPLATE.findall(text))
        variable = re.compile(rf"[$%]\{{[^}}]*\b{re.escape(key)}\b")
        return any(
            variable.search(self._store.peek(path) or "")
            for path in paths
            if is_within(self._store.real_path(path), boundary)
        )

    def _passing_on(self, path: str, boundary: str) -> Iterator[str]:
        """Yields the modules that name the file and call remote modules, which are not linted."""
        _, index = self._tree(boundary)
        for folder, text in self._texts(path, boundary):
            if (
                os.path.basename(path) in text
                and self._store.is_folder(folder)
                and not any(map(index.declares_nodes, index.closure(folder)))
                and not all(map(is_beside_the_nodes, index.folder(folder).remote_sources))
            ):
                yield folder

    def _list(self, boundary: str) -> tuple[Listing, Index]:
        listing = Listing(self._store, boundary, boundary, lambda _: False, ())
        return listing, Index(Files(boundary, self._store), ModuleSettings({}, {}, ""), boundary)

    def _openers(self, path: str, boundary: str) -> Iterator[tuple[str, str]]:
        """Yields each module or Terragrunt file that may open or be passed `path`, with its
        text.
        """
        listing, index = self._tree(boundary)
        home, name = os.path.split(path)
        modules = {os.path.dirname(file) for file in listing.files(names.CONFIGURATION_SUFFIXES)}
        # Any root may be given a variable file that belongs to none.
        is_shared = name.endswith(names.VARIABLE_SUFFIXES) and not listing.nearest(home, modules)

        def may_open(folder: str, text: str) -> bool:
            # The file's name may be computed, or come from `fileset`.
            is_near = is_within(path, folder) or f"/{os.path.basename(home)}" in text
            is_near |= is_within(folder, home) and bool(_ANY_FILE_ABOVE.search(text))
            return name in text or (
                is_near and "file(" in text and os.path.splitext(name)[1] in text
            )

        for folder in sorted(modules):
            if is_shared or may_open(folder, index.folder(folder).text):
                yield from (
                    (reached, index.folder(reached).text) for reached in index.closure(folder)
                )
        for file in listing.files((".hcl",)):
            if file != path and may_open(
                os.path.dirname(file), text := self._store.peek(file) or ""
            ):
                yield file, text
