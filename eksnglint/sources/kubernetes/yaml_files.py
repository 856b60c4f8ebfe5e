"""Objects in files, which other tools may yet fill in or patch."""

from __future__ import annotations

import os
import re
from functools import partial

from eksnglint.model import limits
from eksnglint.model.inventory import Inventory
from eksnglint.model.span import STDIN, InputError, Notice, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.sources.helm import chart
from eksnglint.sources.helm.directives import BLOCK_SCALAR
from eksnglint.sources.kubernetes import documents, generated, kustomize
from eksnglint.sources.kubernetes.documents import Document, Form
from eksnglint.sources.kubernetes.texts import GO_DIRECTIVE, RENDER_WITH_HELM, TextReader
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.values.rewriting import rewritten
from eksnglint.values.value import Map, Seq, Value
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files, NotText

_HELM = r"(?m)^[^#\n]{0,500}?\{\{-?(?:[^{}\n]{0,200}\.(?:Values|Release|Chart)\b|\s*include )"
_DIRECTIVE = r"%\{[~ ]*(?:if|for)\b|\{%[-+ ]*(?:if|for)\b"
# `${VAR}`, `{{ var }}`, `__VAR__` as a line, and that, `$VAR` or `<var>` as a whole value.
_PLACEHOLDER = (
    r"(?m)(?<!\$)\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|^__[A-Z][A-Z0-9_]*__$"
    r"""|(?:(?<=[-:,] )|(?<=[-:,] ["'])|(?<=\[)|(?<=\[["']))"""
    r"""(?:\$[A-Z_][A-Z0-9_]*|__[A-Z][A-Z0-9_]*__|<<?[\w -]+>>?)"""
    r"""(?=["']?(?:[ \t]*(?:#|$)|[],}]))"""
)
# How much of a file that is too long to read is still searched for words.
_SEARCHED_BYTES = 20 * limits.FILE_BYTES


def read_file(path: str, files: Files, inventory: Inventory) -> list[Manifest]:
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
    if own_chart and chart.is_template(path, own_chart) and "{{" in source.text:
        return chart.read_template(source, own_chart, files, inventory)
    if own_chart and chart.is_test(path, own_chart):
        return []
    if own_chart or is_rendered_by_terraform:  # What takes its values is read, or named, itself.
        found = [one for one in found if one.form is not Form.SETTINGS]
    if not found or kustomize.is_listing(path):
        return []
    return _read_documents(path, source, found, files, inventory)


def _read_documents(
    path: str, source: Source, found: list[Document], files: Files, inventory: Inventory
) -> list[Manifest]:
    reader = TextReader(
        inventory, Span(source, 0, 0), is_rendered=not path.endswith(markers.TEMPLATE_SUFFIXES)
    )
    if reason := _why_a_template(source, found) or _why_a_patch(path, files):
        for document in [one for one in found if one.form is not Form.WORKLOAD][:1]:
            reader.pass_over(Span(source, *document.mark), reason)
        return []
    if path.endswith(".json"):
        reader = reader._replace(adapt=lambda document: rewritten(document, _written_as_json))
    text = Text.of_file(source).substitute(_PLACEHOLDER, HOLE)
    return [
        one._replace(may_be_patched=partial(kustomize.may_patch, path, one.kind, files))
        for one in reader.read(text, found if text.chars == source.text else _like(found, text))
    ]


def _like(found: list[Document], text: Text) -> list[Document]:
    """The same documents, once their placeholders have become holes."""
    has_settings = any(one.form is Form.SETTINGS for one in found)
    return [d for d in documents.ours_in(text.chars) if has_settings or d.form is not Form.SETTINGS]


def _written_as_json(value: Value) -> Value:
    """It is read as YAML, but an edit must keep it JSON."""
    data = value.data
    if isinstance(data, Map | Seq) and data.body:
        data = data._replace(body=data.body._replace(syntax="json"))
    return value._replace(data=data, sites=tuple(s._replace(syntax="json") for s in value.sites))


def _not_kubernetes(source: Source) -> str:
    if not source.text.strip():
        return "is empty: did the command before the pipe fail?"
    return (
        "is not Kubernetes YAML, which is all that is read from standard input: "
        "give Terraform and other files by path"
    )


def _report_unreadable(path: str, error: InputError, files: Files, inventory: Inventory) -> None:
    start = files.store.peek(path) or ""
    roles = markers.yaml_roles(start)
    notice = error.notice
    if not isinstance(error, NotText) and markers.is_cut_short(start):
        notice = notice._replace(
            message=f"{notice.message}: keep what declares nodes in a smaller file"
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


def _why_a_patch(path: str, files: Files) -> str | None:
    if kustomize.is_patch(path, files):
        return "is a Kustomize patch: check the whole, with `kustomize build . | eksnglint check -`"
    return None


def _why_a_template(source: Source, found: list[Document]) -> str | None:
    ours = "\n".join(source.text[one.start : one.end] for one in found)
    if "{{" in source.text:
        # Rendered objects carry templates for Vault or Prometheus in their block scalars.
        bare = re.sub(BLOCK_SCALAR, "", ours)
        in_a_chart = "templates" in source.path.split(os.sep)[-3:-1]
        is_values = all(one.form is Form.VALUES for one in found)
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
        return "is a template with directives: pipe what it renders to `eksnglint check -`"
    return None
