"""The Terraform files of one folder as one text, and what a text search of them shows."""

from __future__ import annotations

import os
import re
from functools import cached_property

from eksnglint.model import limits
from eksnglint.workspace import addresses, names
from eksnglint.workspace.store import Store

_COMMENT = r"(?:/\*.*?\*/\s*)?"
_SOURCE = re.compile(
    rf'source(?<![\w-]source)"?\s*{_COMMENT}[=:]\s*{_COMMENT}(?:"([^"\n]*)"|[\w(<])'
)
_BLOCK = r'\n[ \t]*+(module|resource|data|locals|variable|output|terraform)\b[ \t]*["\w{]'
_STRING_OR_NOT_CODE = (
    r'("(?:[^"\\\n]++|\\.)*+")|#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)'
    r"|<<-?(\w++)[ \t]*\n(?s:.*?)(?:(?m:^[ \t]*+\2[ \t]*$)|\Z)"
)
_DEFAULT_ENCRYPTION = r'resource\s+"?aws_ebs_encryption_by_default\b[^{]*\{([^}]*)'
_SWITCH = r'\b(?:count|for_each|provider)\s*=|\benabled\s*=\s*+(?!"?true\b)'
_VARIABLE = r'variable\s+"?([\w-]+)'


def _module_blocks(text: str) -> str:
    """Returns the text of the module blocks, each up to the start of the next block."""
    parts = re.split(_BLOCK, text)
    return "\n".join(
        body for kind, body in zip(parts[1::2], parts[2::2], strict=True) if kind == "module"
    )


class Folder:
    def __init__(self, store: Store, path: str) -> None:
        self._store, self._path = store, path
        self.files = {
            store.real_path(file) if entry.is_link else file
            for entry in store.readable_entries(path)
            if names.is_configuration(entry.name) and not entry.is_folder
            for file in [os.path.join(path, entry.name)]
        }
        texts = [store.peek(file) for file in sorted(self.files)]
        self.is_unreadable = any(text is None or len(text) > limits.FILE_BYTES for text in texts)
        self.text = "".join(f"\n{text.lstrip(chr(0xFEFF))}" for text in texts if text)

    @cached_property
    def _sources(self) -> set[str]:
        """Every possible module source, even in a comment. A computed source is an empty string."""
        return {"" if "${" in source else source for source in _SOURCE.findall(self.text)}

    def _folders(self, sources: set[str]) -> set[str]:
        local = filter(addresses.is_local, sources)
        return {self._store.real_path(os.path.join(self._path, source)) for source in local}

    @cached_property
    def calls(self) -> set[str]:
        """Every local module that it may call."""
        return self._folders(self._sources)

    @cached_property
    def remote_sources(self) -> list[str]:
        # A provider's source has two parts.
        return sorted(
            s for s in self._sources if s.count("/") > 1 or ":" in s if not addresses.is_local(s)
        )

    @property
    def _has_json(self) -> bool:
        return any(file.endswith(".json") for file in self.files)

    @cached_property
    def sure_sources(self) -> set[str]:
        """The sources of module blocks, excluding those in comments and heredocs."""
        if self._has_json:
            return self._sources
        return set(_SOURCE.findall(_module_blocks(self._code)))

    def surely_calls(self, folder: str) -> bool:
        return folder in self._folders(self.sure_sources)

    @cached_property
    def computes_a_source(self) -> bool:
        """Whether a module's source is an expression, which OpenTofu allows."""
        if "" not in self._sources or "module" not in self.text:
            return False
        blocks = self.text if self._has_json else _module_blocks(self.text)
        return any(not source or "${" in source for source in _SOURCE.findall(blocks))

    @cached_property
    def variables(self) -> set[str]:
        return set(re.findall(_VARIABLE, self.text))

    @cached_property
    def encrypts_by_default(self) -> bool:
        """Whether default EBS encryption is declared unconditionally, judging by the text alone."""
        if "aws_ebs_encryption_by_default" not in self.text:
            return False
        return any(
            not re.search(_SWITCH, body) for body in re.findall(_DEFAULT_ENCRYPTION, self._code)
        )

    @cached_property
    def _code(self) -> str:
        return re.sub(_STRING_OR_NOT_CODE, lambda found: found[1] or " ", self.text)

    @property
    def has_backend(self) -> bool:
        return bool(re.search(r'backend\s+"\w+"\s*\{', self.text))
