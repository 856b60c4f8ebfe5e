"""The command line: arguments in, reports out. Each command is a module of this package."""

from __future__ import annotations

import atexit
import errno
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from eksnglint.cli.options import VARIABLE_ORDER
from eksnglint.model.finding import Stopped
from eksnglint.model.span import UsageError
from eksnglint.model.spelling import nearest
from eksnglint.report.terminal import unwritable
from eksnglint.report.wording import printable
from eksnglint.version import __version__
from eksnglint.workspace.store import DISK

# The module of each command, which is imported only when that command is needed.
_COMMANDS = {
    "check": "check",
    "diff": "diff",
    "explain": "rules",
    "rules": "rules",
    "server": "server",
    "show": "show",
    "upgrade": "upgrade",
}

_OWN_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
            if getattr(sys, name) is None:  # The caller has closed it.
                setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # Click writes the help and the version by itself.
            if error.errno != errno.ENOSPC:
                raise
            click.echo(f"error: {unwritable(sys.stdout, error)}", err=True)
            sys.exit(2)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        is_path = DISK.exists(first)
        is_own = first in _COMMANDS or first in _OWN_OPTIONS
        if not is_own and not is_path and first.isalpha() and (meant := nearest(first, _COMMANDS)):
            ctx.fail(f"{first} is not a command, file or folder; did you mean `eksnglint {meant}`?")
        if not is_own and not (ctx.resilient_parsing and not args):
            args = ["check", *args]
        # Terraform lets the later of `-var` and `-var-file` win, and click forgets the order.
        flags = [argument.partition("=")[0] for argument in args]
        ctx.meta[VARIABLE_ORDER] = [flag for flag in flags if flag in ("--var", "--var-file")]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UsageError, Stopped) as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(error.exit_status if isinstance(error, Stopped) else 2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="eksnglint")
def main() -> None:
    """Find EKS node-group settings that do nothing, or stop nodes from joining.

    The default command is `check`, so `eksnglint .` lints the current folder and
    `eksnglint --fix` applies fixes. `eksnglint explain RULE` describes a finding's rule.

    Exit status: 0 no findings, 1 findings, 2 wrong usage or an input that could not be read.
    """
    # A job keeps most of what it makes until it ends, so collecting during it, or on exit, is
    # waste. Garbage is collected between jobs.
    gc.set_threshold(700_000)
    atexit.register(gc.freeze)
