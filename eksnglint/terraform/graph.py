"""The references in Terraform code, through every branch, whether or not it is taken.

It is read from the syntax tree, so a comment or a string is never taken for a reference. A block
is parsed only if its text holds the name that is asked about.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import read_body
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.setting import Site
from eksnglint.model.span import InputError, Source, Span
from eksnglint.model.text import Text
from eksnglint.terraform.configuration import blocks_of
from eksnglint.workspace.names import is_configuration


class Use(NamedTuple):
    """One reference, such as `local.groups.web` or `each.value.disk_size`."""

    steps: tuple[str, ...]  # The names and literal keys, up to the first computed key.
    span: Span
    attribute: Span  # The whole `name = expression` that contains the reference.
    holder: tuple[str, ...]  # The type and labels of its block, or `("local", name)`.

    def is_of(self, name: str) -> bool:
        wanted = tuple(name.split("."))
        return self.steps[: len(wanted)] == wanted


class KeyRead(NamedTuple):
    """An expression that takes a key out of a map."""

    key: str
    span: Span
    holder: tuple[str, ...]
    is_sure: bool  # False if the key only appears as a string, in a function call or a list.


class _Walk:
    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.key_reads: list[KeyRead] = []

    def body(self, body: ast.BlockBody, holder: tuple[str, ...]) -> None:
        for name, attribute in body.attributes.items():
            self._holder = ("local", name) if holder == ("locals",) else holder or ("input", name)
            self._attribute = attribute.site.entry
            self._visit(attribute.value)
        for block in body.blocks:
            self.body(block.body, holder or (block.type, *block.labels))

    def _visit(self, node: object) -> None:
        if isinstance(node, ast.Name | ast.Access | ast.Splat):
            self._reference(node)
        elif isinstance(node, ast.Call):
            self._call(node)
        elif isinstance(node, tuple) and not isinstance(node, Span | Text | Site):
            for position, part in enumerate(node):
                if type(node) is tuple and position and (key := _string(part)):
                    self._read(key, part.span, is_sure=False)
                self._visit(part)

    def _call(self, call: ast.Call) -> None:
        for position, argument in enumerate(call.arguments):
            if position and (key := _string(argument)):
                self._read(key, argument.span, is_sure=(call.name, position) == ("lookup", 1))
            self._visit(argument)

    def _reference(self, whole: ast.Name | ast.Access | ast.Splat) -> None:
        keys: list[str | ast.Expr] = []
        node: ast.Expr = whole
        while isinstance(node, ast.Access | ast.Splat):
            keys[:0] = [node.key] if isinstance(node, ast.Access) else node.keys
            node = node.target
        names = [key if isinstance(key, str) else _string(key) for key in keys]
        # `var.size` names a variable, and takes no key out of a map.
        is_named = isinstance(node, ast.Name) and node.name in ("var", "local")
        for name in filter(None, names[is_named:]):
            self._read(name, whole.span, is_sure=True)
        for key in keys:
            self._visit(key)
        if isinstance(node, ast.Name):
            known = names[: names.index(None)] if None in names else names
            steps = (node.name, *filter(None, known))
            self.uses.append(Use(steps, whole.span, self._attribute, self._holder))
        else:
            self._visit(node)

    def _read(self, key: str, span: Span, is_sure: bool) -> None:
        self.key_reads.append(KeyRead(key, span, self._holder, is_sure))


def uses_within(block: ast.Block) -> list[Use]:
    walk = _Walk()
    walk.body(block.body, (block.type, *block.labels))
    return walk.uses


def _string(node: object) -> str | None:
    if isinstance(node, ast.Template) and len(node.parts) == 1 and isinstance(node.parts[0], Text):
        return node.parts[0].chars
    return None


class Graph:
    def __init__(self, sources: Callable[[], Iterable[Source]], trees: TreeCache) -> None:
        """`sources` may give files of any kind. Those of Terraform and Terragrunt are read."""
        self._sources, self._trees = sources, trees
        self._walks: dict[Span, _Walk] = {}

    def uses_of(self, name: str, folder: str = "") -> Iterator[Use]:
        """Yields the references to a name such as `local.groups`, only in `folder` if given."""
        for walk in self._holding(name.rpartition(".")[2], folder):
            yield from (use for use in walk.uses if use.is_of(name))

    def reads_of(self, key: str, folder: str = "") -> Iterator[KeyRead]:
        for walk in self._holding(key, folder):
            yield from (read for read in walk.key_reads if read.key == key)

    def reads_key(self, key: str, folder: str = "") -> bool:
        return any(read.is_sure for read in self.reads_of(key, folder))

    def names_of(self, block_type: str, folder: str = "") -> set[str]:
        """Returns the names of the blocks of a type, such as `output`, that contain a reference."""
        walks = self._holding(block_type, folder)
        return {use.holder[1] for walk in walks for use in walk.uses if use.holder[0] == block_type}

    def _holding(self, word: str, folder: str) -> Iterator[_Walk]:
        for source in self._sources():
            is_wanted = not folder or os.path.dirname(source.path) == folder
            with suppress(InputError):  # The error is reported when the file is evaluated.
                yield from self._walks_of(source, word) if is_wanted and word in source.text else ()

    def _walks_of(self, source: Source, word: str) -> Iterator[_Walk]:
        name = os.path.basename(source.path)
        if name.endswith(".hcl"):
            whole = Span(source, 0, len(source.text))
            yield self._walk(whole, lambda: read_body(source, self._trees), ())
        elif is_configuration(name):
            blocks = blocks_of(source, name, self._trees)
            for block in (block for block in blocks if word in block.span.text):
                holder = block.type, *block.labels
                yield self._walk(block.span, lambda block=block: block.parsed.body, holder)

    def _walk(
        self, span: Span, body: Callable[..., ast.BlockBody], holder: tuple[str, ...]
    ) -> _Walk:
        if span not in self._walks:
            walk = _Walk()
            walk.body(body(), holder)
            self._walks[span] = walk
        return self._walks[span]
