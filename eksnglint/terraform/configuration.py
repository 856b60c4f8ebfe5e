"""The blocks of one module folder, with override files applied."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from eksnglint.hcl import json_syntax
from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import LazyBlock, read_blocks
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import InputError, Notice, Source
from eksnglint.workspace.files import Files
from eksnglint.workspace.names import is_configuration

_LABEL_COUNTS = {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "locals": 0}
_OVERRIDE = re.compile(r"(^|_)override\.(tf|tofu)(\.json)?$")
_AFTER_A_KEY = re.compile(r'\s*(=|":|"\s|/\*)')


class Configuration:
    def __init__(
        self, folder: str, files: Files, trees: TreeCache, added: Mapping[str, str | Source] = {}
    ) -> None:
        """`added` maps the name of each file that Terragrunt adds to its path or its text."""
        self.folder = folder
        self.errors: list[Notice] = []
        self.unchecked: list[Notice] = []
        self._blocks: dict[tuple[str, ...], list[LazyBlock]] = {}
        # Declarations that a later one of the same name hides.
        self._hidden: dict[tuple[str, ...], list[LazyBlock]] = {}
        self._labels: dict[tuple[str, ...], dict[str, None]] = {}
        held = {name: os.path.join(folder, name) for name in files.names_in(folder)} | dict(added)
        names = [name for name in held if is_configuration(name)]
        # OpenTofu reads `x.tofu` in place of `x.tf`.
        shadowed = {re.sub(r"\.tofu(?=(\.json)?$)", ".tf", n) for n in names if ".tofu" in n}
        for name in sorted(set(names) - shadowed, key=lambda n: (bool(_OVERRIDE.search(n)), n)):
            file = held[name]
            try:
                source = files.read(file) if isinstance(file, str) else file
                for block in blocks_of(source, name, trees):
                    self._add(block, is_override=bool(_OVERRIDE.search(name)))
            except InputError as error:
                # Generated text may be invalid only because it contains unknown values.
                (self.errors if isinstance(file, str) else self.unchecked).append(error.notice)

    def _add(self, block: LazyBlock, is_override: bool) -> None:
        key = block.type, *block.labels
        for size, label in enumerate(key):
            self._labels.setdefault(key[:size], {})[label] = None
        known = self._blocks.setdefault(key, [])
        if known and block.type in ("module", "resource") and not is_override:
            self._hidden.setdefault(key, []).extend(known)
            known.clear()
        known.append(block)

    def names(self, *prefix: str) -> list[str]:
        """The labels that follow a block type and any earlier labels."""
        return list(self._labels.get(prefix, ()))

    def text(self, *key: str) -> str:
        """A block as written, for deciding whether it is worth parsing."""
        blocks = (*self._hidden.get(key, ()), *self._blocks.get(key, ()))
        return "\n".join(block.span.text for block in blocks)

    def hidden_by(self, *key: str) -> Iterator[Notice]:
        """Yields a notice for each earlier block with the same name, which is not checked."""
        for hidden in self._hidden.get(key, ()):
            last = self._blocks[key][0].span
            message = (
                f"is declared again at {last.path}:{last.line}, and only that declaration is "
                "checked"
            )
            yield Notice.at(hidden.span, f"{'.'.join(hidden.labels)} {message}")

    def block(self, *key: str) -> ast.Block | None:
        if key not in self._blocks:
            return None
        merged, *overrides = (block.parsed for block in self._blocks[key])
        for override in overrides:
            replaced = {block.nested_type for block in override.body.blocks}
            kept = [block for block in merged.body.blocks if block.nested_type not in replaced]
            attributes = {**merged.body.attributes, **override.body.attributes}
            merged = merged._replace(body=ast.BlockBody(attributes, kept + override.body.blocks))
        return merged

    def every(self, *key: str) -> list[ast.Block]:
        """Returns all blocks of a type that can repeat, such as `moved` and `provider`."""
        return [block.parsed for block in self._blocks.get(key, [])]

    def local(self, name: str) -> ast.Attribute | None:
        for block in reversed(self._blocks.get(("locals",), [])):
            sequels = block.span.text.split(name)[1:] if name else ()
            if any(map(_AFTER_A_KEY.match, sequels)) and name in block.parsed.body.attributes:
                return block.parsed.body.attributes[name]
        return None


def blocks_of(source: Source, name: str, trees: TreeCache) -> list[LazyBlock]:
    read = _json_blocks if name.endswith(".json") else read_blocks
    return trees.built.once((read, source), partial(read, source, trees))


def _json_blocks(source: Source, trees: TreeCache) -> list[LazyBlock]:
    document = json_syntax.read_json(source, trees)
    return list(map(LazyBlock.ready, json_syntax.as_blocks(document, _LABEL_COUNTS)))
