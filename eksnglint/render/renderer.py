"""Renders a chart, overlay or folder once for each way in which it is installed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from eksnglint.model.span import Source, Span
from eksnglint.render import flux, helm, inputs, kustomization, kustomize
from eksnglint.render.chart import is_chart, values_in
from eksnglint.render.installation import Installation, Rendering
from eksnglint.render.installers import installations_of
from eksnglint.render.kustomization import get
from eksnglint.render.layout import Layout
from eksnglint.render.programs import Unrendered
from eksnglint.render.releases import release_of
from eksnglint.render.tree import Tree
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, unknown
from eksnglint.workspace.files import Files


@contextmanager
def noting_failure(rendering: Rendering) -> Iterator[None]:
    try:
        yield
    except Unrendered as failure:
        rendering.unchecked.append(failure.notice)
        rendering.files.add(os.path.abspath(failure.notice.path))


def render(installation: Installation, files: Files) -> Rendering:
    rendering = Rendering(files={installation.where.source.path, *installation.files})

    def inflate(entry: Cursor, listing: Cursor, folder: str) -> list[Value] | None:
        return _inflated(entry, listing, folder, files, rendering)

    with noting_failure(rendering):
        folder = installation.folder
        if installation.release or (
            not kustomization.file_in(folder, files) and is_chart(folder, files)
        ):
            documents = helm.render(folder, installation.release, files, rendering)
            if installation.overlay:
                documents = kustomize.build(installation, documents, files, rendering, inflate)
        else:
            documents = kustomize.build(installation, [folder], files, rendering, inflate)
        if variables := installation.variables:
            documents = [flux.substituted(document, variables) for document in documents]
        rendering.documents = documents
    return rendering


def _inflated(
    entry: Cursor, listing: Cursor, folder: str, files: Files, rendering: Rendering
) -> list[Value] | None:
    """An entry of `helmCharts`. Kustomize is never let start Helm, so that is done here."""
    if not (chart := kustomization.chart_of(entry, listing, folder, files)):
        return None
    named = [get(entry, "valuesFile"), *get(entry, "additionalValuesFiles").children()]
    paths = [inputs.local_path(inputs.word(item), folder, files) for item in named]
    own, *further = (values_in(path, files) if path else None for path in paths)
    rendering.files.update(filter(None, paths))
    layers = filter(None, [own, get(entry, "valuesInline").value, *further])
    name, namespace = (inputs.word(get(entry, key)) for key in ("releaseName", "namespace"))
    return helm.render(chart, release_of(layers, (), name, namespace), files, rendering)


class _Applied(NamedTuple):
    place: str  # The folder from which they reach a cluster.
    documents: Sequence[Value]  # Among them the installers.
    near: Sequence[Value]  # Those that the installers may refer to.


class Installations:
    """An installer may itself be patched or filled in, so it is taken from what renders it."""

    def __init__(self, layout: Layout, files: Files) -> None:
        self._layout, self._files = layout, files
        self.search = Rendering()  # What stood in the way of finding them.

    def of(self, folder: str, within: frozenset[str] = frozenset()) -> list[Installation]:
        """Those that installers declare. `within` are the folders that wait for the answer."""
        layout, found = self._layout, dict[str, Installation]()
        for place, documents, near in self._applied(folder, within | {folder}):
            tree = Tree(self._files, layout.repositories, folder.__eq__, near, place)
            with noting_failure(self.search):
                for installation in installations_of(documents, tree):
                    name, count = installation.name, 1
                    while name in found:
                        name = f"{installation.name}#{(count := count + 1)}"
                    found[name] = installation._replace(name=name)
        return list(found.values())

    def render(self, installation: Installation) -> Rendering:
        """Less the installers of charts that are rendered, whose values are read there."""
        layout, rendering = self._layout, render(installation, self._files)
        kept = []
        tree = Tree(self._files, layout.repositories, layout.is_node_chart)
        for document in rendering.documents:
            with suppress(Unrendered):
                kept += [] if any(installations_of([document], tree)) else [document]
        rendering.documents = kept
        return rendering

    def by_itself(self, folder: str) -> Installation:
        """For a chart or leaf overlay that nothing in view installs."""
        name = self._name_of(folder) if self._layout.is_overlay(folder) else ""
        path = kustomization.file_in(folder, self._files) or os.path.join(folder, "Chart.yaml")
        return Installation(name, folder, Span(Source(path, ""), 0, 0))

    def with_values(self, name: str, chart: str, paths: Sequence[str]) -> Installation:
        """For a chart that the configuration gives values to."""
        layers = [unknown("a values file cannot be read")]
        with noting_failure(self.search):
            layers = [values_in(path, self._files) for path in paths]
        return self.by_itself(chart)._replace(
            name=name, release=release_of(layers), files=tuple(paths)
        )

    def _name_of(self, folder: str) -> str:
        return os.path.relpath(folder, self._files.boundary).replace(os.sep, "/")

    def _applied(self, folder: str, within: frozenset[str]) -> Iterator[_Applied]:
        held: dict[str, list[str]] = {}
        for path in self._layout.installers.get(folder, ()):
            holders = [holder for holder in self._layout.holders(path) if holder not in within]
            for holder in holders:
                held.setdefault(holder, []).append(path)
            if not holders:
                yield self._as_written(path)
        for holder, paths in held.items():
            for installation in self.of(holder, within) or [self.by_itself(holder)]:
                rendering = render(installation, self._files)
                if rendering.documents:
                    place = installation.cluster or self._name_of(holder)
                    yield _Applied(place, rendering.documents, rendering.documents)
                elif any(self._is_changed(path, installation) for path in paths):
                    self.search.unchecked += rendering.unchecked
                    self.search.files |= rendering.files
                else:
                    yield from map(self._as_written, paths)

    def _is_changed(self, path: str, installation: Installation) -> bool:
        kinds = inputs.INSTALLER_KINDS
        return bool(installation.overlay) or any(self._layout.may_patch(path, k) for k in kinds)

    def _as_written(self, path: str) -> _Applied:
        files = self._files
        documents = inputs.objects_of_kinds(path, files, inputs.INSTALLER_KINDS)
        refers = "ConfigMap" in files.peek(path)
        beside = kustomization.yaml_under(os.path.dirname(path), files) if refers else ()
        paths = [other for other in beside if other not in self._layout.patches]
        near = [found for p in paths for found in inputs.objects_of_kinds(p, files, ("ConfigMap",))]
        return _Applied(self._name_of(os.path.dirname(path)), documents, near)
