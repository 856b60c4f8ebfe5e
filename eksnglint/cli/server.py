"""`eksnglint server`."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import Any

import click

from eksnglint.cli.options import options_of, takes_settings
from eksnglint.model.span import UsageError


@click.command()
@takes_settings
@click.option("--stdio", is_flag=True, help="Has no effect. Accepted because many editors pass it.")
def server(**given: Any) -> None:
    """Run a language server on standard input and output."""
    if find_spec("pygls") is None:
        raise UsageError(
            "the server needs pygls: install eksnglint with its extra, "
            "as in `pip install 'eksnglint[server]'`"
        )
    from eksnglint.server.protocol import serve

    # The server moves to the editor's workspace.
    serve(options_of(given | {"config": given["config"] and os.path.abspath(given["config"])}))
