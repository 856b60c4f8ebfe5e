"""Rules out the jobs that cannot read a file. The rest must be evaluated to find out."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from functools import cache

from eksnglint.workspace import markers, names
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.store import is_within

_FILE_FUNCTION = r"file(?:exists|set|base64\w*|md5|sha\d+)?\s*\("
# A first argument that is one string, with the end of the file's name that it spells out.
_WRITTEN_PATH = r'\s*"(?:[^"\n]*[}/])?([^"\n{}/\\$%]*)"\s*[,)]'
# Arguments and data sources that take a path, which may come from any variable.
_TAKES_A_PATH = ("_template_path", "_template_file", "_path_documents", "kustomization_",
    "filename", "source_file", "source_dir", "program")  # fmt: skip
_CODE_SUFFIXES = (*names.CONFIGURATION_SUFFIXES, *names.VARIABLE_SUFFIXES, ".hcl")
_ANY_FILE = frozenset({""})


class Readers:
    def __init__(self, listing: Listing, index: Index, files: Iterable[str]) -> None:
        self._listing, self._index, self._store = listing, index, index.store
        links = {link: self._store.real_path(link) for link in listing.links}
        self._paths = set(files) | set(map(self._store.real_path, files))
        # Each file may also be reached through a link, to itself or to a folder above it.
        self._paths |= {
            link + path[len(target) :]
            for link, target in links.items()
            for path in self._paths
            if is_within(path, target)
        }
        self._paths_and_folders = {step for path in self._paths for step in listing.ancestors(path)}
        self._is_any_a_folder = any(map(self._store.is_folder, self._paths))
        self._code_folders = {
            os.path.dirname(path) for path in self._paths if path.endswith(_CODE_SUFFIXES)
        }
        self._is_any_in_a_chart = any(listing.nearest(path, listing.charts) for path in self._paths)
        self._may_open = cache(self._text_may_open)
        self._any_code_may_open = cache(self._search_all_code)

    def may_read(self, job: Job, given_files: Collection[str]) -> bool:
        """`given_files` are the variable files that options and the configuration name."""
        own = (*job.yaml_files, *job.variable_files, *given_files)
        if self._is_any_a_folder or not self._paths.isdisjoint(own):
            return True
        if not job.parts.isdisjoint(self._paths_and_folders):
            return True
        if job.is_terragrunt:
            # Its module and its included files are known only once it is evaluated.
            is_copied = any(is_within(path, job.folder) for path in self._paths)
            return is_copied or bool(self._code_folders) or self._any_code_may_open()
        return job.is_root and self._root_may_read(job.folder)

    def _root_may_read(self, root: str) -> bool:
        modules = self._index.reachable(root)
        installed = os.path.join(root, self._index.resolver.settings.data_dir or ".terraform")
        is_installed = any(is_within(path, installed) for path in self._paths)
        if is_installed or not self._code_folders.isdisjoint(modules):
            return True
        folders = list(map(self._index.folder, modules))
        if any(folder.computes_a_source for folder in folders):
            return True
        return any(self._may_open(folder.text) for folder in folders)

    def _search_all_code(self) -> bool:
        paths = self._listing.files((*names.CONFIGURATION_SUFFIXES, ".hcl"))
        return any(self._may_open(self._store.peek(path) or "") for path in paths)

    def _text_may_open(self, code: str) -> bool:
        if self._is_any_in_a_chart and ("helm_" in code or markers.names_an_installer(code)):
            return True
        endings = _endings_opened_by(code)
        # A template may open further files.
        templates = self._listing.files(tuple(endings)) if "templatefile" in code else []
        if any(path.endswith(tuple(endings)) for path in self._paths):
            return True
        return any(_endings_opened_by(self._store.peek(path) or "") for path in templates)


def _endings_opened_by(code: str) -> frozenset[str]:
    """How the name of each file that the code opens must end. An empty ending fits any file."""
    if any(word in code for word in _TAKES_A_PATH):
        return _ANY_FILE
    endings = set()
    for call in re.finditer(_FILE_FUNCTION, code):
        path = re.compile(_WRITTEN_PATH).match(code, call.end())
        endings.add(path[1] if path and "fileset" not in call[0] else "")
    return frozenset(endings)
