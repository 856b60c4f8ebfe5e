"""The classes and pools that a `helm_release` installs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from eksnglint.model.inventory import Inventory
from eksnglint.model.span import InputError
from eksnglint.model.text import HOLE
from eksnglint.sources.helm import chart
from eksnglint.sources.kubernetes import documents
from eksnglint.sources.kubernetes.documents import Form
from eksnglint.sources.kubernetes.texts import GO_DIRECTIVE, RENDER_WITH_HELM, TextReader
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files

_DIRECTIVE = r"\{\{[^{}\n]*\}\}"


def manifests(release: Cursor, root: str, files: Files, inventory: Inventory) -> Iterator[Manifest]:
    """`root` is the folder that Terraform runs in."""
    folder = _local_chart(release, root, files)
    templates = list(chart.templates_with_nodes(folder, files)) if folder else []
    found = list(in_values(release, inventory, is_chart_seen=bool(templates)))
    if folder and templates:
        for path in templates:
            try:
                found += chart.read_template(files.read(path), folder, files, inventory, release)
            except InputError as error:
                inventory.unchecked.append(error.notice)
    # One release may install many, so each goes by its own name, as it does in a file.
    return (one._replace(address=one.own_address) for one in found)


def _local_chart(release: Cursor, root: str, files: Files) -> str | None:
    written = release.get("chart").string().value
    repository = release.get("repository")
    # The provider takes a repository that is no URL as the folder that holds the chart.
    within = "" if repository.unset else repository.string().value
    if not written or within is None or "://" in within or "\0" in within + written:
        return None
    folder = files.store.real_path(os.path.join(root, "" if "/" in written else within, written))
    return folder if chart.is_chart(folder, files) else None


def in_values(release: Cursor, inventory: Inventory, is_chart_seen: bool) -> Iterator[Manifest]:
    for values in release.get("values").children():
        reader = TextReader(inventory, values.place.span, release.place, is_rendered=False)
        if values.value and values.value.encodes:
            yield from reader.embedded(values) if is_chart_seen else reader.read_values(values)
            continue
        if not markers.has_signs_of_nodes(values.text().chars):
            continue
        if re.search(GO_DIRECTIVE, values.text().chars):
            reader.pass_over(
                None, f"{release.name} has templates in its values: {RENDER_WITH_HELM}"
            )
            continue
        text = values.text().substitute(_DIRECTIVE, HOLE)
        skipped = (Form.WORKLOAD, Form.SETTINGS) if is_chart_seen else (Form.WORKLOAD,)
        wanted = [one for one in documents.ours_in(text.chars) if one.form not in skipped]
        yield from reader.read(text, wanted)
