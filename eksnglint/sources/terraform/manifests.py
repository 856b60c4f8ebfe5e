"""The objects that `kubectl_manifest` and `kubernetes_manifest` apply."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.made import block, supplied
from eksnglint.resources.resource import Resource, Unseen
from eksnglint.sources.kubernetes import documents
from eksnglint.sources.kubernetes.texts import TextReader
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.terraform.functions.files import files_matching
from eksnglint.terraform.module import Module
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, Map, Value
from eksnglint.values.yaml_reader import read_documents
from eksnglint.workspace import markers

_SPLITTER = r"\bdata\.(kubectl_(?:file|path)_documents)\.([\w-]+)"


def read(
    resource: Cursor, argument: str, module: Module, inventory: Inventory
) -> Iterator[Manifest]:
    body = resource.get(argument)
    if body.value is None:
        return
    reader = TextReader(inventory, body.place.span, resource.place)
    value = (body.value.encodes or body.value)._replace(sites=body.value.sites)
    if (installed := _installed_by(value, resource, module, inventory)) is not None:
        yield from installed
        return
    if isinstance(value.data, Map):
        yield from reader.read_value(value)
        return
    if not body.unknown or body.text().chars.replace(HOLE, "").strip():
        yield from reader.read(body.text())
        return
    splitter = _splitter(resource, module)
    content, pattern = splitter.get("content"), splitter.get("pattern")
    if content.place.sites and content.text().chars.replace(HOLE, "").strip():
        # One resource applies all of the documents, so each is addressed by its own name.
        yield from (
            manifest._replace(address=manifest.own_address)
            for manifest in reader.read(content.text())
        )
    # Files that match a pattern are checked separately, as YAML files.
    elif not pattern.string().value and re.search(
        markers.NAMED_FOR_NODES, resource.place.span.text
    ):
        message = (
            f"{resource.name}: {argument} is unknown, as {body.reason}. If it comes from a YAML "
            "file in this repository, that file is checked; otherwise pipe the object to "
            "`eksnglint check -`"
        )
        reader.pass_over(body.place.at_key().span, message, resource.value)


def filled_in_documents(module: Module) -> Iterator[Resource]:
    """Yields the `vars` of kubectl_path_documents, as its files are checked without them."""
    store, type = module.evaluation.files.store, "kubectl_path_documents"
    for name in module.configuration.names("data", type):
        for source in module.instances("data", type, name):
            pattern = source.node.get("pattern").text().chars.replace(HOLE, "*")
            texts = [store.peek(file) or "" for file in files_matching(pattern, module.evaluation)]
            with_nodes = "".join(text for text in texts if re.search(r"Node(Class|Pool)", text))
            given = source.node.get("vars")
            used = {name: supplied(given.get(name)) for name in given.names() if name in with_nodes}
            if with_nodes:
                arguments = block(source.node.place, {"vars": block(given.place, used)})
                yield Unseen(Cursor(arguments, source.address, None), is_call=False)


def _installed_by(
    body: Value, resource: Cursor, module: Module, inventory: Inventory
) -> list[Manifest] | None:
    node = Cursor(body, "", None)
    text = node.get("apiVersion").text() if isinstance(body.data, Map) else node.text()
    if not markers.names_an_installer(text.chars):
        return None
    # Argo CD takes a chart from this repository only by its `path`.
    if not (isinstance(body.data, Map) or "path" in text.chars or "fluxcd" in text.chars):
        return None
    from eksnglint.sources.helm.release import through_installers

    try:
        objects = (
            [body] if isinstance(body.data, Map) else read_documents(text, resource.place.span)
        )
        return through_installers(objects, resource, module.evaluation.files, inventory)
    except InvalidValue:
        return None


def written_to_a_file(resource: Cursor, inventory: Inventory) -> Iterator[Manifest]:
    """The classes and pools of a template that `local_file` renders for kubectl."""
    text = resource.get("content").text()
    wanted = [
        document
        for document in documents.ours_in(text.chars)
        if document.form is documents.DocumentKind.NODES
    ]
    reader = TextReader(inventory, resource.place.span, resource.place, is_rendered=False)
    return (
        manifest._replace(address=manifest.own_address) for manifest in reader.read(text, wanted)
    )


def _splitter(resource: Cursor, module: Module) -> Cursor:
    """The data source that splits YAML into the documents that a resource repeats over."""
    named = re.search(_SPLITTER, resource.place.span.text)
    sources = Cursor(module.scope.resolve("data") if named else None, "data", None)
    return sources.get(*named.groups()) if named else sources
