"""Which launch template a group gets from v18 on, and how the group refers to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from eksnglint.model.change import AddEntries
from eksnglint.model.dropped import BrokenReference, Dropped
from eksnglint.model.group import TemplateKind
from eksnglint.model.setting import Presence, Setting
from eksnglint.resources.made import block, computed, default, first
from eksnglint.resources.resource import Resource
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Value, is_empty

# "undecided" means that a template is attached, but it is unknown whether the module builds it.
Choice = TemplateKind | Literal["undecided"]


def _name(inputs: GroupInputs) -> Setting[str]:
    """Returns the template name that v18 attaches.

    The root module defaults it to the group's key.
    """
    node = inputs.node("launch_template_name")
    return node.string().otherwise("" if inputs.call.submodule else inputs.key or "*")


def kind_of(inputs: GroupInputs) -> Choice:
    creates = inputs.boolean("create_launch_template").value
    uses: bool | None = True
    if inputs.kind == "managed" and inputs.traits.has_template_switch:
        uses = inputs.boolean("use_custom_launch_template").value
    elif inputs.kind == "managed":
        name = _name(inputs)
        is_named = True if name.surely_asked else None if name.unknown else bool(name.value)
        uses = (
            is_named
            if creates is False or not inputs.traits.attaches_unnamed_template
            else creates or is_named or None
        )
    if uses is False:
        return "none"
    if uses is None:
        return "unknown"
    return "undecided" if creates is None else "generated" if creates else "outside"


def _reference_key(inputs: GroupInputs) -> str:
    return "launch_template_id" if inputs.traits.has_template_switch else "launch_template_name"


def reference(inputs: GroupInputs, kind: Choice, own: Resource, prefix: str = "") -> Value:
    """Returns the group's launch template block. `own` is the template the module would build."""
    switches = [
        inputs.switch(key) for key in ("create_launch_template", "use_custom_launch_template")
    ]
    if kind == "none":
        inputs.switch("launch_template_name")
        return NULL
    key, place = _reference_key(inputs), inputs.group.place
    version = inputs.sent("launch_template_version")
    if kind == "outside":
        given = inputs.sent(key)
        if not inputs.traits.has_template_switch and inputs.node(key).absent and inputs.key:
            given = default(inputs.key, inputs.node(key).place)
        arguments = {
            prefix + key.removeprefix("launch_template_"): given,
            "version": version_or_default(version, inputs.node(key), "$Default"),
        }
        return block(place, arguments)
    identity = own.attribute("id")._replace(sites=tuple(s for on in switches for s in on.sites))
    version = first(version, own.attribute("default_version"))
    if kind == "generated":
        return block(place, {f"{prefix}id": identity, "version": version})
    presence = Presence.CERTAIN if kind == "undecided" else Presence.MAYBE
    # Each edit to the template shows in its latest version, whichever version the group uses.
    candidates = identity, version, own.attribute("latest_version"), inputs.sent(key)
    return computed("either", *switches, *candidates, presence=presence)


def version_or_default(version: Value, template: Cursor, otherwise: str) -> Value:
    """Returns the version sent with an external template. A default is located at `template`."""
    if not is_empty(version) or not template.string().asked:
        return version
    return default(otherwise, template.place.at_key()._replace(name="launch_template_version"))


def broken_reference(inputs: GroupInputs, kind: Choice) -> Iterator[Dropped]:
    creates = inputs.boolean("create_launch_template")
    reference = inputs.node(_reference_key(inputs)).string()
    by_id = inputs.traits.has_template_switch
    no_template = "use_custom_launch_template = false" if by_id else 'launch_template_name = ""'
    keys = creates.name, reference.name, no_template if inputs.kind == "managed" else ""
    if by_id and reference.asked and kind == "generated":
        change = None if creates.given else AddEntries(inputs.group.place, {creates.name: False})
        yield Dropped(reference, BrokenReference("own-template-wins", *keys, change))
    elif by_id and reference.surely_asked and kind == "none":
        yield Dropped(reference, BrokenReference("none-attached", *keys))
    elif kind == "outside" and (reference.unset if by_id else not _name(inputs).place.sites):
        yield Dropped(creates, BrokenReference("no-id" if by_id else "no-name", *keys))
