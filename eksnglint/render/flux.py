"""What a Flux `Kustomization` or `HelmRelease` installs from this repository."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from eksnglint.model.text import Text
from eksnglint.render import inputs
from eksnglint.render.chart import is_chart, values_in
from eksnglint.render.inputs import word
from eksnglint.render.installation import Installation
from eksnglint.render.merging import merged
from eksnglint.render.placeholders import filled
from eksnglint.render.releases import Override, release_of
from eksnglint.render.tree import Tree
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Value, is_empty, mapping, sequence, unknown

_OVERLAY_KEYS = ("namePrefix", "nameSuffix", "patches", "patchesStrategicMerge", "components")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"


def of_kustomization(node: Cursor, tree: Tree) -> Iterator[Installation]:
    spec = node.get("spec")
    if folder := _folder(spec.get("path"), spec.get("sourceRef"), tree):
        fields = {key: value for key in _OVERLAY_KEYS if (value := spec.get(key).value)}
        variables, read = _variables(spec.get("postBuild"), tree)
        yield Installation(
            _name(node, tree),
            folder,
            spec.get("path").place.span,
            overlay=mapping(fields) if fields else None,
            variables=variables,
            cluster=tree.place,
            files=read,
        )


def of_helm_release(node: Cursor, tree: Tree) -> Iterator[Installation]:
    spec, files = node.get("spec"), tree.files
    chart = spec.get("chart", "spec")
    folder = _folder(chart.get("chart"), chart.get("sourceRef"), tree)
    if not folder or not is_chart(folder, files):
        return
    named = [word(entry).lstrip("/") for entry in chart.get("valuesFiles").children()]
    read = tuple(filter(None, (inputs.local_path(path, files.boundary, files) for path in named)))
    layers, overrides = [values_in(path, files) for path in read], []
    for reference in spec.get("valuesFrom").children():
        given = _referred_to(reference, tree).get(word(reference.get("valuesKey")) or "values.yaml")
        if given.value and not reference.get("targetPath").unset:
            overrides.append(Override(reference.get("targetPath").text(), given.value))
        elif isinstance(given.data, Text):
            layers += inputs.documents(given.text(), given.place.span, placeholders="(?!)")
        elif given.value:
            layers.append(given.value)
    layers += filter(None, [spec.get("values").value])
    name = word(spec.get("releaseName")) or word(node.get("metadata", "name"))
    namespace = word(spec.get("targetNamespace")) or word(node.get("metadata", "namespace"))
    release = release_of(layers, overrides, name, namespace)._replace(uses_chart_values=not read)
    patches = [
        patch.value
        for renderer in spec.get("postRenderers").children()
        for patch in renderer.get("kustomize", "patches").children()
        if patch.value
    ]
    overlay = mapping({"patches": sequence(patches)}) if patches else None
    where = chart.get("chart").place.span
    yield Installation(_name(node, tree), folder, where, release, overlay, None, tree.place, read)


def _name(node: Cursor, tree: Tree) -> str:
    """Each cluster's folder tends to use the same names."""
    name = node.get("metadata", "name").text().shown()
    return name if tree.place == "." else f"{tree.place}/{name}"


def _folder(path: Cursor, source: Cursor, tree: Tree) -> str | None:
    if word(source.get("kind")) != "GitRepository":
        return None
    name, files = word(source.get("name")), tree.files
    folder = inputs.local_path(path.text().chars.lstrip("/") or ".", files.boundary, files)
    if name != "flux-system":  # Which is the repository that Flux was bootstrapped from.
        url = tree.repositories.get(name, "")
        is_sure = url and tree.remotes
        if not tree.is_this_repository(url) or (folder == files.boundary and not is_sure):
            return None
    return folder if folder and tree.is_wanted(folder) and files.store.is_folder(folder) else None


def _referred_to(reference: Cursor, tree: Tree) -> Cursor:
    """The data of a ConfigMap. That of a Secret is never read."""
    kind, name = word(reference.get("kind")), word(reference.get("name"))
    if kind == "ConfigMap" and (found := tree.named(kind, name)):
        return found.get("data")
    cause = "is never read" if kind == "Secret" else "was not found"
    hidden = unknown(f"the {kind} {name} {cause}").made_by("reference", reference.value)
    return Cursor(hidden._replace(sites=reference.place.sites), "data", None)


def _variables(post_build: Cursor, tree: Tree) -> tuple[Value | None, tuple[str, ...]]:
    if post_build.unset:
        return None, ()
    variables, read = mapping({}), []
    for reference in post_build.get("substituteFrom").children():
        data = _referred_to(reference, tree)
        if data.value:
            is_known = isinstance(data.data, Map)
            variables = merged(
                variables, data.value if is_known else mapping({}, [(None, data.value)])
            )
            read.append(data.place.span.source.path)
    own = post_build.get("substitute").value
    return merged(variables, own) if own and isinstance(own.data, Map) else variables, tuple(read)


def substituted(document: Value, variables: Value) -> Value:
    metadata = Cursor(document, "", None).get("metadata")
    if "disabled" in (word(metadata.get(key, _SWITCH)) for key in ("labels", "annotations")):
        return document
    return filled(document, partial(_lookup, variables), retypes=True)


def _lookup(variables: Value, placeholder: Text) -> Value | None:
    """A variable that is blank or not set stays unknown, unless it has a default."""
    match = re.fullmatch(r"\$\{(\w+)(?::?[-=](.*))?\}", placeholder.chars)
    if not match or not isinstance(variables.data, Map):
        return None
    if (found := variables.data.find(match[1])) and not is_empty(found):
        return found
    return Value(placeholder.slice(*match.span(2))) if match[2] else None
