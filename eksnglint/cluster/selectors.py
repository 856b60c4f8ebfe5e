"""Finds the declared resources that the selector terms of a node class match."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from eksnglint.cluster.primary_group import with_primary
from eksnglint.model.text import HOLE
from eksnglint.resources.made import merged, supplied
from eksnglint.resources.referents import UNRESOLVED, Referents, referents, together
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, mapping

_WILD = f"[*?{HOLE}]"


def all_of(verdicts: Iterable[bool | None]) -> bool | None:
    """Like `all`, but None stands for unknown. It stops at the first False."""
    result: bool | None = True
    for verdict in verdicts:
        if verdict is False:
            return False
        result = result and verdict
    return result


def any_of(verdicts: Iterable[bool | None]) -> bool | None:
    opposite = all_of(None if verdict is None else not verdict for verdict in verdicts)
    return None if opposite is None else not opposite


def matches(pattern: str, text: str) -> bool | None:
    """Matches as EC2's filters do. Returns None if that depends on unknown parts of either text."""
    if HOLE not in pattern and fnmatchcase(text, pattern.replace("[", "[[]")):
        return True
    if HOLE not in pattern + text:
        return False
    ours, theirs = re.split(_WILD, pattern), text.split(HOLE)
    ends = ((ours[0], theirs[0]), (ours[-1][::-1], theirs[-1][::-1]))
    return None if all(a.startswith(b) or b.startswith(a) for a, b in ends) else False


def tags_of(resource: Resource, table: ResourceTable) -> Cursor:
    """Returns the resource's tags, merged with the provider's defaults and each `aws_ec2_tag`."""
    provider = table.provider_of(resource)
    defaults = supplied(provider.node.block("default_tags").get("tags")) if provider else NULL
    own = resource.node.get("tags")
    added = []
    for tag in table.of_type("aws_ec2_tag"):
        is_ours = with_primary(referents(tag.node.get("resource_id"), table)).includes(resource)
        key, value = tag.node.get("key").string().value, supplied(tag.node.get("value"))
        if is_ours is not False:
            added.append(mapping({key: value}) if key and is_ours else mapping({}, [(key, value)]))
    return Cursor(merged(defaults, supplied(own), *added), "tags", own.place)


def selected(terms: Cursor, candidates: Sequence[Resource], table: ResourceTable) -> Referents:
    """Returns the candidates that match any term. All the tags of that term must match."""
    found = [_selected_by(term, candidates, table) for term in terms.children()]
    return together([*found, UNRESOLVED] if terms.partial or not found else found)


def _selected_by(term: Cursor, candidates: Sequence[Resource], table: ResourceTable) -> Referents:
    if not term.get("id").unset:
        return referents(term.get("id"), table)
    wanted = term.get("tags")
    if wanted.partial or not wanted.names() or term.names() != ["tags"]:
        return UNRESOLVED
    verdicts = {
        candidate: all_of(_has_tags(tags_of(candidate, table), wanted)) for candidate in candidates
    }
    return Referents(
        tuple(candidate for candidate, verdict in verdicts.items() if verdict),
        tuple(candidate for candidate, verdict in verdicts.items() if verdict is None),
    )


def _has_tags(tags: Cursor, wanted: Cursor) -> Iterator[bool | None]:
    for key in wanted.names():
        pattern = wanted.get(key).text().chars or "*"
        if HOLE in key or (tags.partial and tags.get(key).unknown):
            yield None
        else:
            tag = tags.get(key)
            yield tag.data is not None and matches(pattern, tag.text().chars)
