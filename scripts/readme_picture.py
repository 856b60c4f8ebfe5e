"""Draws the README's picture from what eksnglint prints on a terminal. A test keeps it current."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from html import escape
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

REPOSITORY = Path(__file__).resolve().parent.parent
FILE = REPOSITORY / "docs" / "report.svg"
COLUMNS = 104
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8.4, 19, 18
BLACK, WHITE = (13, 17, 23), (230, 237, 243)
RED, GREEN, YELLOW = (255, 123, 114), (86, 211, 100), (227, 179, 65)
BLUE, MAGENTA, CYAN = (121, 192, 255), (210, 168, 255), (86, 212, 221)
THEME = TerminalTheme(BLACK, WHITE, [BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE])


def terminal_output() -> str:
    """A pseudo-terminal gets the colours and line breaks that a user sees."""
    reader, writer = pty.openpty()
    command = [sys.executable, "-m", "eksnglint", "--color", "always", "--no-cache"]
    environment = os.environ | {"COLUMNS": str(COLUMNS)}
    output = b""
    with subprocess.Popen(
        command, cwd=REPOSITORY / "fixtures" / "demo", env=environment, stdout=writer
    ):
        os.close(writer)
        with suppress(OSError), open(reader, "rb", buffering=0) as terminal:  # Linux ends with EIO.
            while chunk := terminal.read(4096):
                output += chunk
    return output.decode().replace("\r\n", "\n")


def draw(line: Text, row: int) -> str:
    """Each run of text is placed by its column, so that the viewer's font cannot shift it."""
    shapes, column = [], 0
    for text, style, _ in line.render(Console()):
        if words := text.strip():
            x = MARGIN + (column + text.index(words)) * CELL_WIDTH
            color = style.color.get_truecolor(THEME) if style and style.color else None
            shapes.append(
                f'<text x="{x:.1f}" y="{MARGIN + 14 + row * LINE_HEIGHT}"'
                f' textLength="{len(words) * CELL_WIDTH:.1f}"'
                f' fill="{(color or THEME.foreground_color).hex}"'
                + (' font-weight="bold"' if style and style.bold else "")
                + ">"
                + escape(words).replace(" ", "\N{NO-BREAK SPACE}")
                + "</text>\n"
            )
        column += len(text)
    return "".join(shapes)


def render() -> str:
    lines = Text.from_ansi("$ eksnglint\n" + terminal_output().rstrip()).split()
    width = round(2 * MARGIN + COLUMNS * CELL_WIDTH)
    height = 2 * MARGIN + len(lines) * LINE_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-size="14"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        f'<rect width="{width}" height="{height}" rx="8" fill="{THEME.background_color.hex}"/>\n'
        + "".join(draw(line, row) for row, line in enumerate(lines))
        + "</svg>\n"
    )


if __name__ == "__main__":
    FILE.write_text(render(), encoding="utf-8")
