"""Edits that may reach nodes by a way that no snapshot follows. Silence would pass them as safe."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from eksnglint.model.effect import FieldChange, GroupChange
from eksnglint.model.sent import Reading
from eksnglint.model.span import Notice, display_path
from eksnglint.workspace.files import Files
from eksnglint.workspace.names import VARIABLE_SUFFIXES, YAML_SUFFIXES
from eksnglint.workspace.store import Store

_ABOUT_NODES = r"(?i)(?<![a-z])(eks|cluster|nodes?|karpenter|kubernetes|k8s|workers?)(?![a-z])"


def unknown_change(file: str, why: str) -> GroupChange:
    path = display_path(file)
    field = FieldChange("file", None, None, "unknown", why, path, 1)
    return GroupChange(path, None, None, path, 1, "unknown", (field,))


def notices(
    files: Sequence[str], readings: Sequence[Reading], sides: Sequence[Store]
) -> Iterator[Notice]:
    """For files of values that only a script hands to Terraform or Helm."""
    read, store = {file for reading in readings for file in reading.files}, sides[-1]
    for file in (one for one in files if one not in read):
        if file.endswith(VARIABLE_SUFFIXES) and (line := _line_about_nodes(file, *sides)):
            message = "is edited, but no root module is known to read it; pass it with --var-file"
            yield Notice(display_path(file), line, message)
        elif file.endswith(YAML_SUFFIXES) and "values" in os.path.basename(file):
            from eksnglint.render.chart import (
                holds_node_templates,  # It needs the YAML reader; most runs do not.
            )

            folder = os.path.dirname(file)
            tree = Files(store.boundary_of(folder), store)
            if holds_node_templates(folder, tree):
                message = (
                    "is edited, but no Helm release is known to use it; list it in `values-files`"
                )
                yield Notice(display_path(file), 1, message)


def _line_about_nodes(file: str, before: Store, after: Store) -> int | None:
    old = set((before.peek(file) or "").splitlines())
    for number, line in enumerate((after.peek(file) or "").splitlines(), 1):
        if line not in old and re.search(_ABOUT_NODES, line.partition("=")[0]):
            return number
    return None
