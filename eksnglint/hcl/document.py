"""A file's top-level blocks, each parsed only when it is first needed."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, partial

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.parser import Parser
from eksnglint.hcl.scanner import mask_file
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import Source, Span

_HEADER = re.compile(r'\s*+([\w-]++)((?:[ \t]*+(?:"_*"|[\w-]++))*+)[ \t]*\{')
_LABEL = re.compile(r'"_*"|[\w-]+')
# Typos that show without parsing: a character that HCL does not use, or `=` with no value.
_SUSPECT = re.compile(r"[@$`';\\^~]|=[ \t]*(?:[\n,}]| =)")


class LazyBlock:
    def __init__(
        self, type: str, labels: tuple[str, ...], span: Span, parse: Callable[[], ast.Block]
    ) -> None:
        self.type, self.labels, self.span, self._parse = type, labels, span, parse

    @staticmethod
    def ready(block: ast.Block) -> LazyBlock:
        return LazyBlock(block.type, block.labels, block.site.entry, lambda: block)

    @cached_property
    def parsed(self) -> ast.Block:
        return self._parse()


def read_body(source: Source, trees: TreeCache) -> ast.BlockBody:
    parser = Parser(source, trees)
    return trees.built.once(("body", source), lambda: parser.body(mask_file(source)[0], 0))


def read_blocks(source: Source, trees: TreeCache) -> list[LazyBlock]:
    masked, closes = mask_file(source)
    parser = Parser(source, trees)

    def parse(start: int, end: int) -> ast.Block:
        return parser.body(masked[start:end], start).blocks[0]

    blocks, done = [], 0
    for end in closes:
        header = _HEADER.match(masked, done, end)
        if not header:
            break
        labels = tuple(
            source.text[label.start() : label.end()].strip('"')
            for label in _LABEL.finditer(masked, *header.span(2))
        )
        start, done = header.start(1), end
        blocks.append(
            LazyBlock(header[1], labels, Span(source, start, end), partial(parse, start, end))
        )
    if masked[done:].strip() or _SUSPECT.search(masked):
        return [LazyBlock.ready(block) for block in parser.body(masked, 0).blocks]
    return blocks
