"""Writes `moved` blocks, for `--fix` and `upgrade`."""

from __future__ import annotations

from collections.abc import Iterable

from eksnglint.fix.insert import Splice
from eksnglint.model.change import Move
from eksnglint.model.span import Span


def moved_blocks(moves: Iterable[Move], step: str) -> str:
    """Returns the text of the `moved` blocks. `step` is one level of indentation."""
    return "\n\n".join(
        f"moved {{\n{step}from = {move.old}\n{step}to   = {move.new}\n}}" for move in moves
    )


def after_block(block: Span, text: str) -> Splice:
    """Inserts text a blank line below a top-level block, after any comment on its last line."""
    rest = block.source.text[block.end : block.source.line_end(block.end)]
    is_in_a_comment = "/*" in rest and "*/" not in rest.rpartition("/*")[2]
    end = block.end if is_in_a_comment else block.end + len(rest)
    return Span(block.source, end, end), f"\n\n{text}"
