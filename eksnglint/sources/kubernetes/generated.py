"""Finds scripts that declare nodes at run time. They are listed as unchecked, never run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.model.span import Notice, Span
from eksnglint.workspace import markers

_UNCOMMENTED = r"(?m)^(?![ \t]*(?:#|//))[^\n]{0,200}?"
_OBJECT = rf"{_UNCOMMENTED}apiVersion\W{{1,6}}({markers.NODE_API.pattern})"
_CONFIG_FILE = r"\s(?:-f\b|--config-file|--without-nodegroup|--help)"
_COMMAND = rf"(?m)^[ \t]*+@?(?:\w+=\S* +)*({markers.EKSCTL_COMMAND.pattern})(?:\\\n|.)*"


def in_script(script: Span) -> Iterator[Notice]:
    if written := next(objects_in(script), None):
        yield written
        return
    for command in re.finditer(_COMMAND, script.text):
        if not re.search(_CONFIG_FILE, command[0]):
            message = (
                "creates nodes from eksctl's flags, which are not checked: add --dry-run, and "
                "pipe the output to `eksnglint check -`"
            )
            yield Notice.at(_within(script, command), message)
            return


def objects_in(script: Span, group: str = "") -> Iterator[Notice]:
    """Yields a notice for each generated object whose API group starts with `group`."""
    for found in re.finditer(_OBJECT, script.text):
        is_of_nodes = any(kind in script.text for kind in markers.NODE_KINDS)
        if found[1].startswith(group) and is_of_nodes:
            what = "an eksctl file" if found[1].startswith("eksctl") else "a Karpenter object"
            message = (
                f"generates {what} at run time, which is not checked: move it to a .yaml file, "
                "where ${VAR} placeholders are allowed, or pipe the generated YAML to `eksnglint "
                "check -`"
            )
            yield Notice.at(_within(script, found), message)


def _within(script: Span, found: re.Match[str]) -> Span:
    return Span(script.source, script.start + found.start(1), script.start + found.end(1))
