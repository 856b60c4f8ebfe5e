"""Searches text that is never evaluated. What it finds makes a result unchecked, and no more."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from eksnglint.model.span import Source, Span
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.markers import SCRIPT_SUFFIXES
from eksnglint.workspace.names import VARIABLE_SUFFIXES, is_configuration

# A comment, a description, or an argument that is switched off. None of these does anything.
_INERT = (
    r"(?m)(?:^|(?<=\s))(?:#|//(?=\s)).*|/\*\s(?s:.*?)\*/"
    r"""|\bdescription"?\s*[=:][ \t]*(?:<<-?(\w+)(?s:.*?)^\s*\1$|"""
    r"""[|>].*(?:\n([ \t]+).*(?:\n\2.*)*)?|"[^"\n]*"|.*)"""
    r"""|[\w.-]+"?\s*[=:]\s*"?false\b"""
)
_NETWORK = r'resource\s+"aws_vpc"|terraform-aws-modules/vpc/aws"'


@lru_cache(maxsize=256)
def _pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    spellings = ("[-_]".join(map(re.escape, re.split("[-_]", word))) for word in words)
    return re.compile("|".join(spellings), re.IGNORECASE)


def first_of(words: tuple[str, ...], span: Span) -> Span | None:
    """Where the text first has one of the words, in any case and with `-` or `_`."""
    if not words or not _pattern(words).search(span.text):
        return None
    active = re.sub(_INERT, lambda inert: " " * len(inert[0]), span.text)
    found = _pattern(words).search(active)
    return found and Span(span.source, span.start + found.start(), span.start + found.end())


class UnreadFiles:
    """Searches what may affect a job's cluster: its scripts, its YAML and its sibling roots."""

    def __init__(self, job: Job, index: Index) -> None:
        self._job, self._index = job, index

    def search(self, words: tuple[str, ...]) -> Span | None:
        job, index = self._job, self._index
        # The files that its code loads, such as a script for a provisioner or values for a chart.
        loaded = [
            source.path
            for source in index.files.sources()
            if not is_configuration(os.path.basename(source.path))
            and not source.path.endswith((*VARIABLE_SUFFIXES, ".hcl"))
        ]
        elsewhere = [path for name, path in job.tree_add_ons if _pattern(words).search(name)]
        paths = (*loaded, *job.yaml_files, *job.other_yaml, *self._scripts(), *elsewhere)
        return self._first_in(words, dict.fromkeys(paths)) or self._in_siblings(words)

    def _first_in(self, words: tuple[str, ...], paths: Iterable[str]) -> Span | None:
        sources = (Source(path, self._index.files.peek(path)) for path in paths)
        found = (first_of(words, Span(source, 0, len(source.text))) for source in sources)
        return next(filter(None, found), None)

    def _scripts(self) -> Iterator[str]:
        for folder in (self._job.folder, os.path.join(self._job.folder, "scripts")):
            entries = self._index.store.readable_entries(folder)
            names = sorted(entry.name for entry in entries if entry.name.endswith(SCRIPT_SUFFIXES))
            yield from (os.path.join(folder, name) for name in names)

    def _in_siblings(self, words: tuple[str, ...]) -> Span | None:
        if (around := self._job.surroundings) is None:
            return None
        own = self._index.closure(self._job.folder)
        test = partial(self._in_root, words)
        roots = around.siblings(
            self._job.folder, self._index, words, lambda *root: bool(test(*root))
        )
        return next((test(root, self._index) for root in roots if root not in own), None)

    def _in_root(self, words: tuple[str, ...], root: str, index: Index) -> Span | None:
        folders = [index.folder(folder) for folder in index.closure(root)]
        if not any(_pattern(words).search(folder.text) for folder in folders):
            return None
        # A root with its own nodes or VPC belongs to another cluster.
        is_stack = any(map(index.declares_nodes, index.closure(root)))
        if is_stack or any(re.search(_NETWORK, folder.text) for folder in folders):
            return None
        return self._first_in(words, (file for folder in folders for file in sorted(folder.files)))
