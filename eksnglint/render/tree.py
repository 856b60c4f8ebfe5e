"""What an installer needs to know of the repository that it lies in."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eksnglint.model.text import HOLE
from eksnglint.render import inputs
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value
from eksnglint.workspace import git
from eksnglint.workspace.files import Files


class Tree(NamedTuple):
    files: Files
    repositories: Mapping[str, str]  # The URL of each of Flux's sources, by name.
    is_wanted: Callable[[str], bool]  # Of a folder that may be installed.
    objects: Sequence[Value] = ()  # Those that are applied along with the installer.
    place: str = "."  # The folder from which they are applied, which Flux has for each cluster.

    @property
    def remotes(self) -> frozenset[str]:
        """The names of this repository on its hosts."""
        return _remotes_of(self.files)

    def is_this_repository(self, url: str) -> bool:
        """A fork keeps the name. With no remote to go by, a path that is here decides."""
        name = _repository_name(url)
        return not (name and self.remotes) or HOLE in name or name in self.remotes

    def named(self, kind: str, name: str) -> Cursor | None:
        found = [document for document in self.objects if inputs.identity(document) == (kind, name)]
        return Cursor(found[0], kind, None) if len(found) == 1 else None


def _remotes_of(files: Files) -> frozenset[str]:
    def names() -> frozenset[str]:
        urls = git.ask(files.boundary, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
        found = (_repository_name(line.partition(" ")[2]) for line in (urls or "").splitlines())
        return frozenset(filter(None, found))

    return (
        files.memo.once(("remotes", files.boundary), names) if files.is_repository else frozenset()
    )


def _repository_name(url: str) -> str:
    """Empty for a folder, which may have any name."""
    is_hosted = re.match(r"(?!file:)[\w+]+://|[\w.-]+@[\w.-]+:", url)
    return re.split("[/:]", url.rstrip("/"))[-1].removesuffix(".git").lower() if is_hosted else ""
