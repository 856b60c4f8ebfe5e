"""A template may branch on a value that is unknown, or compute with it.

So a chart with such values is rendered again with other values in their place. Whatever then comes
out otherwise depends on them, and is unknown too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from eksnglint.model.text import HOLE, Text
from eksnglint.render import inputs
from eksnglint.render.stand_ins import has_word
from eksnglint.values.convert import to_plain
from eksnglint.values.value import Map, Seq, Unknown, Value, unknown

_COMPUTES = r"\b(?:int|int64|atoi|float64|(?:add|sub|mul|div)f?|mod|max|min|[gl][te])\b"
_COMPARES = r"\b(?:eq|ne|has|hasKey|hasPrefix|hasSuffix|contains|regexMatch|semverCompare)\b"
_MOST_LITERALS = 6
# What else a chart may depend on: its words in a template, an option to probe with, and the reason.
OF_THE_SETTING = (
    (r"\.KubeVersion\b", "--kube-version=1.23.0", "it depends on the cluster's version"),
    (r"\b(?:rand[A-Z]\w+|now|uuidv4)\b", "--skip-crds", "it differs in each rendering"),
)


def substitutes(code: Sequence[str]) -> list[Any]:
    """What is false, and whatever else these actions may treat otherwise than a word."""
    compared = (action for action in code if re.search(_COMPARES, action))
    literals = dict.fromkeys(
        text for action in compared for text in re.findall(r'"([^"]+)"', action)
    )
    computes = any(re.search(_COMPUTES, action) for action in code)
    return [False, *([7919] if computes else []), *list(literals)[:_MOST_LITERALS]]


def substituted(values: Any, substitute: Any) -> Any:
    """Plain values, with the substitute for each that is unknown. What only may be there is not."""
    if isinstance(values, dict):
        return {k: substituted(item, substitute) for k, item in values.items() if not has_word(k)}
    if isinstance(values, list):
        kept = [item for item in values if substitute is not False or not has_word(item, True)]
        return [substituted(item, substitute) for item in kept]
    return substitute if has_word(values, is_whole=True) else values


def agreed(
    documents: Sequence[Value], probed: Sequence[Value], reason: str, causes: Sequence[Value]
) -> Iterator[Value]:
    """The documents, less what the probe renders otherwise. One that it lacks stays as it is."""
    by_kind: dict[str, list[Value]] = {}
    for other in probed:
        by_kind.setdefault(inputs.identity(other)[0], []).append(other)
    for document in documents:
        kind, name = inputs.identity(document)
        others = by_kind.get(kind, [])
        named = [other for other in others if HOLE in name or inputs.identity(other)[1] == name]
        if named:
            others[:] = [other for other in others if other is not named[0]]
        yield _agreed(document, named[0], reason, causes) if named else document


def _agreed(value: Value, other: Value | None, reason: str, causes: Sequence[Value]) -> Value:
    def doubtful(part: Value) -> Value:
        basis = (part, *causes) if causes else (reason, *(site.value.text for site in part.sites))
        return unknown(reason).made_by("chart", *basis)._replace(sites=part.sites)

    data, probed = value.data, other.data if other else None
    if isinstance(data, Map) and isinstance(probed, Map):
        items = {
            key: _agreed(item, probed.items.get(key), reason, causes)
            for key, item in data.items.items()
        }
        # Their values in the probe come of the substitute, so they say nothing.
        items |= {
            key: doubtful(value)._replace(sites=item.sites)
            for key, item in probed.items.items()
            if key not in items and not data.maybe
        }
        return value._replace(data=data._replace(items=items))
    if isinstance(data, Seq) and isinstance(probed, Seq) and len(data.items) == len(probed.items):
        pairs = zip(data.items, probed.items, strict=True)
        return value._replace(
            data=data._replace(items=tuple(_agreed(*pair, reason, causes) for pair in pairs))
        )
    is_unknown = isinstance(data, Unknown) or (isinstance(data, Text) and HOLE in data.chars)
    is_same = other is not None and to_plain(value) == to_plain(other)
    return value if is_unknown or is_same else doubtful(value)
