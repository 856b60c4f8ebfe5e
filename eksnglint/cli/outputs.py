"""`--output`: the reports that one run writes to files."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import click

from eksnglint.model.span import InputError, UsageError

output_option = click.option(
    "--output",
    multiple=True,
    metavar="[FORMAT=]FILE",
    type=click.Path(dir_okay=False),
    help=(
        "FILE: write the report there in --format, and print the text report. FORMAT=FILE: also "
        "write a report in that format. May be repeated."
    ),
)


def write_file(path: str, text: str) -> None:
    from eksnglint.fix.write import write_output

    try:
        write_output(path, text)
    except InputError as error:
        raise UsageError(f"{path}: {error}") from None


def write_outputs(
    given: dict[str, Any], formats: Collection[str], render: Callable[[str], str]
) -> str:
    """Gives the format that is left for standard output."""
    printed: str = given["format"]
    for output in given["output"]:
        format, _, path = output.partition("=")
        if format not in formats or not path:
            format, path, printed = given["format"], output, "text"
        write_file(path, render(format))
    return printed
