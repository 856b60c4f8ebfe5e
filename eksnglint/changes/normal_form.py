"""Removes the differences that a provider or an API does not see."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from eksnglint.changes import eksctl
from eksnglint.data.changes import TypeFacts
from eksnglint.data.schemas import ITEMS, Field, schema
from eksnglint.model.content import NOTHING, Content, Form, literal, scalar

# Maps of the user's own keys, in which even an empty value counts.
_FREE_FORM = ("tags", "default_tags", "labels", "annotations")
# These blocks can repeat. Any other list of one block is treated as that block.
_REPEATED = ("block_device_mappings", "network_interfaces", "tag_specifications", "override",
    "additionalVolumes")  # fmt: skip
_EMPTY = scalar("").digest
_SPAN, _SECONDS = r"(\d{1,18})([hms])", {"h": 3600, "m": 60, "s": 1}


def normalised(settings: Content, facts: TypeFacts) -> Content:
    if "eksctl" in facts.schema:
        settings = eksctl.with_defaults_settled(settings)
    normal = _normal(settings, "", facts, facts.unset)
    if normal and facts.schema and (fields := schema(*facts.schema)):
        normal = _without_defaults(normal, fields.inner.get("spec", fields), facts)
    return normal or NOTHING


def _without_defaults(content: Content, field: Field, facts: TypeFacts) -> Content | None:
    """Removes the values that equal the API's defaults, and returns None if nothing is left."""
    default = literal(field.default)
    default = default and _normal(default, field.path[-1], facts, None)
    if default and default.digest == content.digest:
        return None
    if content.form is Form.MAP and content.parts and (named := field.named):
        content = content.rebuilt(
            {
                key: _without_defaults(part, named[key], facts) if key in named else part
                for key, part in content.parts.items()
            }
        )
        return content if content.parts and content.digest != (default and default.digest) else None
    if content.form in (Form.LIST, Form.SET) and (items := field.inner.get(ITEMS)):
        # An entry that has only defaults is still an entry.
        members = (_without_defaults(member, items, facts) for member in content.members())
        return content.rebuilt([member or NOTHING for member in members])
    return content


def _normal(content: Content, name: str, facts: TypeFacts, unset: Any) -> Content | None:
    """Returns the content in normal form, or None if it is the same as leaving it out."""
    if name in facts.counts_when_empty and is_empty(content):
        return content
    if content.form is Form.SCALAR and unset is None and name not in facts.durations:
        return None if content.digest == _EMPTY else content
    if content.form is Form.MAP and name not in _FREE_FORM:
        defaults = unset if isinstance(unset, Mapping) else {}
        parts = content.parts.items()
        content = content.rebuilt({k: _normal(v, k, facts, defaults.get(k)) for k, v in parts})
    elif content.form is Form.LIST:
        members = [_normal(member, "", facts, unset) for member in content.members()]
        if name in facts.sets or "*" in facts.sets:
            content = content.rebuilt(members, Form.SET)
        elif len(members) == 1 and name not in _REPEATED and _is_block(content.members()[0]):
            return members[0]
        else:
            content = content.rebuilt(members)
    if content.form in (Form.MAP, Form.LIST, Form.SET):
        return content if content.parts else None
    default = literal(unset)
    if name in facts.durations:
        content, default = _in_seconds(content), default and _in_seconds(default)
    return None if content.digest in (_EMPTY, default and default.digest) else content


def is_empty(content: Content) -> bool:
    is_collection = content.form in (Form.MAP, Form.LIST, Form.SET)
    return not content.parts if is_collection else content.digest == _EMPTY


def _in_seconds(duration: Content) -> Content:
    """Makes a duration compare by its seconds. It is still shown as it was written."""
    if duration.form is not Form.SCALAR or not re.fullmatch(f"(?:{_SPAN})+", duration.shown):
        return duration
    spans = re.findall(_SPAN, duration.shown)
    seconds = scalar(sum(int(number) * _SECONDS[unit] for number, unit in spans))
    return duration._replace(label=seconds.label, digest=seconds.digest)


def _is_block(content: Content) -> bool:
    return content.form is Form.MAP
