"""Files are written all together or not at all."""

import errno
import os
import resource
import signal
import stat
import subprocess
import sys

import pytest
from support import module

FAULTY = module("disk_size = 100")
TWO_ROOTS = {"a/main.tf": FAULTY, "b/main.tf": FAULTY}


def everything(project):
    files = (path for path in project.folder.rglob("*") if path.is_file())
    return {str(path.relative_to(project.folder)): path.read_text() for path in files}


def disturb(monkeypatch, name, calls, action):
    """Run `action` before these calls of `os.<name>`, counted from 1."""
    real, count = getattr(os, name), iter(range(1, 1000))

    def disturbed(*arguments):
        if next(count) in calls:
            action()
        return real(*arguments)

    monkeypatch.setattr(os, name, disturbed)


def disk_is_full():
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("step", "call"), [*(("fsync", call) for call in (1, 2, 3, 4)), ("replace", 1), ("replace", 2)]
)
def test_a_failure_at_any_step_changes_no_file(project, monkeypatch, step, call):
    disturb(monkeypatch, step, [call], disk_is_full)
    result = project.write(TWO_ROOTS).run("--fix", "--no-cache")
    assert (result.exit_code, everything(project)) == (2, TWO_ROOTS)
    assert "No space left on device; no file was changed" in result.stderr
    assert "Fixed" not in result.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_signal_changes_no_file(project, monkeypatch, step, number):
    handler = signal.signal(number, signal.default_int_handler)
    disturb(monkeypatch, step, [2], lambda: signal.raise_signal(number))
    result = project.write(TWO_ROOTS).run("--fix", "--no-cache")
    assert signal.signal(number, handler) is signal.default_int_handler
    assert (result.exit_code, everything(project)) == (128 + number, TWO_ROOTS)
    assert result.stderr == f"error: stopped by {number.name}; no file was changed\n"


def test_a_file_that_cannot_be_put_back_keeps_its_copy(project, monkeypatch):
    disturb(monkeypatch, "replace", [2, 3], disk_is_full)
    result = project.write(TWO_ROOTS).run("--fix", "--no-cache")
    copy = result.stderr.partition("main.tf could not be restored from ")[2].strip()
    assert (result.exit_code, project.read(copy)) == (2, FAULTY)


@pytest.mark.parametrize("option", ["--write-baseline", "--output"])
def test_a_failed_write_keeps_the_old_file(project, monkeypatch, option):
    files = {"main.tf": FAULTY, "kept.json": "old"}
    disturb(monkeypatch, "fsync", [2], disk_is_full)
    result = project.write(files).run(option, "kept.json", "--no-cache")
    assert (result.exit_code, everything(project)) == (2, files)


def test_output_gets_the_usual_mode_and_follows_a_link(project):
    project.write({"main.tf": FAULTY})
    os.symlink("report.txt", "link")
    project.run("--output", "link")
    assert "disk-size-ignored" in project.read("report.txt")
    assert os.stat("report.txt").st_mode == os.stat("main.tf").st_mode


def test_output_may_be_a_pipe(project):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    project.write({"main.tf": FAULTY}).run("--output", "pipe")
    assert b"disk-size-ignored" in os.read(reader, 10_000)
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)
    os.close(reader)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", [["check"], ["show"], ["rules"], ["--format", "json"], ["-h"]])
def test_a_full_disk_on_standard_output_gives_one_line(project, command):
    project.write({"main.tf": FAULTY})
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [sys.executable, "-m", "eksnglint", *command], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2
    assert done.stderr == b"error: the report cannot be written: No space left on device\n"


@pytest.mark.parametrize("option", ["--write-baseline", "--output"])
@pytest.mark.parametrize("old", ["old", "old" * 10_000], ids=["shorter", "longer"])
@pytest.mark.parametrize(
    ("step", "number"),
    [("fsync", errno.EACCES), ("fsync", errno.EROFS), ("replace", errno.EBUSY)],
    ids=["closed folder", "read-only folder", "mounted file"],
)
def test_a_file_that_cannot_be_replaced_is_written_in_place(
    project, monkeypatch, option, old, step, number
):
    def refuse():
        raise OSError(number, os.strerror(number))

    project.write({"main.tf": FAULTY, "kept.out": old}).run(option, "usual.out", "--no-cache")
    disturb(monkeypatch, step, [1], refuse)
    assert project.run(option, "kept.out", "--no-cache").exit_code != 2
    usual = project.read("usual.out")
    assert everything(project) == {"main.tf": FAULTY, "kept.out": usual, "usual.out": usual}


def test_output_reaches_every_name_of_its_file(project):
    project.write({"main.tf": FAULTY, "report.txt": "old"})
    os.link("report.txt", "other.txt")
    project.run("--output", "report.txt")
    assert "disk-size-ignored" in project.read("other.txt")


def test_a_write_in_place_that_finds_no_room_keeps_the_old_text(project):
    project.write({"main.tf": FAULTY, "report.txt": "old"})
    os.link("report.txt", "other.txt")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "eksnglint", "--no-cache", "--output", "report.txt"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, project.read("report.txt")) == (2, "old")
    assert b"File too large" in done.stderr


def test_output_may_be_a_link_to_standard_output(project):
    project.write({"main.tf": FAULTY})
    os.symlink("/dev/stdout", "link")
    command = [sys.executable, "-m", "eksnglint", "--format", "json", "--output", "link"]
    assert subprocess.run(command, capture_output=True).stdout.startswith(b'{\n  "version": 1')


def test_what_was_fixed_is_said_though_the_output_fails(project):
    result = project.write({"main.tf": FAULTY}).run("--fix", "--output", "missing/report.txt")
    assert result.exit_code == 2
    assert "main.tf: disk-size-ignored" in result.stdout
    assert "missing/report.txt: cannot be written" in result.stderr
