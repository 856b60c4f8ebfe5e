"""Times eksnglint, cold, in seconds and in multiples of a bare start: `python -c "import click"`.

Each folder is timed side by side with tflint. Where Helm or Kustomize runs, the starts and the
memory are those of a run in which their recorded answers are replayed.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from editor_timing import seconds_for_edits
from generated_projects import SERIES
from process_timing import Command, Measured, Replay, Stopwatch

EKSNGLINT = str(Path(sys.executable).with_name("eksnglint"))
BARE_START = [sys.executable, "-c", "import click"]
PEERS = {
    "tflint": ["tflint", "--recursive"],
    "trivy": ["trivy", "config", "--quiet", "--skip-check-update", "--skip-version-check", "."],
    "checkov": ["checkov", "--quiet", "--skip-download", "--framework", "terraform", "-d", "."],
}
COLUMNS = ("Seconds", "Without Helm and Kustomize", "Starts", "Cores busy", "Peak MB")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def compared(own: Measured, other: Measured) -> tuple[str, str]:
    ratio = f"{own.seconds / other.seconds:.2f}"
    if other.was_stopped:
        return f"over {other.seconds:.0f}", f"under {ratio}"
    return f"{other.seconds:.3g}", ratio


def cells_for(
    own: Command, others: Mapping[str, Command], stopwatch: Stopwatch, scratch: Path
) -> list[str]:
    """One for each of `COLUMNS`, then two for each of the others."""
    replay = Replay(Path(tempfile.mkdtemp(dir=scratch)))
    commands = {"bare": Command(BARE_START, scratch), "whole": own, **others}
    stopwatch.run(replayed := own._replace(environment=replay.environment))
    if replay.was_used:
        commands["replayed"] = replayed
    medians = stopwatch.medians(commands)
    whole = medians["whole"]
    alone = medians.get("replayed", whole)
    return [
        f"{whole.seconds:.3g}",
        f"{alone.seconds:.3g}" if replay.was_used else "",
        f"{alone.seconds / medians['bare'].seconds:.1f}",
        f"{alone.cores:.1f}",
        f"{alone.megabytes:.0f}",
        *(cell for name in others for cell in compared(whole, medians[name])),
    ]


def other_work(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Command]]:
    if options.base:
        folder = options.folders[0]
        yield (
            f"`diff` on {folder.name}",
            Command([EKSNGLINT, "diff", "--base", options.base], folder),
        )
    if file := options.hook:
        yield "The hook, on an unrelated file", Command([EKSNGLINT, file.name], file.parent)
    for series in SERIES:
        if options.generated is not None and options.generated in series.title:
            for size in series.sizes:
                folder = series.write(Path(tempfile.mkdtemp(dir=scratch), "project"), size)
                yield series.title.format(size), Command([EKSNGLINT, *series.arguments], folder)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=lambda path: Path(path).resolve())
    add("--peers", nargs="*", choices=PEERS, default=["tflint"], help="default: tflint")
    add("--patience", type=float, default=10, help="seconds for a peer's runs in one folder")
    add("--release", metavar="PROGRAM", help="also time this other eksnglint")
    add("--base", metavar="REV", help="also time diff against this revision, in the first folder")
    add("--hook", type=Path, metavar="FILE", help="also time a file that touches no node group")
    add("--edit", metavar="FILE:LINE", help="also time edits there in the server")
    add(
        "--generated",
        nargs="?",
        const="",
        metavar="WORD",
        help="also time the generated projects, or those with this word in their title",
    )
    add("--runs", type=int, default=5)
    options = parser.parse_args()
    if options.base and not options.folders:
        parser.error("--base needs a folder")
    for program in [*options.peers, options.release] if options.folders else []:
        if program and not shutil.which(program):
            parser.error(f"{program} is not installed")
    return options


def main() -> None:
    options = parse_options()
    programs = {name: PEERS[name] for name in options.peers}
    if options.release:
        programs["the release"] = [str(Path(shutil.which(options.release)).absolute())]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        stopwatch = Stopwatch(scratch, options.runs, options.patience)
        if options.folders:
            titles = (title for name in programs for title in (f"Seconds of {name}", "Our share"))
            print_heading("Project", *COLUMNS, *titles)
        for folder in options.folders:
            others = {
                name: Command(words, folder, is_peer=name in PEERS)
                for name, words in programs.items()
            }
            own = Command([EKSNGLINT], folder)
            print_row(folder.name, *cells_for(own, others, stopwatch, scratch))
        if options.base or options.hook or options.edit or options.generated is not None:
            print_heading("Other work", *COLUMNS)
        for title, command in other_work(options, scratch):
            print_row(title, *cells_for(command, {}, stopwatch, scratch))
    if options.edit:
        file, _, line = options.edit.rpartition(":")
        edits = seconds_for_edits(EKSNGLINT, Path(file).resolve(), int(line), 10 * options.runs)
        print_row("An edit in the server", f"{statistics.median(edits):.3g}", "", "", "", "")


if __name__ == "__main__":
    main()
