"""What an Argo CD `Application` installs from this repository."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from eksnglint.model.text import HOLE, Text
from eksnglint.render import inputs, kustomization
from eksnglint.render.chart import files_under, is_chart, values_in
from eksnglint.render.inputs import word
from eksnglint.render.installation import Installation
from eksnglint.render.releases import Override, release_of
from eksnglint.render.tree import Tree
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Value, mapping, unknown

_ITS_OWN_CLUSTER = ("in-cluster", "https://kubernetes.default.svc")
_OVERLAY_KEYS = ("namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "patches",
    "components")  # fmt: skip


def installations(application: Cursor, tree: Tree) -> Iterator[Installation]:
    spec, files = application.get("spec"), tree.files
    sources = spec.get("sources").children() or [spec.get("source")]
    name = application.get("metadata", "name").text().shown().replace("${unknown}", "*")
    cluster = word(spec.get("destination", "name")) or word(spec.get("destination", "server"))
    # Each cluster may run an Argo CD of its own.
    cluster = tree.place if cluster in _ITS_OWN_CLUSTER else cluster
    template = Installation(name, "", application.place.span, cluster=cluster)
    for source in sources:
        path = source.get("path").text().chars
        folder = inputs.local_path(path.lstrip("/"), files.boundary, files)
        is_wanted = folder and tree.is_wanted(folder) and files.store.is_folder(folder)
        if not (folder and is_wanted and _is_here(source, tree)):
            continue
        installation = template._replace(folder=folder, where=source.get("path").place.span)
        if is_chart(folder, files):
            yield _of_chart(installation, source.get("helm"), application, sources, tree)
        elif kustomization.file_in(folder, files):
            given = {key: source.get("kustomize", key).value for key in _OVERLAY_KEYS}
            fields = {key: value for key, value in given.items() if value}
            yield installation._replace(overlay=mapping(fields) if fields else None)
        else:
            yield installation


def _is_here(source: Cursor, tree: Tree) -> bool:
    return source.get("chart").unset and tree.is_this_repository(source.get("repoURL").text().chars)


def _of_chart(
    installation: Installation, helm: Cursor, application: Cursor, sources: list[Cursor], tree: Tree
) -> Installation:
    layers: list[Value] = []
    read: list[str] = []
    for entry in helm.get("valueFiles").children():
        paths = _value_files(entry.text().chars, installation.folder, sources, tree)
        if paths is None or not (paths or helm.get("ignoreMissingValueFiles").boolean().value):
            reason = f"the values file at {entry.place.span.path}:{entry.place.span.line}"
            layers.append(unknown(f"{reason} was not found").made_by("file", entry.value))
        read += paths or ()
        layers += [values_in(path, tree.files) for path in paths or ()]
    if not (inline := helm.get("valuesObject")).unset:
        layers.append(inline.value or NULL)
    elif isinstance((inline := helm.get("values")).data, Text):
        layers += inputs.documents(inline.text(), inline.place.span, placeholders="(?!)")
    elif inline.value:
        layers.append(inline.value)
    overrides = [
        Override(
            parameter.get("name").text(),
            parameter.get("value").value or NULL,
            is_typed=not parameter.get("forceString").boolean().value,
        )
        for parameter in helm.get("parameters").children()
    ]
    overrides += [
        Override(
            parameter.get("name").text(), _file_parameter(parameter, installation, tree), False
        )
        for parameter in helm.get("fileParameters").children()
    ]
    name = word(helm.get("releaseName")) or word(application.get("metadata", "name"))
    namespace = word(application.get("spec", "destination", "namespace"))
    release = release_of(layers, overrides, name, namespace)
    return installation._replace(release=release, files=tuple(read))


def _value_files(written: str, chart: str, sources: list[Cursor], tree: Tree) -> list[str] | None:
    """The files here that an entry stands for. None if it may be one that is not in view."""
    files, folder = tree.files, chart
    if written.startswith("$"):
        reference, _, written = written[1:].partition("/")
        named = [source for source in sources if word(source.get("ref")) == reference]
        if not (named and _is_here(named[0], tree)):
            return None
        folder = files.boundary
    elif written.startswith("/"):
        folder, written = files.boundary, written.lstrip("/")
    if "://" in written:
        return None
    if HOLE not in written and "*" not in written:
        return list(filter(None, [inputs.local_path(written, folder, files)]))
    pattern = os.path.normpath(os.path.join(folder, written.replace(HOLE, "*")))
    top = os.path.dirname(pattern.partition("*")[0])
    found = [path for path in files_under(top, files) if fnmatchcase(path, pattern)]
    return None if found and HOLE in written else found


def _file_parameter(parameter: Cursor, installation: Installation, tree: Tree) -> Value:
    path = inputs.local_path(word(parameter.get("path")), installation.folder, tree.files)
    if not path:
        return unknown("its file was not found").made_by("file", parameter.value)
    return inputs.located(Text.of_file(inputs.read(path, tree.files)), parameter.place.span)
