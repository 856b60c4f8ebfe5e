"""`eksnglint check`."""

from __future__ import annotations

import sys
from typing import Any

import click

from eksnglint.cli.options import (
    complete_rule,
    kubernetes_option,
    reads_a_tree,
    start,
    stdin_option,
)
from eksnglint.cli.outputs import output_option, write_file, write_outputs
from eksnglint.config.settings import FAIL_ON
from eksnglint.engine.masking import masked
from eksnglint.engine.status import exit_status
from eksnglint.model.span import UsageError
from eksnglint.report import FORMATS, render
from eksnglint.report.terminal import Terminal
from eksnglint.report.wording import printable


@click.command()
@reads_a_tree
@stdin_option
@kubernetes_option
@click.option("--format", type=click.Choice(FORMATS), default="text", help="Default: text.")
@output_option
@click.option(
    "--select",
    multiple=True,
    metavar="RULES",
    shell_complete=complete_rule,
    help="Run only these rules, or `all`.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="RULES",
    shell_complete=complete_rule,
    help="Do not run these rules.",
)
@click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON),
    help="Exit 1 on a finding of this severity or higher. Default: warning.",
)
@click.option(
    "--fail-on-unchecked",
    is_flag=True,
    help="Exit 1 if anything could not be checked, or there are no node groups.",
)
@click.option("--fix", is_flag=True, help="Apply the fixes that pass verification.")
@click.option("--diff", is_flag=True, help="Print the fixes as a patch, without changing any file.")
@click.option(
    "--unsafe-fixes",
    is_flag=True,
    help=(
        "With --fix or --diff, include fixes that change network access, IAM, capacity or "
        "scheduling."
    ),
)
@click.option(
    "--baseline", type=click.Path(dir_okay=False), help="Hide the findings listed in this file."
)
@click.option(
    "--write-baseline",
    type=click.Path(dir_okay=False),
    help="Save the current findings to this file as a baseline.",
)
def check(**given: Any) -> None:
    """Lint PATHS: folders, files, or `-` for Kubernetes YAML on standard input."""
    if sum(map(bool, (given["fix"], given["diff"], given["write_baseline"]))) > 1:
        raise UsageError("pass only one of --fix, --diff and --write-baseline")
    if given["kubernetes"] and (given["fix"] or given["diff"] or given["write_baseline"]):
        raise UsageError("--kubernetes cannot be used with --fix, --diff or --write-baseline")
    if given["unsafe_fixes"] and not (given["fix"] or given["diff"]):
        raise UsageError("--unsafe-fixes requires --fix or --diff")
    if given["fix"] and given["stdin_filename"]:
        raise UsageError(
            "--fix cannot be used with --stdin-filename; use --diff to print the patch"
        )
    terminal = Terminal(given["color"])
    run = start(terminal, given)
    accepted = run.baseline(given["baseline"], is_being_written=bool(given["write_baseline"]))
    if given["fix"] or given["diff"]:
        from eksnglint.fix.apply import fix_run

        result = fix_run(run, accepted, writes=given["fix"], allows_unsafe=given["unsafe_fixes"])
    else:
        outcomes = run.outcomes("check")
        # A baseline from a run that failed in part would drop entries that are still needed.
        if (file := given["write_baseline"]) and not run.check(outcomes).errors:
            from eksnglint.config import baseline

            write_file(file, baseline.render(masked(run.findings(outcomes), run.options), file))
            accepted = run.baseline(file)
        elif file:
            click.echo(
                f"{printable(file)} was not written, because some inputs could not be read.",
                err=True,
            )
        result = run.check(outcomes, accepted)
    result = masked(result, run.options)
    try:
        printed = write_outputs(given, FORMATS, lambda format: render(format, result))
    except UsageError:
        if given["fix"]:  # Files may have changed, and the report says which.
            terminal.report(result, "text")
        raise
    terminal.report(result, "diff" if given["diff"] else printed)
    sys.exit(exit_status(run, result, given["fail_on"], given["fail_on_unchecked"]))
