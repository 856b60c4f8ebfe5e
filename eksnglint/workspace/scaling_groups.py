"""Decides by text search whether a root's Auto Scaling groups may join EKS. Most do not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from eksnglint.workspace import markers, names
from eksnglint.workspace.files import Files

# The start of the path that is written out, and the closing quote if that is all of it.
_FILE_CALL = r'file(?:base64)?\(\s*(?:"(?:\$\{path\.\w+\}/)?([^"$%\\\0]*)("\s*[,)])?)?'
_READS_MORE = r"\$\{[^{}\n]{0,200}file(?:base64)?\("


def may_join_eks(
    root: str, texts: Mapping[str, str], variable_files: Iterable[str], files: Files
) -> bool:
    """`texts` has the code of the root and of each module that it reaches, by folder."""
    if any(map(markers.speaks_of_joining, texts.values())):
        return True
    entries = files.store.readable_entries(root)
    loaded = (
        os.path.join(root, entry.name) for entry in entries if names.is_auto_loaded(entry.name)
    )
    paths = {*variable_files, *loaded}
    for folder, text in texts.items():
        for written, is_whole in set(re.findall(_FILE_CALL, text)):
            if not is_whole and "/" not in written:
                return True  # It could be any file.
            for base in {folder, root}:
                path = os.path.join(base, written)
                paths.update([path] if is_whole else files.paths_under(os.path.dirname(path)))
    held = map(files.peek, paths)
    return any(markers.speaks_of_joining(text) or re.search(_READS_MORE, text) for text in held)
