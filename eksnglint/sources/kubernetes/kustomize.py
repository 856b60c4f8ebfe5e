"""What Kustomize may yet do to a YAML file. Nothing is built."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from eksnglint.workspace.files import Files
from eksnglint.workspace.store import is_within

_NAMES = ("kustomization.yaml", "kustomization.yml")
_SHARED_FOLDERS = ("base", "bases", "_base", "common", "shared")
_PATCHES = r"(?m)^(?:patches\w*|replacements):.*(?:\n[ #-].*|\n$)*"
_YAML_PATH = r"(?<![\w./-])[\w./-]+\.ya?ml\b"


def is_listing(path: str) -> bool:
    return os.path.basename(path) in _NAMES


def _listings_in(folder: str, tree: Files) -> Iterator[str]:
    return filter(tree.store.is_file, (os.path.join(folder, name) for name in _NAMES))


def _folders_above(path: str, tree: Files) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path and folder and is_within(folder, tree.boundary):
        yield (path := folder)


def _patches(listing: str, tree: Files) -> tuple[str, list[str]]:
    """The sections that change objects, and the files that they name."""
    sections = "\n".join(re.findall(_PATCHES, tree.peek(listing)))
    named = (
        os.path.join(os.path.dirname(listing), one) for one in re.findall(_YAML_PATH, sections)
    )
    return sections, [os.path.normpath(path) for path in named]


def is_patch(path: str, tree: Files) -> bool:
    return any(
        path in _patches(listing, tree)[1]
        for folder in _folders_above(path, tree)
        for listing in _listings_in(folder, tree)
    )


def may_patch(path: str, kind: str, tree: Files) -> bool:
    """Whether a kustomization above the file, or an overlay beside its base, changes this kind."""
    above = list(_folders_above(path, tree))
    listings = [listing for folder in above for listing in _listings_in(folder, tree)]
    bases = [folder for folder in above[:-1] if os.path.basename(folder) in _SHARED_FOLDERS]
    if listings and bases:
        beside = tree.store.folders_under(os.path.dirname(bases[-1]))
        listings += [listing for folder in beside for listing in _listings_in(folder, tree)]
    for listing in listings:
        sections, files = _patches(listing, tree)
        texts = [sections, *map(tree.peek, files)]
        # A target that is picked by name or label alone may be of any kind.
        is_untyped = sections.count("target:") > sections.count("kind:")
        if is_untyped or any(re.search(rf"kind:\W*{kind}\b", text) for text in texts):
            return True
        if kind.endswith(("Deployment", "Set")) and "\nreplicas:" in "\n" + tree.peek(listing):
            return True
    return False
