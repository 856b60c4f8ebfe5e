"""Checks that an edit is safe for the values and readers that a second lint would not cover."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from eksnglint.fix.sharing import Sharing
from eksnglint.model import change as changes
from eksnglint.model.change import UNKNOWN_GIB, Change, Proposal
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place, Site
from eksnglint.model.span import Span
from eksnglint.terraform.graph import Graph
from eksnglint.values.usage import Usage
from eksnglint.workspace.names import CONFIGURATION_SUFFIXES, is_configuration

_LITERAL = r"""[\w./+-]*|"[^"$%]*"|'[^']*'|\[\s*\]|\{\s*\}"""
_PLAIN_REFERENCE = r"[\w.-]+"
# Matches a number in a conditional's branch, a map's value or a fallback argument.
_CHOSEN_NUMBER = (
    r"(?m)(?:[?:]|(?<![=!<>])=|(?:lookup|try|coalesce)\([^()]*,)\s*(\d{1,5})\s*(?=[:,)}]|$)"
)


class Safety:
    def __init__(self, graph: Graph, declarations: Iterable[Span], usage: Usage) -> None:
        self.usage = usage
        self.sharing = Sharing(graph, declarations, usage)

    def objection(self, proposal: Proposal, group: NodeGroup | None) -> str:
        """Returns why `--fix` must not make the edit, or "" if it may."""
        reasons = (
            _pinned(proposal, group),
            self._moves_for_every_caller(proposal),
            *(self._against(change, group) for change in proposal.changes),
            *(self.sharing.by_alias(_place_of(change)) for change in proposal.changes),
            *(self.sharing.of_template(_place_of(change)) for change in proposal.changes),
            ""
            if _moves_whole(proposal)
            else "the value would move into a block that is computed by an expression",
            self._serves_any_image(proposal, group),
            _may_shrink(proposal, group),
        )
        return next(filter(None, reasons), "")

    def _against(self, change: Change, group: NodeGroup | None) -> str:
        match change:
            case changes.AddEntries(container, entries):
                return (
                    _discarded(container, entries)
                    or self.usage.why_rigid(_body_of(container))
                    or self.sharing.of_keys(container, entries, group)
                )
            case changes.AddMoves():
                return ""
            case changes.AddItem(container, _):
                return self.usage.why_rigid(_body_of(container))
            case changes.ReplaceEntry(place, entries):
                if not entries and place.parent and place.parent.allowed_keys is not None:
                    return f"a variable's type declares {place.name}, and may require it"
                return _discarded(place.parent, entries) or self._needs_key(place)
            case changes.RenameKey(place, name):
                return _discarded(place.parent, [name]) or self._needs_key(place)
            case changes.SetValue(place, _):
                written = (place.handed_on or place.sites[-1]).value
                is_computed = len(place.sites) > 1 and not place.handed_on
                if is_computed or not re.fullmatch(_LITERAL, written.text):
                    return f"{place.name} is computed by an expression"
                return self._needs_value(written, place, group)
        return self._needs_value(change.span, change.place, group)

    def _needs_value(self, written: Span, place: Place, group: NodeGroup | None) -> str:
        return self.sharing.of_value(written, place) or self.sharing.of_keys(
            place, [place.name], group
        )

    def _serves_any_image(self, proposal: Proposal, group: NodeGroup | None) -> str:
        """Returns an objection if the edit ties a module to the AMI type that its callers now
        pick.
        """
        if not (proposal.depends_on_image and group):
            return ""
        places = group.image.type.place, *group.image.chosen_at
        if not (typed := [place.sites[0] for place in places if place.sites]):
            return ""
        is_fixed_in_place = len(typed) == 1 and typed[0].entry.source is group.place.span.source
        if not is_fixed_in_place and group.image.may_be_patched():
            return "values that eksnglint cannot read may select another AMI or device"
        # These are the module folders, from the one that declares the group out to the root.
        modules = [_folder(step.sites[-1].entry) for step in group.call.lineage() if step.sites]
        homes = {_folder(site.entry) for site in typed}
        is_default = any(
            found.is_variable for site in typed for found in self.usage.definitions(site.value)
        )
        is_computed = any(_computes(site) for place in places for site in place.sites)
        is_in_terragrunt = any(site.entry.source.path.endswith(".hcl") for site in typed)
        for place in map(_place_of, proposal.changes):
            span = place.body.span if place.body else place.written.sites[-1].entry
            if not is_configuration(os.path.basename(span.source.path)):
                continue
            depth = modules.index(_folder(span)) if _folder(span) in modules else len(modules)
            is_called = any(module != _folder(span) for module in modules[depth:])
            is_passed = is_default or is_computed or not homes.issubset(modules[: depth + 1])
            if (is_called and is_passed) or is_in_terragrunt:
                return "the right device depends on the AMI type, which the module's caller chooses"
        return ""

    def _moves_for_every_caller(self, proposal: Proposal) -> str:
        """Returns an objection if the edit pairs a `moved` block with a variable's default.

        Callers can override the default, but not the block.
        """
        calls = [
            change.place for change in proposal.changes if isinstance(change, changes.AddMoves)
        ]
        if not any(call.parent for call in calls):
            return ""
        sites = (site for change in proposal.changes for site in _place_of(change).sites[:1])
        if any(found.is_variable for site in sites for found in self.usage.definitions(site.entry)):
            return "callers may override this default, and the moved block would be wrong for them"
        return ""

    def _needs_key(self, place: Place) -> str:
        """Returns an objection if another expression may read this key, or a type may require
        it.
        """
        entry = place.sites[-1].entry
        if reason := self.usage.why_rigid(entry):
            return reason
        is_code = entry.source.path.endswith((*CONFIGURATION_SUFFIXES, ".hcl"))
        # The key is written in the declaration itself.
        if is_code and not self.usage.definitions(entry):
            return ""
        return self.sharing.of_entry(entry, place.name)


