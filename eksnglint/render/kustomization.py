"""What a kustomization names, and where those files are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from eksnglint.model.text import Text
from eksnglint.render import inputs
from eksnglint.render.programs import Unrendered
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Map, Value
from eksnglint.workspace import names
from eksnglint.workspace.files import Files

Role = Literal["resource", "component", "patch", "other", "setting"]

# In the order in which Kustomize applies them.
PATCH_KEYS = ("patchesStrategicMerge", "patches", "patchesJson6902")
_ROLES: dict[str, Role] = {
    "resources": "resource",
    "bases": "resource",
    "components": "component",
    **dict.fromkeys(PATCH_KEYS, "patch"),
    "replacements": "other",
    "transformers": "other",
}
_PLAIN_SUFFIXES = (".yaml", ".yml")


class Reference(NamedTuple):
    role: Role
    entry: Cursor
    path: str | None  # None if it is inline, remote or missing.


class Patch(NamedTuple):
    body: Value  # A list of operations, or an object to merge.
    entry: Cursor

    @property
    def kind(self) -> str:
        """Of what it is for. Empty if that may be of any."""
        target = get(self.entry, "target")
        return inputs.identity(self.body)[0] if target.unset else inputs.word(get(target, "kind"))


def file_in(folder: str, files: Files) -> str | None:
    paths = (os.path.join(folder, name) for name in names.KUSTOMIZATIONS)
    return next(filter(files.store.is_file, paths), None)


def read(path: str, files: Files) -> Cursor:
    found = inputs.documents_of(path, files)
    return Cursor(found[0] if found else NULL, "", None)


def get(node: Cursor, key: str) -> Cursor:
    """Kustomize decodes as Go does, which takes a key in any case."""
    return node.get(next((name for name in node.names() if name.casefold() == key.casefold()), key))


def written_path(entry: Cursor) -> str:
    """Empty for an entry that is written inline."""
    written = (get(entry, "path") if isinstance(entry.data, Map) else entry).text().chars
    return "" if "\n" in written or written.lstrip().startswith(("{", "[")) else written


def references(listing: Cursor, folder: str, files: Files) -> Iterator[Reference]:
    for key, role in _ROLES.items():
        for entry in get(listing, key).children():
            yield Reference(role, entry, inputs.local_path(written_path(entry), folder, files))
    for entry in get(listing, "transformers").children():
        yield from _of_transformer(entry, folder, files)
    settings = [*get(listing, "configurations").children(), *get(listing, "crds").children()]
    settings.append(get(get(listing, "openapi"), "path"))
    for entry in get(listing, "helmCharts").children():
        yield Reference("resource", entry, chart_of(entry, listing, folder, files))
        settings += [get(entry, "valuesFile"), *get(entry, "additionalValuesFiles").children()]
    for entry in get(listing, "configMapGenerator").children():
        settings += [get(entry, "env"), *get(entry, "envs").children()]
        settings += get(entry, "files").children()
    for entry in settings:
        written = entry.text().chars.rpartition("=")[2]
        yield Reference("setting", entry, inputs.local_path(written, folder, files))


def _of_transformer(entry: Cursor, folder: str, files: Files) -> Iterator[Reference]:
    with suppress(Unrendered):
        path = inputs.local_path(written_path(entry), folder, files)
        for settings in (Cursor(body, "", None) for body in body_of(entry, path, files)):
            for own in (settings, *get(settings, "replacements").children()):
                yield Reference("other", own, inputs.local_path(written_path(own), folder, files))


def chart_of(entry: Cursor, listing: Cursor, folder: str, files: Files) -> str | None:
    """The folder of an entry of `helmCharts`, unless its chart is remote."""
    home = inputs.word(get(get(listing, "helmGlobals"), "chartHome")) or "charts"
    path = inputs.local_path(os.path.join(home, inputs.word(get(entry, "name"))), folder, files)
    return path if path and files.store.is_file(os.path.join(path, names.CHART)) else None


def body_of(entry: Cursor, path: str | None, files: Files) -> list[Value]:
    """The documents of a patch or transformer, from its file or inline."""
    if path:
        return inputs.documents_of(path, files)
    inline = get(entry, "patch") if isinstance(entry.data, Map) else entry
    if isinstance(inline.data, Text):
        return inputs.documents(inline.data, inline.place.span)
    return [inline.value] if inline.value else []


def yaml_under(folder: str, files: Files) -> Iterator[str]:
    return (path for path in files.paths_under(folder) if path.endswith(_PLAIN_SUFFIXES))


def manifests_under(folder: str, files: Files) -> Iterator[str]:
    """What Flux lists for a folder with no kustomization: each YAML file or kustomization in it."""
    for entry in sorted(files.store.readable_entries(folder)):
        path = os.path.join(folder, entry.name)
        if entry.is_folder and not entry.is_link and entry.name != ".git":
            yield from [path] if file_in(path, files) else manifests_under(path, files)
        elif entry.name.endswith(_PLAIN_SUFFIXES) and files.contains(path):
            yield files.store.real_path(path)
