"""Objects in files, which other tools may yet fill in or patch."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from eksnglint.model import limits
from eksnglint.model.span import STDIN, InputError, Notice, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.render import chart, inputs
from eksnglint.render.placeholders import PLACEHOLDER
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.kubernetes import documents, generated
from eksnglint.sources.kubernetes.documents import Document, DocumentKind
from eksnglint.sources.kubernetes.texts import GO_DIRECTIVE, RENDER_WITH_HELM, TextReader
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.rewriting import rewritten
from eksnglint.values.value import Map, Seq, Value
from eksnglint.workspace import markers, names
from eksnglint.workspace.files import Files, NotText
from eksnglint.workspace.store import is_within

if TYPE_CHECKING:
    from eksnglint.render.layout import Layout

_HELM = r"(?m)^[^#\n]{0,500}?\{\{-?(?:[^{}\n]{0,200}\.(?:Values|Release|Chart)\b|\s*include )"
_DIRECTIVE = r"%\{[~ ]*(?:if|for)\b|\{%[-+ ]*(?:if|for)\b"
_BLOCK_SCALAR = r"(?m)^( *+)[^\n]{0,300}[|>][-+\d]*\n(?:\1 .*\n?|\n|\{\{.*\n?)++"
# Where helm-unittest and chart-testing keep values that nobody installs.
_CHART_TESTS = ("tests", "ci")
# How much of a file that is too long to read is still searched for words.
_SEARCHED_BYTES = 20 * limits.FILE_BYTES


def read_file(
    path: str,
    files: Files,
    inventory: Inventory,
    layout: Layout | None = None,
    is_rendered: bool = False,
) -> list[Manifest]:
    """Returns a file's objects. With `is_rendered`, node objects come from its chart or overlay."""
    is_rendered_by_terraform = files.store.real_path(path) in files.contents
    try:
        source = files.read(path)
    except InputError as error:
        _report_unreadable(path, error, files, inventory)
        return []
    whole = Span(source, 0, len(source.text))
    if path.endswith(markers.SCRIPT_SUFFIXES):
        inventory.unchecked += generated.in_script(whole)
        return []
    if path == STDIN and not documents.is_kubernetes(source.text):
        inventory.unchecked.append(Notice.at(whole, _not_kubernetes(source)))
        return []
    found = list(documents.ours_in(source.text))
    own_chart = chart.holding(path, files) if found else None
    if own_chart and is_within(path, os.path.join(own_chart, "templates")):
        if "{{" in source.text or inputs.may_declare_nodes(source.text):
            return []
    elif own_chart and any(is_within(path, os.path.join(own_chart, n)) for n in _CHART_TESTS):
        return []
    if own_chart or is_rendered_by_terraform or is_rendered:
        # The chart or release that uses these values is itself read, or listed as unchecked.
        found = [document for document in found if document.form is not DocumentKind.SETTINGS]
    if os.path.basename(path) in names.KUSTOMIZATIONS or (layout and path in layout.patches):
        return []
    installers = layout.rendered_installers_in(path) if layout else []
    found = [
        document
        for document in found
        if not (is_rendered and document.form is DocumentKind.VALUES)
        and not any(document.start <= offset < document.end for offset in installers)
    ]
    manifests = _read_documents(path, source, found, inventory) if found else []
    return [
        manifest._replace(may_be_patched=partial(layout.may_patch, path, manifest.kind))
        if layout
        else manifest
        for manifest in manifests
        if not (is_rendered and manifest.kind in markers.NODE_KINDS)
    ]


def _read_documents(
    path: str, source: Source, found: list[Document], inventory: Inventory
) -> Iterator[Manifest]:
    reader = TextReader(
        inventory, Span(source, 0, 0), is_rendered=not path.endswith(markers.TEMPLATE_SUFFIXES)
    )
    if reason := _why_a_template(source, found):
        for document in [
            document for document in found if document.form is not DocumentKind.WORKLOAD
        ][:1]:
            reader.pass_over(
                Span(source, *document.mark),
                reason,
                Text.of(Span(source, 0, len(source.text))),
            )
        return
    if path.endswith(".json"):
        reader = reader._replace(adapt=lambda document: rewritten(document, _written_as_json))
    for document in found:
        text = Text.of(Span(source, document.start, document.end)).substitute(PLACEHOLDER, HOLE)
        yield from reader.read(text, _like(found, text))


def _like(found: list[Document], text: Text) -> list[Document]:
    """Finds the documents again in `text`, whose placeholders have been replaced by holes."""
    has_settings = any(document.form is DocumentKind.SETTINGS for document in found)
    return [
        document
        for document in documents.ours_in(text.chars)
        if has_settings or document.form is not DocumentKind.SETTINGS
    ]


def _written_as_json(value: Value) -> Value:
    """Marks a value from the YAML reader as JSON, so that a fix keeps the file valid JSON."""
    data = value.data
    if isinstance(data, Map | Seq) and data.body:
        data = data._replace(body=data.body._replace(syntax="json"))
    return value._replace(data=data, sites=tuple(s._replace(syntax="json") for s in value.sites))


def _not_kubernetes(source: Source) -> str:
    if not source.text.strip():
        return "is empty: did the command before the pipe fail?"
    return (
        "is not Kubernetes YAML, the only format accepted on standard input: pass Terraform and "
        "other files by path"
    )


def _report_unreadable(path: str, error: InputError, files: Files, inventory: Inventory) -> None:
    start = files.store.peek(path) or ""
    roles = markers.yaml_roles(start)
    notice = error.notice
    if not isinstance(error, NotText) and markers.is_cut_short(start):
        notice = notice._replace(
            message=f"{notice.message}: move the objects that declare nodes to a smaller file"
        )
    if path == STDIN or roles - {"lookalike", "oversize"}:
        is_of_nodes = path == STDIN or roles & markers.NODE_ROLES
        (inventory.errors if is_of_nodes else inventory.unchecked).append(notice)
    elif "lookalike" in roles or _may_hold_nodes_further_on(path, files):
        inventory.unchecked.append(notice)


def _may_hold_nodes_further_on(path: str, files: Files) -> bool:
    try:
        content = files.store.read_bytes(path, _SEARCHED_BYTES)
    except InputError:
        return True
    is_cut = len(content) > _SEARCHED_BYTES
    return is_cut or markers.has_signs_of_nodes(content.decode(errors="replace"))


def _why_a_template(source: Source, found: list[Document]) -> str | None:
    ours = "\n".join(source.text[document.start : document.end] for document in found)
    if "{{" in source.text:
        # Rendered objects carry templates for Vault or Prometheus in their block scalars.
        bare = re.sub(_BLOCK_SCALAR, "", ours)
        in_a_chart = "templates" in source.path.split(os.sep)[-3:-1]
        is_values = all(document.form is DocumentKind.VALUES for document in found)
        if is_values:  # A chart renders the objects in them, text included.
            is_helm = bool(re.search(GO_DIRECTIVE, ours))
        else:
            is_helm = bool(
                re.search(_HELM, source.text if in_a_chart else bare)
                or re.search(GO_DIRECTIVE, bare)
            )
        if is_helm:
            return f"is a Helm template: {RENDER_WITH_HELM}"
    if re.search(_DIRECTIVE, ours):
        return "is a template with directives: pipe the rendered YAML to `eksnglint check -`"
    return None
