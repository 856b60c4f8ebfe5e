"""`eksnglint diff`."""

from __future__ import annotations

import sys
from typing import Any

import click

from eksnglint.cli.options import options_of, reads_a_tree, workers
from eksnglint.cli.outputs import output_option, write_outputs
from eksnglint.engine.diff import since_revision
from eksnglint.model.effect import STEPS, DiffResult
from eksnglint.model.span import UsageError
from eksnglint.report import changes
from eksnglint.report.terminal import Terminal, width_of


def _of_plan(given: dict[str, Any]) -> DiffResult:
    from eksnglint.engine.plan_diff import of_plan

    about_code = ("paths", "var", "var_file", "workspace", "environment", "module_path")
    if given["base"] != "HEAD" or any(given[name] for name in about_code):
        raise UsageError(
            "--plan cannot be used with paths, --base or variables: the plan already has the old "
            "and new values"
        )
    return of_plan(given["plan"], options_of(given))


@click.command()
@reads_a_tree
@click.option(
    "--base",
    default="HEAD",
    metavar="REV",
    help="Compare with this revision; for a branch, with the merge base. Default: HEAD.",
)
@click.option(
    "--plan",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False),
    help="Read the changes from a plan, as printed by `terraform show -json`.",
)
@click.option("--format", type=click.Choice(changes.FORMATS), default="text", help="Default: text.")
@output_option
@click.option(
    "--fail-on",
    type=click.Choice([*STEPS[1:], "never"]),
    default="never",
    help="Exit 1 on this effect or a more disruptive one. Default: never.",
)
@click.option(
    "--fail-on-unchecked",
    is_flag=True,
    help="Exit 1 if anything in the change could not be checked.",
)
def diff(**given: Any) -> None:
    """Show what applying your changes would do to the nodes in PATHS."""
    if "-" in given["paths"]:
        raise UsageError("diff compares files with a revision, so it cannot read standard input")
    terminal = Terminal(given["color"])
    if given["plan"] is not None:
        result = _of_plan(given)
    else:
        paths, options = given["paths"] or ["."], options_of(given)
        result = since_revision(paths, given["base"], options, workers(), terminal.progress)
    printed = write_outputs(given, changes.FORMATS, lambda format: changes.render(format, result))
    terminal.notices(changes.as_checked(result))
    if printed == "text":
        terminal.lines(changes.lines(result, width_of(sys.stdout)))
    else:
        terminal.write(changes.render(printed, result))
    if printed == "github":
        terminal.lines([[(changes.summary(result), "")]], sys.stderr)
    is_reached = given["fail_on"] != "never" and result.reaches(given["fail_on"])
    is_reached |= given["fail_on_unchecked"] and bool(result.unchecked)
    sys.exit(2 if result.errors else 1 if is_reached else 0)
