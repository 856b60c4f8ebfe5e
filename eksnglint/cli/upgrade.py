"""`eksnglint upgrade`."""

from __future__ import annotations

import sys
from typing import Any

import click

from eksnglint.cli.options import options_of, reads_a_tree
from eksnglint.engine import upgrade as engine
from eksnglint.model.span import UsageError
from eksnglint.report import upgrade as report
from eksnglint.report.terminal import Terminal


@click.command()
@reads_a_tree
@click.option(
    "--to", type=click.Choice(["21"]), required=True, help=("The major version to upgrade to.")
)
@click.option("--diff", is_flag=True, help="Print the patch, without changing any file.")
@click.option("--format", type=click.Choice(report.FORMATS), default="text", help="Default: text.")
def upgrade(**given: Any) -> None:
    """Upgrade the EKS module in PATHS from v20 to v21, if no node would change."""
    if "-" in given["paths"]:
        raise UsageError("upgrade edits files, so it cannot read standard input")
    if given["environment"]:
        raise UsageError(
            "--environment cannot be used with upgrade, which has to verify every environment"
        )
    terminal = Terminal(given["color"])
    result = engine.upgrade(given["paths"] or ["."], options_of(given), writes=not given["diff"])
    terminal.notices(report.as_checked(result))
    if given["format"] == "json":
        terminal.write(report.render_json(result))
    else:
        terminal.write(result.patch)
        terminal.lines(report.lines(result), sys.stderr if given["diff"] else sys.stdout)
    is_refused = any(root.status == "refused" for root in result.roots)
    sys.exit(2 if result.errors else 1 if is_refused else 0)
