"""Reads objects from YAML text in a file, a heredoc, or a string inside other YAML."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import yaml

from eksnglint.model.setting import Place, Site
from eksnglint.model.span import Notice, Span
from eksnglint.model.text import Text
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.made import block
from eksnglint.resources.resource import Unseen
from eksnglint.sources.kubernetes import documents, slips
from eksnglint.sources.kubernetes.documents import Document, DocumentKind
from eksnglint.sources.shared.manifest import Manifest, manifests_in
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import LimitExceeded, Value, sequence, string, unknown
from eksnglint.values.yaml_reader import YamlError, read_documents
from eksnglint.workspace import markers

GO_DIRECTIVE = r"(?m)^[ \t]*\{\{-?\s*(?:if|range|with|else|end)\b"
RENDER_WITH_HELM = "check the rendered chart with `helm template . | eksnglint check -`"
PIPE_IT = "pipe the object to `eksnglint check -`"
_NOT_READ = {
    DocumentKind.SETTINGS: (
        f"has Helm values from which a chart creates Karpenter objects: {RENDER_WITH_HELM}"
    ),
    DocumentKind.WRAPPED: (
        f"declares nodes in an object that is nested in another, which is not checked: {PIPE_IT}"
    ),
    DocumentKind.FOREIGN: (
        "declares nodes through Crossplane, ACK or Cluster API, which are not read"
    ),
    DocumentKind.VALUES: f"declares nodes in an object that is embedded in other text: {PIPE_IT}",
}

# Each environment of a root renders much the same text again.
_read_once = lru_cache(maxsize=128)(read_documents)


class TextReader(NamedTuple):
    inventory: Inventory
    fallback: Span  # The location to report for text that the user did not write.
    resource: Place | None = None  # The Terraform resource that applies the objects.
    # False for a template, which may be invalid YAML only because it is not rendered yet.
    is_rendered: bool = True
    adapt: Callable[[Value], Value] = lambda document: document

    def read(self, text: Text, wanted: list[Document] | None = None) -> Iterator[Manifest]:
        """Documents are read one by one, so that unrelated ones cost nothing and cannot fail."""
        for document in documents.ours_in(text.chars) if wanted is None else wanted:
            part = text.slice(document.start, document.end)
            found = []
            if document.form not in (
                DocumentKind.SETTINGS,
                DocumentKind.WRAPPED,
                DocumentKind.FOREIGN,
            ):
                if (parsed := self._parsed(part, document.form)) is None:
                    continue
                found = [
                    manifest
                    for value in parsed
                    for manifest in self._objects(value, part, document)
                ]
            if not found and document.form in _NOT_READ:
                self.pass_over(text.locate(*document.mark), _NOT_READ[document.form], part)
            yield from found

    def read_value(self, document: Value) -> Iterator[Manifest]:
        """Yields the objects in a manifest that Terraform gives as a map."""
        node = Cursor(document, "", None)
        kind, api_version = (node.get(key).text().chars for key in ("kind", "apiVersion"))
        if kind in markers.NODE_KINDS or markers.NODE_API.match(api_version):
            self.inventory.unchecked.extend(slips.in_object(document))
        elif kind and kind in documents.CARRY_VALUES:
            found = self.read_values(node.get("spec"))
            yield from (manifest._replace(address=manifest.own_address) for manifest in found)
        yield from manifests_in(document, self.resource)

    def read_values(self, values: Cursor) -> list[Manifest]:
        """Returns the objects in chart values that Terraform gives as a map."""
        found = list(self.embedded(values))
        if not found and (setting := next(_settings_in(values), None)):
            self.pass_over(
                setting.place.at_key().span, _NOT_READ[DocumentKind.SETTINGS], values.value
            )
        return found

    def pass_over(self, where: Span | None, message: str, unread: Text | Value | None) -> None:
        """Lists possible nodes as unchecked, and records their text so that `diff` sees edits."""
        span = where or self.fallback
        self.inventory.has_unread_nodes = True
        self.inventory.unchecked.append(Notice.at(span, message))
        place = Place(
            self.resource.name if self.resource else span.path,
            (Site(span, None, span, "computed"),),
            self.resource,
        )
        data = partial(self._as_data, unread) if isinstance(unread, Text) else unread
        # Such values may hold anything, so `diff` says where they changed and prints none of them.
        content = unknown("it is not read").made_by("unread", data)
        self.inventory.resources.add(Unseen(Cursor(block(place, {"content": content}), "", None)))

    def _as_data(self, text: Text) -> Value:
        """Returns the parsed YAML, so that comments and layout do not count, or else the text."""
        try:
            return sequence(read_documents(text, self.fallback))
        except (YamlError, LimitExceeded):
            return string(text)

    def _parsed(self, part: Text, form: DocumentKind) -> list[Value] | None:
        try:
            read = read_documents if any(part.holes) else _read_once
            return list(map(self.adapt, read(part, self.fallback)))
        except YamlError as error:
            if error.near_hole or not self.is_rendered:
                cause = "cannot be parsed because of its placeholders"
                message = f"{cause}: pipe the rendered YAML to `eksnglint check -`"
                if form is DocumentKind.WORKLOAD:
                    self.inventory.unchecked.append(Notice.at(error.span or self.fallback, message))
                else:
                    self.pass_over(error.span, message, part)
            else:
                # Workloads only add context, so a syntax error in one does not fail the run.
                failures = (
                    self.inventory.errors
                    if form is DocumentKind.NODES
                    else self.inventory.unchecked
                )
                message = f"{error}; correct the syntax here"
                failures.append(Notice.at(error.span or self.fallback, message))
        except LimitExceeded as error:
            self.inventory.errors.append(Notice.at(part.locate(0, 1) or self.fallback, str(error)))
        return None

    def _objects(self, value: Value, part: Text, document: Document) -> Iterator[Manifest]:
        if document.form is DocumentKind.VALUES:
            yield from self.embedded(Cursor(value, "", None))
            return
        if document.form is DocumentKind.NODES:
            self.inventory.unchecked.extend(slips.in_object(value))
            with suppress(yaml.YAMLError):  # An anchor that is defined twice.
                self.inventory.unchecked.extend(slips.repeated_key(part, self.fallback))
        yield from manifests_in(value, self.resource)

    def embedded(self, values: Cursor) -> Iterator[Manifest]:
        """The objects that a chart's values hold whole, as maps or as text."""
        values = _decoded(values)
        if isinstance(text := values.data, Text):
            found = documents.ours_in(text.chars) if "\n" in text.chars else ()
            wanted = [
                document
                for document in found
                if document.form in (DocumentKind.NODES, DocumentKind.VALUES)
            ]
            yield from self.read(text, wanted) if wanted else ()
        elif values.get("kind").string().value in markers.NODE_KINDS and values.value:
            if not values.get("spec").unset:
                self.inventory.unchecked.extend(slips.in_object(values.value))
                yield from manifests_in(values.value, self.resource)
        else:
            for child in values.children():
                yield from self.embedded(child)


def _decoded(node: Cursor) -> Cursor:
    encoded = node.value.encodes if node.value else None
    return Cursor(encoded, node.name, node.place) if encoded else node


def _settings_in(values: Cursor) -> Iterator[Cursor]:
    """Yields the chart values whose keys look like settings of a class or pool."""
    values = _decoded(values)
    written = f"{values.name}: {values.data.chars if isinstance(values.data, Text) else ''}"
    if documents.SETTING_KEY.search(written):
        yield values
    for child in values.children():
        yield from _settings_in(child)
