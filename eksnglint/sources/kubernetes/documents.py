"""Which documents of a YAML text are worth parsing, from the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from eksnglint.model.text import HOLE
from eksnglint.sources.kubernetes import slips
from eksnglint.workspace import lookalikes, markers

_DOCUMENT_START = r"(?m)^(?=---(?:\s|$))"
_KEY_LINE = r"""(?m)^( *+)["']?\w[\w.-]*["']? *:"""
_FLOW_START = r"(?:\s|---|#.*)*+\{[^{%]"
_COMMENT_LINE = r"(?m)^[ \t]*#.*"
_API = r"""["']?apiVersion["']?[ \t]*:[ \t]*["']?"""
_NODE_API = rf"{_API}(?:{markers.NODE_API.pattern})"
_OUR_API = rf"{_NODE_API}|{_API}(?:apps/|policy/|autoscaling/|[{{$%{HOLE}])"
_CONTENT_KEY = re.compile(r"""\b(?:spec|nodeGroups|managedNodeGroups|autoModeConfig)["']? *:""")
SETTING_KEY = re.compile(lookalikes.KARPENTER_SETTING)
# The kinds that carry a chart's values. "" stands for a values file, which has no kind.
CARRY_VALUES = ("", "Application", "ApplicationSet", "HelmRelease", "HelmChart")


class DocumentKind(Enum):
    WORKLOAD = auto()  # A workload, a PodDisruptionBudget or an HPA.
    NODES = auto()  # A class, a pool or a ClusterConfig, perhaps misspelt.
    VALUES = auto()  # A chart's values, with such objects written out whole.
    SETTINGS = auto()  # A chart's values, from which the chart builds such objects.
    WRAPPED = auto()  # Another object with such an object nested in it.
    FOREIGN = auto()  # A node group of a tool that is not read.


class Document(NamedTuple):
    start: int
    end: int
    mark: tuple[int, int]  # The offsets of the text that made the document relevant.
    form: DocumentKind


def ours_in(chars: str) -> Iterator[Document]:
    starts = [0, *(match.start() for match in re.finditer(_DOCUMENT_START, chars)), len(chars)]
    for start, end in pairwise(starts):
        if found := _classified(chars[start:end]):
            form, (low, high) = found
            yield Document(start, end, (start + low, start + high), form)


def is_kubernetes(chars: str) -> bool:
    return bool(re.search(_API, chars) and re.search(r"""kind["']?[ \t]*:""", chars))


@lru_cache(maxsize=512)  # Each environment of a root reads much the same documents again.
def _classified(document: str) -> tuple[DocumentKind, tuple[int, int]] | None:
    kinds = list(markers.YAML_KIND.finditer(document))
    has_signs = markers.has_signs_of_nodes(document)
    if not kinds and not has_signs:
        return None
    references = markers.CLASS_REFERENCE.findall(document)
    if references and all(map(lookalikes.is_for_another_cloud, references)):
        return None
    margin = min(map(len, re.findall(_KEY_LINE, document)), default=0)
    if own := _own_kinds(document, kinds, margin):
        nodes = [kind for kind in own if kind[1] in markers.NODE_KINDS]
        return DocumentKind.NODES if nodes else DocumentKind.WORKLOAD, (nodes or own)[0].span(1)
    return _lookalike(document, margin) if has_signs else None


def _top(key: str, margin: int) -> re.Pattern[str]:
    value = r"""(?:[!&]\S* +)?["']?([^\s"',#]*)"""  # After any tag or anchor.
    return re.compile(rf"""(?mi)^ {{{margin}}}["']?{key}["']?[ \t]*:[ \t]*{value}""")


def _own_kinds(document: str, kinds: list[re.Match[str]], margin: int) -> list[re.Match[str]]:
    """Returns the document's own `kind` matches, not those in values or embedded text."""
    if not re.search(_OUR_API, document):
        return []
    top = _top("kind", margin)
    at_top = top.findall(document)
    if re.match(_FLOW_START, document) or any(name.endswith("List") for name in at_top):
        return kinds
    return [kind for kind in kinds if top.match(document, kind.start())]


def _lookalike(document: str, margin: int) -> tuple[DocumentKind, tuple[int, int]] | None:
    document = re.sub(_COMMENT_LINE, lambda comment: " " * len(comment[0]), document)
    top_api, top_kind = (_top(key, margin).search(document) for key in ("apiVersion", "kind"))
    api, kind = (found[1] if found else "" for found in (top_api, top_kind))
    setting = SETTING_KEY.search(document)
    if found := top_kind or top_api:
        is_computed = re.match(rf"[{{$%{HOLE}]", kind) and (setting or markers.NODE_API.match(api))
        is_right = markers.NODE_KINDS.get(kind) == api.partition("/")[0]
        if is_computed or is_right or slips.in_type(api, kind):
            return DocumentKind.NODES, found.span()
    if other := re.search(markers.OTHER_TOOL, document):
        return DocumentKind.FOREIGN, other.span(1)
    if kind == "Kustomization":
        return None
    bare = markers.CLASS_REFERENCE.sub(lambda reference: " " * len(reference[0]), document)
    if (inner := re.search(_NODE_API, bare)) and _CONTENT_KEY.search(bare, inner.end()):
        named = (match[1] for match in markers.YAML_KIND.finditer(bare))
        if any(name in markers.NODE_KINDS for name in named):
            return (
                DocumentKind.VALUES if kind in CARRY_VALUES else DocumentKind.WRAPPED,
                inner.span(),
            )
    return (DocumentKind.SETTINGS, setting.span()) if setting and kind in CARRY_VALUES else None
