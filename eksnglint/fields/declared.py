"""The arguments that a group was read from, and the facts that they give."""

from __future__ import annotations

from typing import NamedTuple

from eksnglint.fields.subject import Subject, free_text, unknown
from eksnglint.model.fact import Fact
from eksnglint.model.secrets import redact
from eksnglint.model.setting import Place, Whose
from eksnglint.resources.resource import Resource
from eksnglint.values.cursor import Cursor

_OBJECTS = ("ClusterConfig", "EC2NodeClass", "NodeClass", "NodePool", "AWSNodeTemplate",
    "Provisioner")  # fmt: skip


class Declared(NamedTuple):
    subject: Subject
    resource: Resource
    node: Cursor  # A resource's arguments, a class's spec, or one group of an eksctl file.

    def text(self, node: Cursor, if_unset: str = "") -> Fact:
        """With `if_unset`, which says why, a value that is left out is unknown."""
        if if_unset and node.unset:
            return unknown(if_unset)
        return self.subject.fact(node.string())

    def flag(self, node: Cursor, eks_default: bool) -> Fact:
        return self.subject.or_default(node.boolean(), eks_default, Whose.EKS)

    def texts(self, node: Cursor, if_unset: str = "") -> Fact:
        if node.unset:
            return self.text(node, if_unset)._replace(value=None)
        return self.list_of(node.children(), node)

    def list_of(self, members: list[Cursor], whole: Cursor) -> Fact:
        facts = list(map(self.text, members))
        if whole.partial and not facts:
            return unknown(whole.reason, whole.place)
        why = next((fact.note for fact in facts if fact.unknown), "")
        return _collection(facts, whole.place, whole.partial, why or whole.reason)

    def tags(self, *maps: Cursor) -> Fact:
        """Those of a later map win."""
        tags: dict[str, Fact] = {}
        for given in maps:
            if given.partial:  # It may give any of the earlier tags another value.
                tags = {key: unknown(given.reason, tag.place) for key, tag in tags.items()}
            tags |= {key: self.tag(key, given.get(key)) for key in _set_in(given)}
        return self.map_of(tags, maps[-1].place, [given for given in maps if given.partial])

    def tag(self, key: str, value: Cursor) -> Fact:
        written = value.string()
        if written.unknown:
            return self.subject.fact(written)
        fact = free_text(written.value or "", value.place, key)
        return fact._replace(is_typed=fact.is_typed and bool(value.place.sites))

    def map_of(self, entries: dict[str, Fact], place: Place, doubts: list[Cursor]) -> Fact:
        shown = {key: entries[key] for key in sorted(entries) if redact(key) == key}
        why = next(filter(None, (doubt.reason for doubt in doubts)), "")
        return _collection(shown, place, bool(doubts) or len(shown) < len(entries), why)


def _set_in(given: Cursor) -> list[str]:
    """Terraform leaves out an entry that is null."""
    return [key for key in given.names() if given.get(key).data is not None]


def _collection(
    members: list[Fact] | dict[str, Fact], place: Place, is_open: bool, why: str
) -> Fact:
    return Fact(members, place, bool(place.sites), why, unknown=is_open)


def declaration_of(subject: Subject) -> Declared:
    group, inventory = subject.group, subject.inventory
    if resource := inventory.resource_of(group):
        return Declared(subject, resource, resource.node)
    around = group.place.lineage()
    resource = next(
        found
        for found in inventory.resources.of_type(*_OBJECTS)
        if any(found.node.place is place for place in around)
    )
    if resource.type == "ClusterConfig":
        position, listed = around[0].name, resource.node.get(around[1].name)
        node = next(member for member in listed.children() if member.name == position)
        return Declared(subject, resource, node)
    spec = resource.node.get("spec")
    return Declared(
        subject, resource, spec.get("provider") if resource.type == "Provisioner" else spec
    )
