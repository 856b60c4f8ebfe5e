"""The blocks that name resource addresses, and where a fix can add a `moved` block."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.hcl import syntax as ast
from eksnglint.model.change import AddMoves, Move
from eksnglint.model.inventory import Inventory
from eksnglint.model.setting import Place
from eksnglint.model.span import Span
from eksnglint.terraform.module import Module
from eksnglint.workspace.store import is_within


class Placement(NamedTuple):
    """With neither a change nor a reason, the move is written already."""

    change: AddMoves | None = None
    held_back: str = ""


def address_in(module: Module, block: ast.Block, name: str) -> str | None:
    """The address that one argument gives, from the root."""
    if not (attribute := block.body.attributes.get(name)):
        return None
    text = attribute.value.span.text.strip()
    text = text[1:-1].replace('\\"', '"') if text.startswith('"') else text
    return module.prefix + re.sub(r'("[^"]*")|\s+', r"\1", text)


def _blocks(inventory: Inventory, type: str) -> Iterator[tuple[Module, ast.Block]]:
    for module in inventory.declarations:
        if isinstance(module, Module):
            yield from ((module, block) for block in module.configuration.every(type))


def written_moves(inventory: Inventory) -> list[Move]:
    return [
        Move(old, new)
        for module, block in _blocks(inventory, "moved")
        if (old := address_in(module, block, "from")) and (new := address_in(module, block, "to"))
    ]


def placement(move: Move, why: str, call: Place, edit: Span, inventory: Inventory) -> Placement:
    """How to write a move, given from the root, that an edit to a call's arguments needs.

    It goes into the module that holds the edit, so that both reach the same callers.
    """
    if move in written_moves(inventory):
        return Placement()
    if clash := next(_clashes(move, inventory), None):
        where = f"{clash.site.entry.path}:{clash.site.entry.line}"
        reason = (
            f"the {clash.type} block at {where} names this resource too; remove it once applied"
        )
        return Placement(held_back=reason)
    steps = [step for step in reversed(call.lineage()) if step.sites]
    holders = [step for step in steps if is_within(edit.source.path, _folder(step))]
    home = max(holders, key=lambda step: len(_folder(step))) if holders else steps[0]
    site = home.sites[-1]
    if not home.is_declaration and site.syntax != "json":
        return Placement(
            held_back="the moved block that it needs has no place in Terragrunt inputs"
        )
    if site.syntax == "json" or not site.entry.source.is_editable:
        return Placement(held_back=f"the moved block that it needs cannot go in {site.entry.path}")
    prefix = f"{home.parent.name}." if home.parent else ""
    own = Move(*(address.removeprefix(prefix) for address in move))
    if "[*]" in own.old:
        reason = "it needs a moved block for each instance of the call, and those are not known"
        return Placement(held_back=reason)
    return Placement(AddMoves(home, (own,), why))


def _folder(call: Place) -> str:
    return os.path.dirname(call.sites[-1].entry.source.path)


def _clashes(move: Move, inventory: Inventory) -> Iterator[ast.Block]:
    """Blocks that name either address, its whole resource, or an instance by an expression."""
    for type in ("moved", "import", "removed"):
        for module, block in _blocks(inventory, type):
            named = filter(None, (address_in(module, block, name) for name in ("from", "to")))
            if any(_may_name(written, address) for written in named for address in move):
                yield block


def _may_name(written: str, address: str) -> bool:
    literal_parts = re.split(r'\[(?!\d+\]|"[^"$]*"\])[^\]]*\]', written)
    pattern = r"\[[^\]]*\]".join(map(re.escape, literal_parts))
    return any(re.fullmatch(pattern, form) for form in (address, address.rpartition("[")[0]))
