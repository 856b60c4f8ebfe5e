"""Gives the old resources the addresses that `moved` blocks assign to them."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.model.content import Content, Form
from eksnglint.model.sent import Sent


def lies_under(address: str, outer: str) -> bool:
    return address == outer or address.startswith((f"{outer}.", f"{outer}["))


class Moves:
    def __init__(self, moves: Sequence[tuple[str, str]]) -> None:
        self._moves = moves
        self._done: dict[str, Content] = {}

    def address(self, address: str) -> str:
        """Returns the address after all moves. Moves can be chained, and each applies once."""
        pending = list(self._moves)
        while move := next((waiting for waiting in pending if _applies(waiting, address)), None):
            pending.remove(move)
            address = move[1] + address[len(move[0]) :]
        return address

    def applied_to(self, old: Sent) -> Sent:
        if not self._moves:
            return old
        return old._replace(
            resource=self.address(old.resource),
            cluster=self.address(old.cluster),
            settings=self._content(old.settings),
            template=self._content(old.template),
            unmodelled={name: self._content(content) for name, content in old.unmodelled.items()},
            written={
                name: written._replace(content=self._content(written.content))
                for name, written in old.written.items()
            },
        )

    def _content(self, content: Content) -> Content:
        is_resource = content.form in (Form.OBJECT, Form.MADE)
        if not content.parts and not is_resource:
            return content
        # Computed inputs are widely shared and, unlike settings, never shown, so they are cached.
        is_input = content.form is Form.COMPUTED
        if is_input and (done := self._done.get(content.digest)):
            return content._replace(parts=done.parts, digest=done.digest)
        parts = {key: self._content(part) for key, part in content.parts.items()}
        moved = content.rebuilt(parts, label=self.address(content.label) if is_resource else None)
        if is_input:
            self._done[content.digest] = moved
        return moved


def _applies(move: tuple[str, str], address: str) -> bool:
    source, target = move
    if target.endswith("]") and not source.endswith("]"):  # The move adds an instance key.
        return address == source or address.startswith(f"{source}.")
    return lies_under(address, source)
