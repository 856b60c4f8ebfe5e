"""Finds where two contents differ, whether that is certain, and which edit caused it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.model.content import CHOICE, NOTHING, OTHER_KEYS, Content, Form, Origin
from eksnglint.model.text import HOLE

# The keys that identify a block within a list of blocks.
_NAMING_KEYS = ("device_name", "deviceName", "resource_type", "key")
_RESOURCES = (Form.OBJECT, Form.MADE)
_COLLECTIONS = (Form.LIST, Form.SET)


class Difference(NamedTuple):
    path: tuple[str, ...]
    before: Content | None
    after: Content | None
    is_sure: bool  # False if only the inputs of a computed value are known to differ.


class Cause(NamedTuple):
    origin: Origin | None = None  # None if nothing that is written now caused it.
    subject: str = ""  # The resource or module whose argument was edited, if that is the cause.
    argument: str = ""


def is_same(before: Content | None, after: Content | None) -> bool:
    return (before and before.digest) == (after and after.digest)


def differences(
    before: Content | None, after: Content | None, path: tuple[str, ...] = ()
) -> Iterator[Difference]:
    if is_same(before, after):
        return
    old, new = _by_name(before), _by_name(after)
    found = []
    if old is not None and new is not None:
        # A key that only one side shows may be among the other's unknown keys.
        hides_keys = not is_same(old.get(OTHER_KEYS), new.get(OTHER_KEYS))
        is_list = (before or after or NOTHING).form is not Form.MAP
        for key in {**new, **old}:
            pair = old.get(key), new.get(key)
            if is_list and not all(pair):
                found.append(Difference((*path, key), *pair, differs_surely(*pair)))
            elif hides_keys and not all(pair):
                found += [
                    difference._replace(is_sure=False)
                    for difference in differences(*pair, (*path, key))
                ]
            else:
                found += differences(*pair, (*path, key))
    yield from found or [Difference(path, before, after, differs_surely(before, after))]


def _by_name(content: Content | None) -> dict[str, Content] | None:
    if content is None or content.form is Form.MAP:
        return dict(content.parts) if content else {}
    for key in _NAMING_KEYS if content.form in _COLLECTIONS else ():
        named = {member.text(key) or "": member for member in content.members()}
        if "" not in named and len(named) == len(content.parts):
            return named
    return None


def differs_surely(before: Content | None, after: Content | None) -> bool:
    if is_same(before, after):
        return False
    if before is None or after is None:
        return _is_there(before or after or NOTHING)
    forms = {before.form, after.form}
    if forms.issubset(_RESOURCES):
        # Resources of two types may name one thing, as a key and its alias do.
        if Form.MADE not in forms and _type_of(before.label) != _type_of(after.label):
            return False
        return before.label != after.label or _any_part_differs(before, after)
    if Form.MADE in forms:
        own, other = (before, after) if before.form is Form.MADE else (after, before)
        return not _may_give(other, own.label)
    if forms & {Form.COMPUTED, Form.OBJECT}:
        return False
    if forms <= {Form.TEXT, Form.SCALAR} and before.label == after.label:
        return _any_part_differs(before, after)
    if Form.TEXT in forms:
        return not _may_stand_for(before, after) and not _may_stand_for(after, before)
    if forms == {Form.SET} and len(before.parts) == len(after.parts):
        old, new = before.members(), after.members()
        return any(all(differs_surely(content, other) for content in old) for other in new)
    if forms == {Form.LIST} and len(before.parts) == len(after.parts):
        return _any_part_differs(before, after)
    return _any_part_differs(before, after) if forms == {Form.MAP} else True


def _type_of(address: str) -> str:
    return re.sub(r"\[.*?\]", "", address).split(".")[-2:][0]


def _may_give(content: Content, address: str) -> bool:
    """Whether the module's own choice between values may come out as this resource."""
    if content.form is Form.MADE:
        return content.label == address
    is_choice = content.form is Form.COMPUTED and content.label == CHOICE
    return is_choice and any(_may_give(part, address) for part in content.members())


def _is_there(content: Content) -> bool:
    if content.form is Form.MAP:
        return any(map(_is_there, content.members()))
    return not content.may_be_null


def _any_part_differs(before: Content, after: Content) -> bool:
    keys = {*before.parts, *after.parts}
    return any(differs_surely(before.parts.get(key), after.parts.get(key)) for key in keys)


def _may_stand_for(pattern: Content, other: Content) -> bool:
    """Whether some values for the unknown parts of `pattern` would make it equal to `other`."""
    if pattern.form is not Form.TEXT:
        return False
    if HOLE not in pattern.shown or not other.shown or other.is_sensitive:
        return True  # The text itself was not kept.
    if pattern.shown.count(HOLE) == other.shown.count(HOLE):
        return False
    first, *middle, last = pattern.shown.split(HOLE)
    at = len(first)
    for part in middle:
        if (at := other.shown.find(part, at)) < 0:
            return False
        at += len(part)
    return other.shown.startswith(first) and other.shown[at:].endswith(last)


def cause_of(before: Content | None, after: Content | None) -> Cause:
    """Finds the edit behind a difference, by following the first part that differs."""
    if after is None:
        return Cause()
    known = {origin.checksum for origin in before.origins} if before else set()
    edited = [origin for origin in after.origins if origin.checksum not in known]
    inner = Cause()
    is_alike = before and (before.form, before.label) == (after.form, after.label)
    if is_alike or (before is None and after.form in (Form.MAP, *_COLLECTIONS)):
        key, old, new = _first_different_part(before, after)
        inner = cause_of(old, new)
        is_resource = after.form in (*_RESOURCES, Form.COMPUTED) and after.shown
        if before and is_resource and key[:1].isalpha() and not inner.subject:
            inner = inner._replace(subject=after.shown, argument=key)
    outer = next(iter(edited or after.origins), None)
    is_outer = inner.origin is None or (bool(edited) and (before is None or not inner.subject))
    is_leaf = after.form not in (Form.MAP, *_COLLECTIONS) or inner.origin is None
    return inner._replace(origin=outer) if is_outer and is_leaf else inner


def _first_different_part(
    before: Content | None, after: Content
) -> tuple[str, Content | None, Content | None]:
    old = before.parts if before else {}
    if after.form is Form.SET:
        gone = [
            content
            for content in old.values()
            if not any(is_same(content, m) for m in after.members())
        ]
        come = [
            member
            for member in after.members()
            if not any(is_same(member, m) for m in old.values())
        ]
        return "", next(iter(gone), None), next(iter(come), None)
    keys = [key for key in (*after.parts, *old) if not is_same(old.get(key), after.parts.get(key))]
    return (keys[0], old.get(keys[0]), after.parts.get(keys[0])) if keys else ("", None, None)
