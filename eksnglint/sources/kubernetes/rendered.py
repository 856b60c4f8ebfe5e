"""The objects that Helm or Kustomize has rendered."""

from __future__ import annotations

from eksnglint.model.setting import Place
from eksnglint.render import inputs
from eksnglint.render.installation import Rendering
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.kubernetes.texts import TextReader
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import markers


def manifests(
    rendering: Rendering, inventory: Inventory, resource: Place | None = None
) -> list[Manifest]:
    """Returns the rendered node objects. Workloads are read from their own files instead."""
    if rendering.unchecked:
        inventory.unchecked += rendering.unchecked
        inventory.unrendered |= rendering.files
        inventory.has_unread_nodes = True
    if rendering.unchecked or rendering.is_open:
        inventory.partly_judged |= rendering.files
    found: list[Manifest] = []
    for document in rendering.documents:
        reader = TextReader(inventory, document.sites[0].entry, resource)
        if inputs.identity(document)[0] != "ConfigMap":
            found += reader.read_value(document)
    for values in (values for values in rendering.unused_values if values.sites):
        reader = TextReader(inventory, values.sites[0].entry, resource, is_rendered=False)
        found += reader.read_values(Cursor(values, "values", resource))
    return [
        manifest._replace(address=_address(manifest), may_be_patched=lambda: rendering.is_open)
        for manifest in found
        if manifest.kind in markers.NODE_KINDS
    ]


def _address(manifest: Manifest) -> str:
    """Returns the address, ignoring any namespace that Helm or Kustomize added."""
    metadata = manifest.node.get("metadata")
    if all(site.syntax != "computed" for site in metadata.get("namespace").place.sites):
        return manifest.own_address
    return f"{manifest.kind}/{metadata.get('name').text().shown()}"
