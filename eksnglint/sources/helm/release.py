"""The classes and pools that Terraform has Helm install, itself or through Argo CD or Flux."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from eksnglint.model.text import HOLE, Text
from eksnglint.render import chart
from eksnglint.render.installation import Installation, Release
from eksnglint.render.installers import installations_of
from eksnglint.render.releases import Override, release_of
from eksnglint.render.renderer import render
from eksnglint.render.tree import Tree
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Unseen
from eksnglint.sources.kubernetes import documents, rendered
from eksnglint.sources.kubernetes.documents import DocumentKind
from eksnglint.sources.kubernetes.texts import GO_DIRECTIVE, RENDER_WITH_HELM, TextReader
from eksnglint.sources.shared.helm_values import documents_of
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Value, unknown
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files

_DIRECTIVE = r"\{\{[^{}\n]*\}\}"


def manifests(release: Cursor, root: str, files: Files, inventory: Inventory) -> list[Manifest]:
    """Returns the objects that a Helm release installs. Terraform runs in the folder `root`."""
    folder = _local_chart(release, root, files)
    if not (folder and chart.holds_node_templates(folder, files)):
        # One release may install many objects, so each is addressed by its own name, as in a file.
        return [
            found._replace(address=found.own_address) for found in in_values(release, inventory)
        ]
    where = release.get("chart").place.span
    return _installed(
        Installation("", folder, where, _given_by(release)), release, files, inventory
    )


def through_installers(
    objects: list[Value], resource: Cursor, files: Files, inventory: Inventory
) -> list[Manifest] | None:
    """Returns what an Argo CD or Flux object installs, or None unless its chart is local."""
    tree = Tree(files, {}, lambda folder: chart.holds_node_templates(folder, files))
    found = [
        installation for installation in installations_of(objects, tree) if installation.release
    ]
    # An ApplicationSet's installations are for several clusters, which a root's environments cannot
    # tell apart.
    return _installed(found[0], resource, files, inventory) if len(found) == 1 else None


def _installed(
    installation: Installation, resource: Cursor, files: Files, inventory: Inventory
) -> list[Manifest]:
    files.charts.add(installation.folder)
    rendering = render(installation, files)
    if rendering.unchecked:
        # Record the resource so that `diff` compares its arguments, not every line of its file.
        inventory.resources.add(Unseen(resource))
        rendering.files.discard(installation.where.source.path)
    return rendered.manifests(rendering, inventory, resource.place)


def _given_by(release: Cursor) -> Release:
    layers = [document.value for document in documents_of(release) if document.value]
    name, namespace = (release.get(key).string().value or "" for key in ("name", "namespace"))
    return release_of(layers, _overrides(release), name, namespace)


def _overrides(release: Cursor) -> Iterator[Override]:
    """Yields the release's `set` overrides, in the order that the provider applies them."""
    for key in ("set", "set_list", "set_sensitive", "set_wo"):
        settings = release.get(key)
        if settings.wholly_unknown and settings.value:
            yield Override(Text(HOLE), settings.value)
        for index, setting in settings.possible_children():
            value = setting.get("value").value or NULL
            if index is None or key in ("set_sensitive", "set_wo"):
                reason = settings.reason if index is None else "it is sensitive"
                value = unknown(reason).made_by("set", value)._replace(sites=value.sites)
            is_typed = setting.get("type").string().value not in ("string", "literal")
            yield Override(setting.get("name").text(), value, is_typed)


def _local_chart(release: Cursor, root: str, files: Files) -> str | None:
    written = release.get("chart").string().value
    repository = release.get("repository")
    # The provider treats a repository that is not a URL as the folder that holds the chart.
    within = "" if repository.unset else repository.string().value
    if not written or within is None or "://" in within or "\0" in within + written:
        return None
    folder = files.store.real_path(os.path.join(root, "" if "/" in written else within, written))
    return folder if chart.is_chart(folder, files) else None


def in_values(release: Cursor, inventory: Inventory) -> Iterator[Manifest]:
    for values in release.get("values").children():
        reader = TextReader(inventory, values.place.span, release.place, is_rendered=False)
        if values.value and values.value.encodes:
            yield from reader.read_values(values)
            continue
        if not markers.has_signs_of_nodes(values.text().chars):
            continue
        if re.search(GO_DIRECTIVE, values.text().chars):
            reader.pass_over(
                None,
                f"{release.name} has templates in its values: {RENDER_WITH_HELM}",
                values.value,
            )
            continue
        text = values.text().substitute(_DIRECTIVE, HOLE)
        wanted = [
            document
            for document in documents.ours_in(text.chars)
            if document.form is not DocumentKind.WORKLOAD
        ]
        yield from reader.read(text, wanted)
