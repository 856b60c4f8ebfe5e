"""`eksnglint explain` and `eksnglint rules`."""

from __future__ import annotations

from collections.abc import Callable

import click

from eksnglint.cli.options import color_option, complete_rule, config_option, policies_option
from eksnglint.config.config_finder import ConfigFinder
from eksnglint.config.policy_file import read_policy_files
from eksnglint.data import catalogue
from eksnglint.model.finding import Policy
from eksnglint.model.span import UsageError
from eksnglint.report.rules import as_json, listing, page
from eksnglint.report.terminal import Terminal
from eksnglint.report.wording import printable
from eksnglint.workspace.store import DISK


def _names_policies(command: Callable[..., None]) -> Callable[..., None]:
    return config_option(policies_option(command))


def _policies(config: str | None, files: tuple[str, ...]) -> tuple[Policy, ...]:
    finder = ConfigFinder(DISK, config, read_policy_files(DISK, files))
    return finder.of(DISK.real_path(".")).policies


@click.command()
@click.argument("rule", shell_complete=complete_rule)
@_names_policies
@color_option
def explain(rule: str, config: str | None, policies: tuple[str, ...], color: str) -> None:
    """Explain one rule, with a bad and a good example."""
    if rule in catalogue.rule_names():
        found = catalogue.rule(rule)
    else:
        own = _policies(config, policies)
        found = catalogue.rules_with(own)[catalogue.require_known(rule, "explain", own)]
    Terminal(color).lines(page(found))


@click.command()
@click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)
@_names_policies
@color_option
def rules(format: str, config: str | None, policies: tuple[str, ...], color: str) -> None:
    """List the rules, and the policies that apply to this folder."""
    try:
        own = _policies(config, policies)
    except UsageError as error:
        if config or policies:
            raise
        # The list of rules is what mending a configuration needs.
        click.echo(f"warning: no policies are listed: {printable(str(error))}", err=True)
        own = ()
    every = list(catalogue.rules_with(own).values())
    terminal = Terminal(color)
    if format == "json":
        terminal.write(as_json(every))
    else:
        terminal.lines(listing(every))