def _computes(site: Site) -> bool:
    """Whether the value is an expression, whose result may vary with the module's variables."""
    as_it_is = rf"(?:{_LITERAL})|\[\s*(?:(?:{_LITERAL})\s*,?\s*)\]"
    return site.syntax == "hcl" and not re.fullmatch(as_it_is, site.value.text)


def _folder(span: Span) -> str:
    return os.path.dirname(span.source.path)


def _place_of(change: Change) -> Place:
    if isinstance(change, changes.AddEntries | changes.AddItem):
        return change.container
    return change.place


def _body_of(container: Place) -> Span | None:
    return container.body.span if container.body else None


def _discarded(container: Place | None, keys: Iterable[str]) -> str:
    allowed = container.allowed_keys if container else None
    lost = [key for key in keys if allowed is not None and key not in allowed]
    return f"a variable's type would discard {lost[0]}" if lost else ""


def _pinned(proposal: Proposal, group: NodeGroup | None) -> str:
    version = group.template.version.value if group and group.template.attached else None
    if version and version.isdigit() and proposal.replaces_nodes and not proposal.unsafe:
        return f"the group is pinned to version {version} of its launch template"
    return ""


def _may_shrink(proposal: Proposal, group: NodeGroup | None) -> str:
    """Returns an objection if an unresolved size has a branch that would shrink the data volume."""
    volume = group.data_volume if group and proposal.delivers_gib == UNKNOWN_GIB else None
    if not (group and volume and (present := volume.size.value)):
        return ""
    written = "\n".join(site.value.text for site in group.asked_disk_size.place.sites)
    least = min(map(int, re.findall(_CHOSEN_NUMBER, written)), default=present)
    return (
        f"it may shrink {volume.device} from {present} to {least} GiB"
        if 0 < least < present
        else ""
    )


def _moves_whole(proposal: Proposal) -> bool:
    """Whether a moved value lands where it takes effect for all values of the variables."""
    removed = [
        c.place for c in proposal.changes if isinstance(c, changes.ReplaceEntry) and not c.entries
    ]
    targets = [
        c[0]
        for c in proposal.changes
        if isinstance(c, changes.AddEntries | changes.AddItem | changes.SetValue)
    ]
    for target in targets if removed else ():
        own = [
            step for step in target.lineage() if not any(step is s for s in removed[0].lineage())
        ]
        for site in (site for step in own for site in step.sites):
            is_literal = site.syntax != "hcl" or site.value.text[0] in '{["0123456789'
            # Linting again cannot tell whether an unknown expression still means the same there.
            is_followed = (
                re.fullmatch(_PLAIN_REFERENCE, site.value.text)
                and proposal.delivers_gib != UNKNOWN_GIB
            )
            if not (is_literal or is_followed):
                return False
    return True
