"""A chart in the repository, and the copy of it that Helm is given."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from eksnglint.model import limits
from eksnglint.model.span import Source
from eksnglint.render import inputs
from eksnglint.render.actions import Marks
from eksnglint.render.merging import merged, put
from eksnglint.render.placeholders import VARIABLE
from eksnglint.render.programs import Unrendered
from eksnglint.render.stand_ins import as_json
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Map, Value, mapping
from eksnglint.workspace.files import Files
from eksnglint.workspace.names import CHART
from eksnglint.workspace.store import is_within

# Each template moves to a file that Helm only parses, and this takes its place. Helm then prints
# the marked output without reading it as YAML, which it no longer is.
_WRAPPER = 'eksnglint: {{{{ include (print $.Template.BasePath "/{name}") . | b64enc | quote }}}}\n'
WRAPPED_OUTPUT = r'(?m)^eksnglint: "([\w+/=]*)"$'
_NOT_FOR_FILES = ("templates", "charts", ".git", CHART, "requirements.yaml", "values.schema.json")


def is_chart(folder: str, files: Files) -> bool:
    return files.contains(folder) and files.store.is_file(os.path.join(folder, CHART))


def files_under(top: str, files: Files) -> Iterator[str]:
    for path in files.paths_under(top):
        if files.contains(path) and files.store.is_file(path):
            yield path


def holds_node_templates(folder: str, files: Files) -> bool:
    try:
        return is_chart(folder, files) and bool(Chart(folder, files).node_templates())
    except Unrendered:
        paths = files_under(os.path.join(folder, "templates"), files)
        return any(inputs.may_declare_nodes(files.peek(path)) for path in paths)


def holding(path: str, files: Files) -> str | None:
    """The folder of the nearest chart around a file."""
    while (folder := os.path.dirname(path)) != path and is_within(folder, files.boundary):
        if is_chart(path := folder, files):
            return folder
    return None


def values_in(path: str, files: Files) -> Value:
    """`{{ }}` is no placeholder here, as a chart may pass a value to `tpl`."""
    layers = inputs.documents_of(path, files, VARIABLE) if files.store.exists(path) else []
    values = mapping({})
    for layer in layers:
        values = merged(values, layer)
    return values


class Chart:
    def __init__(self, folder: str, files: Files, parent: Chart | None = None) -> None:
        self._lineage: tuple[str, ...] = (*(parent._lineage if parent else ()), folder)
        # Shared by the whole family, as charts that depend on one another multiply.
        self._numbers: Iterator[int] = parent._numbers if parent else count()
        if next(self._numbers) > limits.SUBCHARTS or len(self._lineage) > limits.MODULE_DEPTH:
            raise Unrendered(os.path.join(folder, CHART), "its subcharts are over the limit")
        self.folder, self._files = folder, files
        self.description = inputs.read(os.path.join(folder, CHART), files)
        self._fields = self._read(CHART)
        self.name = inputs.word(self._fields.get("name"))
        self.template_paths = [
            path
            for path in files_under(os.path.join(folder, "templates"), files)
            if not path.endswith("NOTES.txt") and not os.path.basename(path).startswith(".")
        ]
        self.archives: list[str] = []
        self.subcharts: list[Chart] = []
        self._dependencies = [
            *self._fields.get("dependencies").children(),
            *self._read("requirements.yaml").get("dependencies").children(),
        ]
        for path in self._vendored():
            if is_chart(path, files) and path not in self._lineage:
                subchart = Chart(path, files, self)
                self.subcharts += [] if self._has(subchart.name) else [subchart]
            elif path.endswith(".tgz") and files.store.is_file(path):
                self.archives.append(path)

    def _read(self, name: str) -> Cursor:
        path = os.path.join(self.folder, name)
        found = inputs.documents_of(path, self._files) if self._files.store.exists(path) else []
        return Cursor(found[0] if found else NULL, "", None)

    def _vendored(self) -> Iterator[str]:
        """Dependencies in the repository come first, as a copy in `charts/` may be stale."""
        written = [
            repository.removeprefix("file://")
            for dependency in self._dependencies
            if (repository := inputs.word(dependency.get("repository"))).startswith("file://")
        ]
        entries = self._files.store.readable_entries(os.path.join(self.folder, "charts"))
        written += [os.path.join("charts", entry.name) for entry in sorted(entries)]
        return filter(None, (inputs.local_path(path, self.folder, self._files) for path in written))

    def _has(self, name: str) -> bool:
        return any(subchart.name == name for subchart in self.subcharts)

    def _is_vendored(self, dependency: Cursor) -> bool:
        name = inputs.word(dependency.get("name"))
        packed = (os.path.basename(path).removeprefix(f"{name}-") for path in self.archives)
        return self._has(name) or any(rest.lstrip("v")[:1].isdigit() for rest in packed)

    def family(self) -> Iterator[Chart]:
        yield self
        for subchart in self.subcharts:
            yield from subchart.family()

    def templates(self) -> Iterator[Source]:
        """Those of its subcharts too."""
        for chart in self.family():
            yield from (inputs.read(path, self._files) for path in chart.template_paths)

    def node_templates(self) -> list[str]:
        return [
            path
            for chart in self.family()
            for path in chart.template_paths
            if inputs.may_declare_nodes(self._files.peek(path))
        ]

    def files(self) -> Iterator[str]:
        """All that rendering it reads."""
        for chart in self.family():
            named = (os.path.join(chart.folder, name) for name in (CHART, "values.yaml"))
            yield from (*named, *chart.template_paths, *chart.archives, *chart._further_files())

    def keys_of_absent_dependencies(self) -> list[str]:
        absent = (entry for entry in self._dependencies if not self._is_vendored(entry))
        return [_key_of(entry) for entry in absent]

    def own_values(self) -> Value:
        return values_in(os.path.join(self.folder, "values.yaml"), self._files)

    def subchart_values(self) -> Value:
        """Each subchart's defaults, under the key by which this chart may override them."""
        values = mapping({})
        for subchart in self.subcharts:
            named = [d for d in self._dependencies if inputs.word(d.get("name")) == subchart.name]
            own = merged(subchart.subchart_values(), subchart.own_values())
            for key in map(_key_of, named) if named else [subchart.name]:
                values = put(values, [key], own) if isinstance(own.data, Map) else values
        return values

    def staged(
        self, marks: Marks, is_run: Callable[[str], bool], top: str = "chart"
    ) -> dict[str, bytes]:
        """Its values are passed apart. `is_run` picks templates by their text."""
        staged = {f"{top}/{CHART}": as_json(self._staged_description())}
        for number, path in enumerate(self.template_paths):
            source = inputs.read(path, self._files)
            name = f"{top}/{os.path.relpath(path, self.folder)}"
            if os.path.basename(path).startswith("_"):
                staged[name] = source.text.encode()
                continue
            moved = f"_eksnglint-{number}.tpl"
            if is_run(source.text):
                staged[f"{top}/templates/{moved}"] = marks.marked(source).encode()
                staged[name] = _WRAPPER.format(name=moved).encode()
            elif "define" in source.text:
                staged[f"{top}/templates/{moved}"] = source.text.encode()
        for path in self._further_files():
            name = os.path.relpath(path, self.folder)
            staged.setdefault(f"{top}/{name}", inputs.read_bytes(path, self._files))
            if sum(map(len, staged.values())) > limits.RENDER_BYTES:
                raise Unrendered(self.description.path, f"is over {limits.RENDER_BYTES} bytes")
        for number, path in enumerate(self.archives):
            if not any(os.path.basename(path).startswith(f"{s.name}-") for s in self.subcharts):
                staged[f"{top}/charts/{number}.tgz"] = inputs.read_bytes(path, self._files)
        for number, subchart in enumerate(self.subcharts):
            staged |= subchart.staged(marks, is_run, f"{top}/charts/{number}")
        return staged

    def _further_files(self) -> Iterator[str]:
        """Only `.Files` can reach them."""
        if not any(".Files" in source.text for source in self.templates()):
            return
        for entry in sorted(self._files.store.readable_entries(self.folder)):
            path = os.path.join(self.folder, entry.name)
            if entry.name not in (*_NOT_FOR_FILES, "values.yaml") and self._files.contains(path):
                yield from files_under(path, self._files) if entry.is_folder else [path]

    def _staged_description(self) -> dict[str, Any]:
        """Without `kubeVersion`, as no cluster is known, and the dependencies that are absent."""
        kept = ("name", "version", "appVersion", "description")
        fields: dict[str, Any] = {"apiVersion": "v2", "name": "chart", "version": "0.0.0"}
        fields |= {key: text for key in kept if (text := _as_written(self._fields.get(key)))}
        if annotations := self._fields.get("annotations").value:
            fields["annotations"] = to_plain(annotations)
        fields["dependencies"] = [
            to_plain(entry.value) | {"version": ">=0.0.0-0", "repository": ""}
            for entry in self._dependencies
            if entry.value and isinstance(entry.data, Map) and self._is_vendored(entry)
        ]
        return fields

    def template_at(self, staged_name: str) -> str | None:
        """The file behind a name in one of Helm's complaints, such as `a/charts/b/templates/c`."""
        owner, _, name = staged_name.rpartition("/templates/")
        for chart in self.family():
            for number, path in enumerate(chart.template_paths):
                names = f"_eksnglint-{number}.tpl", os.path.basename(path)
                if os.path.basename(owner) == chart.name and os.path.basename(name) in names:
                    return path
        return None


def _key_of(dependency: Cursor) -> str:
    return inputs.word(dependency.get("alias")) or inputs.word(dependency.get("name"))


def _as_written(node: Cursor) -> str:
    """A version such as 1.10 is no number."""
    is_number = isinstance(node.data, int | float) and node.place.sites
    return node.place.sites[0].value.text if is_number else inputs.word(node)
