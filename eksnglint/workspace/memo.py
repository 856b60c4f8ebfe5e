"""Work that the jobs of a run need not repeat, as with a module that many roots call."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_ENTRIES = 2000


class Memo:
    """A least-recently-used cache. A key must include everything that its result depends on."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()  # Another process starts afresh.

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        found: T = self._known.pop(key) if key in self._known else compute()
        self._known[key] = found
        if len(self._known) > _MOST_ENTRIES:
            del self._known[next(iter(self._known))]
        return found
