"""Objects in YAML files, which other tools may yet fill in or patch."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from eksnglint.model.estate import Estate
from eksnglint.model.setting import Place
from eksnglint.model.span import InputError, Notice, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.sources.manifest import Manifest, manifests_in
from eksnglint.values.value import LimitExceeded
from eksnglint.values.yaml_reader import YamlError, read_documents
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files

_HELM = re.compile(
    r"(?m)^[^#\n]{0,500}?\{\{(?:-\s|[^{}\n]{0,200}\.(?:Values|Release|Chart)\b|\s*include )"
)
_DIRECTIVE = re.compile(r"%\{[~ ]*(?:if|for)\b|\{%")
# `${VAR}`, `{{ var }}`, and `$VAR` or `<var>` as a whole value.
_PLACEHOLDER = re.compile(
    r"(?<!\$)\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}"
    r"""|(?:(?<=: )|(?<=- )|(?<=: ")|(?<=- "))"""
    r"""(?:\$[A-Z_][A-Z0-9_]*|<<?[\w -]+>>?)(?="?[ \t]*(?:#|$))""",
    re.M,
)
_DOCUMENT_START = re.compile(r"(?m)^(?=---(?:\s|$))")


def read_file(path: str, files: Files, estate: Estate, is_needed: bool) -> list[Manifest]:
    """One that no rule needs is not parsed, but a template is reported all the same."""
    try:
        source = files.read(path)
    except InputError as error:
        estate.errors += [error.notice] if is_needed else []
        return []
    if reason := _why_unreadable(source, files):
        kind = markers.YAML_KIND.search(source.text)
        estate.unchecked.append(
            Notice.at(Span(source, *(kind.span(1) if kind else (0, 0))), reason)
        )
    if reason or not is_needed:
        return []
    return list(
        read_text(
            Text.of_file(source).substitute(_PLACEHOLDER, HOLE), Span(source, 0, 0), None, estate
        )
    )


def read_text(
    text: Text, fallback: Span, resource: Place | None, estate: Estate
) -> Iterator[Manifest]:
    """Documents are read one by one, so that unrelated ones cost nothing and cannot fail."""
    starts = [
        0,
        *(match.start() for match in _DOCUMENT_START.finditer(text.chars)),
        len(text.chars),
    ]
    for start, end in pairwise(starts):
        if not markers.YAML_KIND.search(text.chars[start:end]):
            continue
        part = text.slice(start, end)
        try:
            for document in read_documents(part, fallback):
                yield from manifests_in(document, resource)
        except YamlError as error:
            notices = estate.unchecked if error.near_hole else estate.errors
            cause = "cannot be read around its placeholders" if error.near_hole else str(error)
            notices.append(Notice.at(error.span or fallback, cause))
        except LimitExceeded as error:
            estate.errors.append(Notice.at(part.locate(0, 1) or fallback, str(error)))


def _why_unreadable(source: Source, files: Files) -> str | None:
    if "{{" in source.text and _HELM.search(source.text):
        return (
            "is a Helm template: check what it renders, with `helm template . | eksnglint check -`"
        )
    if _DIRECTIVE.search(source.text):
        return "is a template with directives: pipe what it renders to `eksnglint check -`"
    if _is_kustomize_patch(source.path, files):
        return "is a Kustomize patch: check the whole, with `kustomize build . | eksnglint check -`"
    return None


def _is_kustomize_patch(path: str, files: Files) -> bool:
    folder, name = os.path.split(path)
    for near in (folder, os.path.dirname(folder)) if folder else ():
        for listing in (
            os.path.join(near, f"kustomization.{suffix}") for suffix in ("yaml", "yml")
        ):
            try:
                text = (
                    files.read(listing).text
                    if os.path.isfile(listing) and files.contains(listing)
                    else ""
                )
            except InputError:
                continue
            for section in re.findall(r"(?m)^patches\w*:.*(?:\n[ #-].*|\n$)*", text):
                if re.search(rf"[ /\"']{re.escape(name)}\b", section):
                    return True
    return False
