"""Rewrites a map of groups, profiles or add-ons, so that each carries its defaults itself.

v20 took each key from the group, even if null, and else from the defaults. So does `merge`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from eksnglint.data import upgrade as facts
from eksnglint.fix.insert import Splice
from eksnglint.fix.splice import removal
from eksnglint.hcl import syntax as ast
from eksnglint.model.span import InputError
from eksnglint.upgrade import code, entries, shapes
from eksnglint.upgrade.calls import Call
from eksnglint.upgrade.members import (
    OF_THE_TEMPLATE,
    OWN_KEYS,
    Collection,
    common_defaults,
    members_of,
    union,
)
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Seq

# Defines a local from a name and an expression, and returns a reference to it, or None if no local
# can hold the expression.
Define = Callable[[str, str], str | None]

_INLINE_COMMENT = re.compile(r"/\*(?s:.*?)\*/")
_TEMPLATE_NAME = "launch_template_name"
_HAS_TEMPLATE = (
    "try(group.use_custom_launch_template, true) && try(group.create_launch_template, true)"
)


class Rewrite:
    def __init__(self, call: Call, collection: Collection, define: Define) -> None:
        self._collection, self._define = collection, define
        self._table = facts.inputs(collection.table)
        self._entry = call.entry(collection.argument)
        self._defaults = call.entry(collection.defaults) if collection.defaults else None
        self._members = members_of(collection, call.sightings)
        self._is_listed = any(
            isinstance(node.data, Seq) for node in call.values(collection.argument)
        )
        self._written = _written_members(self._entry.value) if self._entry else []
        holders = [value for _, value in self._written]
        holders += [self._defaults.value] if self._defaults else []
        self._literal = [
            entry for node in holders for o in code.objects_in(node) for entry in code.entries_of(o)
        ]
        # These keys are written outside the call, so an expression in the call converts them.
        self._adapted = [
            changed_name
            for changed_name in entries.changed_names(self._table)
            if self._comes_in(changed_name)
        ]
        self._blanks_template_name = any(member.blanks(_TEMPLATE_NAME) for member in self._members)
        self._splices = [
            splice
            for entry in self._literal
            if entry.name not in self._adapted
            for splice in entries.upgraded(self._table, entry, self._seen(entry.name))
        ]
        self._kept = union([member.old_defaults() for member in self._members])
        if self._entry and not self._members and "var." in self._entry.value.span.text:
            # They are kept for callers outside this repository.
            self._kept = common_defaults(collection.table)
        # A group that does not use the module's launch template must not get settings for one.
        is_mixed = not all(member.has_template for member in self._members)
        names = [name for name in OF_THE_TEMPLATE if is_mixed and name in self._kept]
        self._for_templates = {name: self._kept.pop(name) for name in names}
        self.extras = {m.key: extra for m in self._members if m.key and (extra := m.extras())}

    def text(self) -> str | None:
        """Returns the collection's new expression, or None if it is absent or empty."""
        if self._entry is None or (not self._members and _is_empty(self._entry.value)):
            self._keep_idle_defaults()
            return None
        value = self._entry.value
        if self._adapted or self._blanks_template_name or not self._takes_edits_inside(value):
            return self._as_loop(value)
        if not self._defaults and (added := self._as_additions()) is not None:
            return code.spliced(value.span, added)
        layers = self._layers()
        if not all(code.is_reference(layer) for layer in layers if layer):
            return self._as_loop(value)
        wrapped = [(node.span, self._wrapped(key, node, *layers)) for key, node in self._written]
        return code.spliced(value.span, wrapped)

    def _keep_idle_defaults(self) -> None:
        defaults = self._defaults
        if not defaults or _is_empty(defaults.value) or code.is_reference(defaults.value.span.text):
            return
        if not self._define(defaults.name, self._shared_defaults()):
            message = f"v21 has no {defaults.name}, and nothing here uses them; remove them"
            raise InputError(defaults.site.entry, message)

    def _seen(self, name: str) -> list[Cursor]:
        holders = [
            holder for member in self._members for holder in (member.own, member.defaults) if holder
        ]
        return [node for holder in holders if not (node := holder.get(name)).absent]

    def _comes_in(self, name: str) -> bool:
        here = {entry.site.entry.identity for entry in self._literal}
        outside = [
            node
            for node in self._seen(name)
            if not node.place.sites or node.place.sites[-1].entry.identity not in here
        ]
        # A wholly unknown value may hold any key, which verification reports later.
        outside = [node for node in outside if node.place.sites or not node.wholly_unknown]
        is_renamed = name in self._table.renamed or entries.is_gone(self._table, name)
        return bool(outside) and (
            is_renamed or bool(shapes.of_value(self._table, name, "", outside))
        )

    def _takes_edits_inside(self, value: ast.Expr) -> bool:
        if not isinstance(value, ast.For | ast.ObjectOf) or not self._written:
            return False
        goes_by_key = self.extras or self._for_templates
        return not goes_by_key or all(key for key, _ in self._written)

    def _needs(self, key: str) -> dict[str, Any]:
        return union([m.old_defaults() for m in self._members if key in ("", m.key)])

    def _as_additions(self) -> list[Splice] | None:
        """Returns edits that put the v20 defaults straight into a member, if only one needs
        them.
        """
        needy = [value for key, value in self._written if self._needs(key)]
        added = [(node, self._needs(key) | self.extras.get(key, {})) for key, node in self._written]
        if len(needy) > 1 or not all(_can_take(*addition) for addition in added):
            return None
        return [
            (node.span, code.with_entries(code.spliced(node.span, self._splices), new))
            for node, new in added
        ]

    def _layers(self) -> tuple[str, str]:
        """Returns the defaults for members that have a launch template, and those for all
        members.
        """
        name = self._collection.defaults or "addon_defaults"
        texts = {
            name.replace("node_group", "template"): _braced(self._for_templates),
            name: self._shared_defaults(),
        }
        # A plain reference needs no local of its own.
        found = [
            text if not text or code.is_reference(text) else self._define(name, text) or text
            for name, text in texts.items()
        ]
        return found[0] if len(found) > 1 else "", found[-1]

    def _shared_defaults(self) -> str:
        if self._defaults is None:
            return _braced(self._kept)
        entry, value = self._defaults.site.entry, self._defaults.value
        comments = _INLINE_COMMENT.findall(entry.source.text, entry.start, value.span.start)
        return " ".join([*comments, self._with_old_defaults(value)])

    def _with_old_defaults(self, value: ast.Expr) -> str:
        own = [e for node in code.objects_in(value) for e in code.entries_of(node)]
        splices = [*self._splices, *(removal(e.site) for e in own if e.name in OWN_KEYS)]
        text = code.spliced(value.span, splices)
        unread = {
            name
            for name in OWN_KEYS
            for m in self._members
            if m.defaults and name in m.defaults.names()
        }
        if unread - {entry.name for entry in own}:
            text = code.without(text, sorted(unread))
        elif _can_take(value, self._kept):
            return code.with_entries(text, self._kept)
        return _merged([*filter(None, [_braced(self._kept)]), text])

    def _wrapped(self, key: str, value: ast.Expr, for_templates: str, shared: str) -> str:
        extras = self.extras.get(key, {})
        inside = extras if _can_take(value, extras) else {}
        text = code.with_entries(code.spliced(value.span, self._splices), inside)
        needs = self._needs(key)
        before = [for_templates] if needs.keys() & self._for_templates.keys() else []
        before += [shared] if self._defaults or needs.keys() & self._kept.keys() else []
        after = [code.literal(extras)] if inside != extras else []
        parts = [*before, *([] if text == "{}" and before else [text]), *after]
        return _merged(parts)

    def _as_loop(self, value: ast.Expr) -> str:
        noun, text = self._collection.noun, code.spliced(value.span, self._splices)
        for_templates, shared = self._layers()
        parts = [*filter(None, [shared]), noun]
        if self.extras:
            parts.append(f"try({code.literal(self.extras)}[key], {{}})")
        if len(parts) > 1 or self._is_listed:
            text = _loop(noun, text, _merged(parts))
        parts = [self._without_old_keys(), *filter(None, [self._conversions()])]
        if for_templates:
            parts.insert(
                0, f"{{ for name, value in {for_templates} : name => value if {_HAS_TEMPLATE} }}"
            )
        if parts != [noun]:
            text = _loop(noun, text, _merged(parts))
        return text

    def _without_old_keys(self) -> str:
        table, noun = self._table, self._collection.noun
        old = [
            name for name in self._adapted if name in table.renamed or entries.is_gone(table, name)
        ]
        return code.without(noun, old) if old else noun

    def _conversions(self) -> str:
        table, noun, converted = self._table, self._collection.noun, {}
        for name in self._adapted:
            if not entries.is_gone(table, name):
                text = shapes.of_value(table, name, f"{noun}.{name}", self._seen(name))
                absent = code.literal(table.null_is.get(name))
                converted[table.renamed.get(name, name)] = f"try({text}, {absent})"
        if self._blanks_template_name:
            suffix = "eks-node-group" if self._collection.table == "managed" else "node-group"
            name = f'"${{try(group.name, key)}}-{suffix}"'
            converted[_TEMPLATE_NAME] = f"try(coalesce(group.{_TEMPLATE_NAME}, {name}), null)"
        return code.braced(converted) if converted else ""


