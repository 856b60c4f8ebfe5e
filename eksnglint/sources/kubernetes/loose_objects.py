"""Objects that are read only when a rule asks, such as Services. Errors in them are ignored."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from eksnglint.model.span import InputError, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.render import chart
from eksnglint.render.placeholders import PLACEHOLDER
from eksnglint.resources.resource import Resource
from eksnglint.sources.shared.manifest import KubernetesObject, manifests_in
from eksnglint.values.value import InvalidValue, LimitExceeded
from eksnglint.values.yaml_reader import read_documents
from eksnglint.workspace.files import Files

if TYPE_CHECKING:
    from eksnglint.render.layout import Layout


def objects_in(
    path: str, kinds: tuple[str, ...], word: str, files: Files, layout: Layout | None
) -> Iterator[Resource]:
    """Yields the objects of `kinds` (any, if empty) in the documents that contain `word`."""
    text = files.peek(path)
    kind = re.compile(rf"""kind["']?\s*:\s*["']?(?:{"|".join(kinds) or "[A-Za-z]+"})\b""")
    if not kind.search(text) or chart.holding(path, files) or (layout and path in layout.patches):
        return
    starts = [0, *(mark.start() for mark in re.finditer(r"(?m)^---(?=\s|$)", text)), len(text)]
    for start, end in pairwise(starts):
        if word not in text[start:end] or not kind.search(text, start, end):
            continue
        with suppress(InputError, InvalidValue, LimitExceeded):
            span = Span(files.read(path), start, end)
            documents = read_documents(Text.of(span).substitute(PLACEHOLDER, HOLE), span)
            for manifest in (found for document in documents for found in manifests_in(document)):
                if layout:
                    patches = partial(layout.may_patch, path, manifest.kind)
                    manifest = manifest._replace(may_be_patched=patches)
                yield from (
                    [KubernetesObject(manifest)] if not kinds or manifest.kind in kinds else []
                )
