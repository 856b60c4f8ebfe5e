"""Remembers parse trees, so that a second run need not load the parser at all."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar
from weakref import WeakKeyDictionary

from eksnglint.hcl import grammar
from eksnglint.hcl.lalr import Tree
from eksnglint.model.span import Source
from eksnglint.version import __version__
from eksnglint.workspace import cache as disk
from eksnglint.workspace.memo import Memo

T = TypeVar("T")

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class TreeCache:
    """A cache of parse trees, keyed by masked text, so it holds no user strings or comments."""

    def __init__(self, on_disk: bool = False) -> None:
        self._on_disk = on_disk
        self._by_source: WeakKeyDictionary[Source, dict[str, Tree]] = WeakKeyDictionary()
        self._changed: set[Source] = set()
        # Results built from whole files, which many jobs, environments and fixes share.
        self.built = Memo()

    def build(self, source: Source, masked: str, builder: Callable[[Tree], T]) -> T:
        """Applies `builder` to the text's tree, and reparses if a cached tree fails."""
        if source not in self._by_source:
            self._by_source[source] = _stored(source) if self._on_disk else {}
        trees = self._by_source[source]
        if masked in trees:
            with suppress(Exception):
                if _spans(trees[masked], masked):
                    return builder(trees[masked])
        trees[masked] = _parsed(masked, self._on_disk)
        self._changed.add(source)
        return builder(trees[masked])

    def save(self) -> None:
        for source in self._changed if self._on_disk else ():
            with suppress(RecursionError):  # A tree that deep has been refused already.
                text = _ENCODER.encode(self._by_source[source])
                disk.write(_entry_name(source), text.encode())
        self._changed.clear()


@lru_cache(maxsize=2048)  # With strings masked, many blocks have the same text.
def _parsed(masked: str, uses_cache: bool) -> Tree:
    return grammar.parse(masked, uses_cache)


def forget() -> None:
    _parsed.cache_clear()


def _stored(source: Source) -> dict[str, Tree]:
    with suppress(ValueError, RecursionError):
        if isinstance(trees := json.loads(disk.read(_entry_name(source)) or b"{}"), dict):
            return trees
    return {}


def _spans(tree: Tree, masked: str) -> bool:
    """Whether the tree's entries cover all of the text."""
    done = 0
    for _, start, end, _ in tree[3]:
        if masked[done:start].strip():
            return False
        done = end
    return not masked[done:].strip()


def _entry_name(source: Source) -> str:
    """Returns a file's cache entry name. Collisions are safe, as trees are keyed by full text."""
    checksum = zlib.crc32(source.text.encode(errors="replace"))
    return f"trees-{__version__}-{grammar.fingerprint()}-{len(source.text):x}-{checksum:08x}"
