"""Reads the files that an installation names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from eksnglint.model import limits
from eksnglint.model.setting import Site
from eksnglint.model.span import InputError, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.render.placeholders import PLACEHOLDER, with_holes
from eksnglint.render.programs import Unrendered
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import LimitExceeded, Map, Value
from eksnglint.values.yaml_reader import YamlError, read_documents
from eksnglint.workspace import lookalikes, markers
from eksnglint.workspace.files import Files
from eksnglint.workspace.store import is_within

_DOCUMENT_START = r"(?m)^(?=---(?:\s|$))"
INSTALLER_KINDS = ("Application", "ApplicationSet", "Kustomization", "HelmRelease")


def has_installer(text: str) -> bool:
    return markers.names_an_installer(text) and names_a_kind(text, INSTALLER_KINDS)


def names_a_kind(text: str, kinds: Sequence[str]) -> bool:
    return bool(re.search(rf"""kind["']? *: *["']?(?:{"|".join(kinds)})\b""", text))


def may_declare_nodes(text: str) -> bool:
    """A comment declares none, nor does the definition of a kind, or a pod that selects nodes."""
    if not markers.has_signs_of_nodes(text):
        return False
    bare = re.sub(r"(?m)^[ \t]*#.*", "", text)
    parts = re.split(_DOCUMENT_START, bare)
    signs = rf"{markers.NODE_API.pattern}|NodeClass|{lookalikes.KARPENTER_SETTING}"
    return any(re.search(signs, part) and not is_definition(part) for part in parts)


def is_definition(document: str) -> bool:
    return bool(re.search(r"(?m)^kind: *CustomResourceDefinition\b", document))


def may_matter(text: str) -> bool:
    """Whether YAML may declare nodes, or install what does."""
    return may_declare_nodes(text) or has_installer(text)


def split(text: Text) -> Iterator[Text]:
    """Each YAML document, so that those which do not matter need not be parsed."""
    starts = [match.start() for match in re.finditer(_DOCUMENT_START, text.chars)]
    return (text.slice(*ends) for ends in pairwise([0, *starts, len(text.chars)]))


def start_of(source: Source) -> Span:
    return Span(source, 0, source.line_end(0))


def word(node: Cursor) -> str:
    """Empty unless it is a known string or number."""
    return node.string().value or ""


def located(text: Text, fallback: Span) -> Value:
    """A string that has no key of its own, such as a whole file."""
    span = text.locate(0, len(text.chars)) or fallback
    return Value(text, (Site(span, None, span, "computed"),))


def is_plain_yaml(site: Site) -> bool:
    """Whether it can be edited as YAML. A key in quotes may be JSON's."""
    return site.syntax == "yaml" and not site.entry.text.startswith('"')


def local_path(written: str, folder: str, files: Files) -> str | None:
    """The real path, if it leads to something in the repository."""
    if not written or HOLE in written or "://" in written:
        return None
    path = os.path.join(folder, written)
    if not files.contains(path):
        return None
    real = files.store.real_path(path)
    is_of_git = is_within(real, os.path.join(files.boundary, ".git"))
    return real if files.store.exists(real) and not is_of_git else None


def read(path: str, files: Files) -> Source:
    try:
        return files.read(path)
    except InputError as error:
        raise Unrendered(path, error.notice.message) from None


def read_bytes(path: str, files: Files) -> bytes:
    files.has_private_text |= files.is_private(files.store.real_path(path))
    try:
        content = files.store.read_bytes(path, limits.RENDER_BYTES)
    except InputError as error:
        raise Unrendered(path, error.notice.message) from None
    if len(content) > limits.RENDER_BYTES:
        raise Unrendered(path, f"file size is over the limit of {limits.RENDER_BYTES} bytes")
    return content


def documents(text: Text, where: Span, placeholders: str = PLACEHOLDER) -> list[Value]:
    """Those that are not empty."""
    try:
        found = read_documents(with_holes(text, placeholders), where)
    except YamlError as error:
        cause = "cannot be parsed because of its placeholders" if error.near_hole else str(error)
        message = f"{cause}, so what includes it is not checked: correct the syntax here"
        raise Unrendered(error.span or where, message) from None
    except LimitExceeded as error:
        raise Unrendered(where, str(error)) from None
    return [document for document in found if document.data is not None]


def documents_of(path: str, files: Files, placeholders: str = PLACEHOLDER) -> list[Value]:
    source = read(path, files)
    return files.memo.once(
        ("documents", source, placeholders),
        lambda: documents(Text.of_file(source), start_of(source), placeholders),
    )


def objects_in(document: Value) -> Iterator[Value]:
    """The document itself, or the items of a `List`."""
    node = Cursor(document, "", None)
    if word(node.get("kind")).endswith("List") and not node.get("items").absent:
        yield from (item.value for item in node.get("items").children() if item.value)
    elif isinstance(document.data, Map):
        yield document


def objects_of_kinds(path: str, files: Files, kinds: Sequence[str]) -> list[Value]:
    """Those that can be read. The other documents of the file are not parsed."""
    found: list[Value] = []
    with suppress(Unrendered):
        source = read(path, files) if names_a_kind(files.peek(path), kinds) else None
        for part in split(Text.of_file(source)) if source else ():
            with suppress(Unrendered):
                if source and names_a_kind(part.chars, kinds) and not is_definition(part.chars):
                    found += objects_of_part(part, start_of(source), files)
    return [document for document in found if identity(document)[0] in kinds]


def objects_of_part(part: Text, where: Span, files: Files) -> list[Value]:
    """Many overlays share one base, which is parsed once."""
    found = files.memo.once(("part", part.pieces), lambda: documents(part, where))
    return [item for document in found for item in objects_in(document)]


def identity(document: Value) -> tuple[str, str]:
    node = Cursor(document, "", None)
    return word(node.get("kind")), node.get("metadata", "name").text().chars
