"""python-hcl2's grammar, as tables that are built with the package."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder

from eksnglint.hcl.lalr import Machine, Tree
from eksnglint.workspace import cache as disk

# Increase this when `table_builder` changes its format, so that older files are not read.
_LAYOUT = 2


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


@cache
def fingerprint() -> str:
    """Returns a checksum of the grammar, without importing python-hcl2."""
    spec = PathFinder.find_spec("hcl2")
    assert spec and spec.origin
    grammar = _content(os.path.join(os.path.dirname(spec.origin), "hcl2.lark"))
    return f"{zlib.crc32(grammar):08x}"


def shipped_tables() -> str:
    return os.path.join(os.path.dirname(__file__), f"tables-{_LAYOUT}-{fingerprint()}.json")


@cache
def parser(uses_cache: bool = True) -> Machine:
    with suppress(FileNotFoundError):
        return Machine(_content(shipped_tables()))
    name = os.path.basename(shipped_tables())
    if uses_cache and (stored := disk.read(name)):
        with suppress(Exception):  # Any fault in a cache entry counts as a cache miss.
            (found := Machine(stored)).parse("a = [{ b = c(1) }]\n")
            return found
    from eksnglint.hcl import table_builder

    tables = table_builder.build_tables()
    if uses_cache:
        disk.write(name, tables)
    return Machine(tables)


def parse(text: str, uses_cache: bool = True) -> Tree:
    return parser(uses_cache).parse(text + "\n")
