"""`eksnglint show`."""

from __future__ import annotations

import sys
from typing import Any

import click

from eksnglint.cli.options import kubernetes_option, reads_a_tree, start, stdin_option
from eksnglint.model.span import UsageError
from eksnglint.model.view import Shown
from eksnglint.report import fleet, groups
from eksnglint.report.json import document
from eksnglint.report.terminal import Terminal
from eksnglint.report.wording import no_groups


@click.command()
@reads_a_tree
@stdin_option
@kubernetes_option
@click.option(
    "--all-environments", is_flag=True, help="Show every environment, not only the default ones."
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "csv", "markdown"]),
    default="text",
    help="Default: text.",
)
@click.option(
    "--fields",
    multiple=True,
    metavar="A,B.C",
    help="The columns to print, such as cluster,key,imds_tokens,tags.team.",
)
@click.option(
    "--group", metavar="NAME", help="Show this group in full, each value beside its source."
)
def show(**given: Any) -> None:
    """Show what each node group in PATHS really gets."""
    terminal, fields = Terminal(given["color"]), fleet.parse_fields(given["fields"])
    if "user_data" in fields and not given["show_user_data"]:
        raise UsageError("--fields: user_data is printed only with --show-user-data")
    shown = start(terminal, given).show()
    terminal.notices(shown)
    if given["group"] is not None:
        shown = shown.only(given["group"])
    if given["format"] == "text":
        terminal.lines(groups.lines(shown, fields))
    elif given["format"] == "json":
        terminal.write(_json(shown, fields))
    else:
        write = fleet.as_csv if given["format"] == "csv" else fleet.as_markdown
        terminal.write(write(shown.groups, fields or fleet.DEFAULT_FIELDS))
        # Standard output holds the table alone.
        nothing = [] if shown.groups else [[(no_groups(shown.coverage), "")]]
        terminal.lines([*nothing, *groups.other_environments(shown)], sys.stderr)
    sys.exit(2 if shown.errors else 0)


def _json(shown: Shown, fields: list[str]) -> str:
    result = shown.as_result()
    objects = fleet.as_objects(shown.groups, fields) if fields else result.groups
    return document(result, groups=objects, environments=shown.environments_as_json())
