"""Writes to standard output and standard error, importing rich only when it is needed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TextIO, TypeVar

from eksnglint.model.finding import CheckResult, Stopped
from eksnglint.model.view import Shown
from eksnglint.report import readiness, render
from eksnglint.report.wording import (
    Line,
    fix_summary,
    held_back,
    plain,
    printable,
    summary,
    wrapped,
)

T = TypeVar("T")

_WORTH_A_BAR = 20
_NARROWEST = 40


def width_of(stream: TextIO) -> int | None:
    """Returns the terminal's width, or None for a file or pipe, so that grep sees whole lines."""
    if not stream.isatty():
        return None
    from shutil import get_terminal_size

    return max(get_terminal_size().columns, _NARROWEST)


def unwritable(stream: TextIO, error: OSError) -> Stopped:
    """Returns the error, and redirects the stream so that Python's flush on exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return Stopped(f"the report cannot be written: {error.strerror}")


class Terminal:
    def __init__(self, color: str) -> None:
        self._color = color

    def _is_colored(self, stream: TextIO) -> bool:
        if self._color != "auto":
            return self._color == "always"
        if os.environ.get("NO_COLOR"):
            return False
        return bool(os.environ.get("FORCE_COLOR")) or (
            stream.isatty() and os.environ.get("TERM") != "dumb"
        )

    def write(self, text: str, stream: TextIO | None = None) -> None:
        stream = stream or sys.stdout
        try:
            stream.buffer.write(text.encode(errors="backslashreplace"))
            stream.flush()
        except OSError as error:
            stopped = unwritable(stream, error)
            if not isinstance(error, BrokenPipeError):  # A closed pipe means the reader is done.
                raise stopped from None

    def lines(self, lines: list[Line], stream: TextIO | None = None) -> None:
        stream = stream or sys.stdout
        if not lines or not self._is_colored(stream):
            self.write(plain(lines), stream)
            return
        from rich.style import Style

        styled = (
            "".join(Style.parse(style).render(printable(text)) for text, style in line)
            for line in lines
        )
        self.write("".join(f"{line}\n" for line in styled), stream)

    def progress(self, items: Iterable[T], total: int) -> Iterable[T]:
        if total < _WORTH_A_BAR or not sys.stderr.isatty():
            return items
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True, no_color=not self._is_colored(sys.stderr))
        return track(items, "Checking", total, console=console, transient=True)

    def notices(self, result: CheckResult | Shown) -> None:
        kinds = (("unchecked", "dim", result.unchecked), ("error", "bold red", result.errors))
        lines = [
            [(f"{label}: ", style), (f"{path}:{line}: {message}", "")]
            for label, style, notices in kinds
            for path, line, message in notices
        ]
        self.lines(wrapped(lines, width_of(sys.stderr), "  "), sys.stderr)

    def report(self, result: CheckResult, format: str) -> None:
        """`format` may also be "diff"."""
        if format == "text":
            from eksnglint.report.text import by_rule, closing_lines

            width = width_of(sys.stdout)
            self.lines(by_rule(result.findings, width))
            self.notices(result)
            self.lines(closing_lines(result, width))
            return
        if format == "diff" and sys.stdout.isatty():
            styles = {"+": "green", "-": "red", "@": "cyan"}
            self.lines(
                [
                    [(row.expandtabs(4), styles.get(row[:1], ""))]
                    for row in result.patch.splitlines()
                ]
            )
        else:
            self.write(result.patch if format == "diff" else render(format, result))
        self.notices(result)
        if format != "json":
            closing = fix_summary(result, is_written=format != "diff")
            closing += [*(held_back(result) if format == "diff" else ()), summary(result)]
            self.lines([[(text, "")] for text in closing], sys.stderr)
            self.lines(readiness.lines(result.clusters), sys.stderr)
