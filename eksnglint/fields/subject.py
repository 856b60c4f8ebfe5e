"""The group that a getter is asked about, and the ways in which getters make facts."""

from __future__ import annotations

from typing import Any, NamedTuple

from eksnglint.model.fact import Fact
from eksnglint.model.group import NodeGroup
from eksnglint.model.secrets import redact
from eksnglint.model.setting import Place, Setting, Whose
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory

_OWNERS = {
    Whose.EKS: "EKS",
    Whose.EC2: "EC2",
    Whose.IMAGE: "the image",
    Whose.KUBERNETES: "Kubernetes",
}


class Subject(NamedTuple):
    group: NodeGroup
    inventory: Inventory
    environment: str

    @property
    def span(self) -> Span:
        return self.group.place.at_key().in_own_code().span

    def default(self, value: Any, whose: Whose | None, place: Place | None = None) -> Fact:
        owner = whose and _OWNERS.get(whose, str(self.group.launcher))
        return Fact(value, place, note=f"default of {owner}" if owner else "a default")

    def fact(self, setting: Setting[Any]) -> Fact:
        place = setting.place if setting.place.written.sites else None
        if setting.unknown or (isinstance(setting.value, str) and HOLE in setting.value):
            return unknown(setting.reason, place)
        if setting.value is None or setting.value == "":
            return Fact(None, place)
        if setting.given:
            return Fact(setting.value, place, is_typed=place is not None)
        return self.default(setting.value, setting.whose, place)

    def or_default(self, setting: Setting[Any], value: Any, whose: Whose) -> Fact:
        fact = self.fact(setting)
        is_unset = fact.value is None and not fact.unknown
        return self.default(value, whose, fact.place) if is_unset else fact


def unknown(why: str = "", place: Place | None = None) -> Fact:
    return Fact(None, place, note=why, unknown=True)


def free_text(value: str | None, place: Place, key: str = "") -> Fact:
    """Text of the user's own choosing, such as a label's value, which may be a secret."""
    if value is None or HOLE in value:
        return unknown(place=place)
    if redact(f'{key}="{value}"') != f'{key}="{value}"':
        return unknown("it looks secret", place)
    return Fact(value, place, is_typed=True)
