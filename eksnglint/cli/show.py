"""`eksnglint show`."""

from __future__ import annotations

import sys
from typing import Any

import click

from eksnglint.cli.options import kubernetes_option, reads_a_tree, start, stdin_option
from eksnglint.report.groups import lines
from eksnglint.report.json import document
from eksnglint.report.terminal import Terminal


@click.command()
@reads_a_tree
@stdin_option
@kubernetes_option
@click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)
@click.option(
    "--group", metavar="NAME", help="Show this group in full, each value beside its source."
)
def show(**given: Any) -> None:
    """Show what each node group in PATHS really gets."""
    terminal = Terminal(given["color"])
    result = start(terminal, given).show()
    terminal.notices(result)
    if given["group"] is not None:
        result = result.only(given["group"])
    if given["format"] == "json":
        groups = result.as_result()
        environments = result.environments_as_json()
        terminal.write(document(groups, groups=groups.groups, environments=environments))
    else:
        terminal.lines(lines(result))
    sys.exit(2 if result.errors else 0)
