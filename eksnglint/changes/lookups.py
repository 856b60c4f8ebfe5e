"""Finds the resources that a group's data sources wait for, which can force a replacement."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.changes import references
from eksnglint.changes.contents import Contents
from eksnglint.data.changes import facts_of
from eksnglint.model.content import Content, Form, build, record
from eksnglint.model.sent import Sent, Wait
from eksnglint.resources.resource import Resource
from eksnglint.terraform.blocks import Declared


def with_waits(sent: Sent, contents: Contents) -> Sent:
    """Records what the data sources behind the group's replace-only settings wait for.

    Other settings are left out: they change nothing if the value turns out to be the same.
    """
    replacing = facts_of(sent.type).effects.get("replace", ()) if contents.lookups else ()
    awaited = {
        Wait(path, lookup.address, name): arguments.digest
        for path in (tuple(dotted.split(".")) for dotted in replacing)
        for lookup in _lookups_behind(sent.settings.within(*path), contents)
        for name, arguments in _awaited_by(lookup, contents).parts.items()
    }
    return sent._replace(awaited=awaited)


def _lookups_behind(setting: Content | None, contents: Contents) -> Iterator[Declared]:
    waiting, seen = [setting] if setting else [], set()
    while waiting:
        content = waiting.pop()
        if id(content.parts) not in seen:
            seen.add(id(content.parts))
            waiting += content.members()
            if isinstance(lookup := contents.lookups.get(content.shown), Declared):
                yield lookup


def _awaited_by(lookup: Declared, contents: Contents) -> Content:
    """Returns the arguments of each resource or module call that the data source waits for."""

    def arguments(resource: Resource) -> Content:
        given = references.arguments(resource, None, "tags")
        return record({name: contents.of_inputs([value]) for name, value in given.items()})

    def convert() -> Content:
        found = {}
        with lookup.scope.evaluation.quietly():
            for name, resources in lookup.scope.awaited_by(lookup.block):
                found[name] = build(Form.SET, "", [arguments(resource) for resource in resources])
        return record(found)

    return contents.shared(lookup, "awaited", convert) or record({})
