"""Reports edits that may affect nodes in ways that are not evaluated, so none seems safe."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from eksnglint.hcl.trees import TreeCache
from eksnglint.model.effect import FieldChange, GroupChange
from eksnglint.model.span import InputError, display_path
from eksnglint.terraform import tfvars
from eksnglint.terraform.scope import Evaluation
from eksnglint.workspace.files import Files
from eksnglint.workspace.names import VARIABLE_SUFFIXES, YAML_SUFFIXES
from eksnglint.workspace.roots import Roots
from eksnglint.workspace.store import Store


def unknown_change(file: str, why: str, sides: Sequence[Store] = (), line: int = 0) -> GroupChange:
    """Returns a change of unknown effect, by default at the first line that differs."""
    path, line = display_path(file), line or _first_edited_line(file, sides)
    field = FieldChange("file", None, None, "unknown", why, path, line)
    return GroupChange(path, None, None, path, line, "unknown", (field,))


def _first_edited_line(file: str, sides: Sequence[Store]) -> int:
    lines = zip(*((side.peek(file) or "").splitlines() for side in sides), strict=False)
    return next((number for number, (old, new) in enumerate(lines, 1) if old != new), 1)


def of_values(
    files: Sequence[str], read: Collection[str], trees: Collection[Roots], sides: Sequence[Store]
) -> Iterator[GroupChange]:
    """Yields unknown changes for edited variable and values files that no job reads."""
    for file in (file for file in files if file not in read):
        folder = os.path.dirname(file)
        if file.endswith(VARIABLE_SUFFIXES) and all(side.is_file(file) for side in sides):
            wanted = {name for roots in trees for name in roots.variables_open_to(file)}
            old, new = (_assignments(file, side) if wanted else {} for side in sides)
            for name in sorted((old.keys() | new.keys()) & wanted):
                (was, _), (now, line) = old.get(name, ("", 0)), new.get(name, ("", 0))
                why = (
                    f"a root with nodes declares var.{name}, and none is known to read this "
                    "file; pass it with --var-file, or list it under environments"
                )
                if was != now:
                    yield unknown_change(file, why, sides, line)
        elif file.endswith(YAML_SUFFIXES) and "values" in os.path.basename(file):
            from eksnglint.render.chart import holds_node_templates  # It needs the YAML reader.

            if holds_node_templates(folder, Files(sides[-1].boundary_of(folder), sides[-1])):
                why = "no Helm release is known to use this file; list it under values-files"
                yield unknown_change(file, why, sides)


def _assignments(file: str, store: Store) -> dict[str, tuple[str, int]]:
    """Each variable's value as it is written, with its line."""
    folder = os.path.dirname(file)
    evaluation = Evaluation(folder, Files(store.boundary_of(folder), store), TreeCache(False))
    with suppress(InputError):
        return {
            name: ("".join(attribute.value.span.text.split()), attribute.site.entry.line)
            for name, attribute in tfvars.read_file(file, evaluation).items()
        }
    return {}
