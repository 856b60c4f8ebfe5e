"""Formats changes to files as a patch for `git apply`."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Mapping

from eksnglint.model.span import display_path
from eksnglint.workspace.store import DISK

WITHHELD = "its patch would show a secret, or user data without --show-user-data"


def _lines(content: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", content.decode(errors="surrogateescape"))


def unified(name: str, before: bytes, after: bytes, secret_lines: Collection[str]) -> str | None:
    """Returns a unified diff, or None if even one line of context would show a secret line."""
    # Git ends a name that holds a space with a tab.
    old, new = [f"{side}/{name}" + "\t" * (" " in name) for side in "ab"]
    for context in (3, 1):
        patch = list(difflib.unified_diff(_lines(before), _lines(after), old, new, n=context))
        if not any(line[1:].strip("\ufeff \t\r\n") in secret_lines for line in patch[2:]):
            return "".join(
                line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
                for line in patch
            )
    return None


def patch_of(
    originals: Mapping[str, bytes], contents: Mapping[str, bytes], secret_lines: Collection[str]
) -> tuple[str, list[str]]:
    """Returns one patch for all files, and the paths left out because they would show a secret."""
    patches, withheld = [], []
    # `git apply` rejects `..`, so such paths are given from the top of the repository.
    leaves_here = any(display_path(path).startswith("../") for path in contents)
    base = (leaves_here and DISK.repository_of(os.getcwd())) or os.curdir
    for path, after in sorted(contents.items()):
        name = os.path.relpath(path, base).replace(os.sep, "/")
        if (patch := unified(name, originals[path], after, secret_lines)) is None:
            withheld.append(display_path(path))
        else:
            patches.append(patch)
    return "".join(patches), withheld
