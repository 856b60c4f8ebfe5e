"""Where a fix can add a `moved` block."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from eksnglint.model.change import AddMoves, Move
from eksnglint.model.setting import Place
from eksnglint.model.span import Span
from eksnglint.resources.inventory import Inventory
from eksnglint.workspace.store import is_within


class Placement(NamedTuple):
    """Where a move goes. With neither a change nor a reason, the move is already written."""

    change: AddMoves | None = None
    held_back: str = ""


def placement(move: Move, why: str, call: Place, edit: Span, inventory: Inventory) -> Placement:
    """Decides where to write the `moved` block that an edit to a call's arguments needs.

    `move` has addresses from the root. The block goes into the module that holds the edit, so that
    both reach the same callers.
    """
    table = inventory.resources
    if move in table.address_changes().moved:
        return Placement()
    for written, type, block in table.named_addresses():
        if any(_may_name(written, address) for address in move):
            where = f"the {type} block at {block.path}:{block.line}"
            return Placement(
                held_back=(
                    f"{where} also refers to this resource; apply that block, then remove it"
                )
            )
    steps = [step for step in reversed(call.lineage()) if step.sites]
    holders = [step for step in steps if is_within(edit.source.path, _folder(step))]
    home = max(holders, key=lambda step: len(_folder(step))) if holders else steps[0]
    site = home.sites[-1]
    if not home.is_declaration and site.syntax != "json":
        return Placement(held_back="it needs a moved block, which cannot go in Terragrunt inputs")
    if site.syntax == "json" or not site.entry.source.is_editable:
        return Placement(held_back=f"it needs a moved block, which cannot go in {site.entry.path}")
    prefix = f"{home.parent.name}." if home.parent else ""
    own = Move(*(address.removeprefix(prefix) for address in move))
    if "[*]" in own.old:
        reason = "it needs a moved block for each instance of the call, and those are not known"
        return Placement(held_back=reason)
    return Placement(AddMoves(home, (own,), why))


def _folder(call: Place) -> str:
    return os.path.dirname(call.sites[-1].entry.source.path)


def _may_name(written: str, address: str) -> bool:
    """Whether `written` is the address, its whole resource, or a computed instance of it."""
    literal_parts = re.split(r'\[(?!\d+\]|"[^"$]*"\])[^\]]*\]', written)
    pattern = r"\[[^\]]*\]".join(map(re.escape, literal_parts))
    return any(re.fullmatch(pattern, form) for form in (address, address.rpartition("[")[0]))