def _written_members(value: ast.Expr) -> list[tuple[str, ast.Expr]]:
    """Returns each written member with its key, which is empty if it is computed."""
    if isinstance(value, ast.For):
        return [("", value.value)] if value.key and not value.groups else []
    if isinstance(value, ast.ListOf):
        return [(str(index), item) for index, item in enumerate(value.items)]
    return [(e.name, e.value) for node in code.objects_in(value) for e in code.entries_of(node)]


def _is_empty(value: ast.Expr) -> bool:
    return bool(re.fullmatch(r"\{\s*\}", value.span.text))


def _can_take(value: ast.Expr, new: dict[str, Any]) -> bool:
    """Whether `new` is empty, or the value is an object literal that surely lacks its keys."""
    if not isinstance(value, ast.ObjectOf):
        return not new
    return not new or not any(entry.name in ("", *new) for entry in code.entries_of(value))


def _braced(content: dict[str, Any]) -> str:
    return (
        code.braced({name: code.literal(value) for name, value in content.items()})
        if content
        else ""
    )


def _merged(parts: list[str]) -> str:
    is_crowded = sum("\n" in part or part.startswith("{ for ") for part in parts) > 1
    if is_crowded or (len(parts) > 1 and parts[0].startswith("{ for ")):
        return "\n".join(["merge(", *(f"{part}," for part in parts), ")"])
    return f"merge({', '.join(parts)})" if len(parts) > 1 else parts[0]


def _loop(noun: str, collection: str, member: str) -> str:
    return f"{{\nfor key, {noun} in {collection} :\nkey => {member}\n}}"
