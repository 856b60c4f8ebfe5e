"""Runs the commands of docs/tutorial.md in one shell, and compares what each prints."""

import os
import re
import shutil
import subprocess
import sys

from support import FIXTURES, REPOSITORY

END_OF_STEP = "--- end of step ---\n"


def steps_of(page):
    """Each `$` command, with its `>` continuation lines, and the output shown under it."""
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", page):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, output = re.fullmatch(r"(.*\n(?:> .*\n)*)((?s:.*))", step).groups()
            yield command.replace("\n> ", "\n"), output


def matches(shown, printed):
    pieces = re.split(r"(?m)\.\.\.$", shown.rstrip())
    return re.fullmatch("(?s:.*)".join(map(re.escape, pieces)), printed.rstrip())


def test_each_command_prints_what_the_tutorial_shows(tmp_path):
    steps = list(steps_of((REPOSITORY / "docs" / "tutorial.md").read_text()))
    shutil.copytree(FIXTURES / "demo", tmp_path / "clone" / "fixtures" / "demo")
    (tmp_path / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    # The exit status is put back after the marker, for a step that prints it.
    mark = f"status=$?; printf %s '{END_OF_STEP}'; (exit $status)\n"
    done = subprocess.run(
        ["bash", "-c", "".join(command + mark for command, _ in steps)],
        cwd=tmp_path / "clone",
        env={
            "HOME": str(tmp_path),
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    outputs = done.stdout.split(END_OF_STEP)[:-1]
    assert len(steps) > 10
    for (command, shown), printed in zip(steps, outputs, strict=True):
        assert matches(shown, printed), f"$ {command}{printed}"
