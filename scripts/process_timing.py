"""Times whole processes, each from an empty cache folder."""

import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from threading import Timer
from typing import NamedTuple

# It runs the program once for each set of arguments and files, and repeats that answer afterwards.
REPLAYING_PROGRAM = """#!/bin/sh
PATH={path}
answer={answers}/$({{ echo "$0 $*"; find . -type f -exec cksum {{}} +; }} | sort | cksum)
if [ ! -e "$answer.status" ]; then
    PATH= {program} "$@" >"$answer.output" 2>"$answer.errors"
    echo $? >"$answer.status"
fi
cat "$answer.output"
[ -s "$answer.errors" ] && cat "$answer.errors" >&2
read -r status <"$answer.status"
exit "$status"
"""


class Command(NamedTuple):
    words: list[str]
    folder: Path
    environment: Mapping[str, str] = {}
    is_peer: bool = False  # Another tool, which may fail or be stopped.


class Measured(NamedTuple):
    seconds: float
    cores: float
    megabytes: float  # Of the largest process.
    was_stopped: bool = False


class Stopwatch:
    def __init__(self, scratch: Path, runs: int, patience: float) -> None:
        """A peer gets about `patience` seconds for all of its runs in one folder."""
        self._cache, self._runs, self._patience = scratch / "cache", runs, patience
        # An installed package has its bytecode, which here the warm-up round writes.
        self._environment = os.environ | {
            "EKSNGLINT_CACHE_DIR": str(self._cache),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        }

    def medians(self, commands: Mapping[str, Command]) -> dict[str, Measured]:
        """The commands take turns, so that a busy moment falls on all alike. Round one warms up."""
        runs: dict[str, list[Measured]] = {name: [] for name in commands}
        for _ in range(self._runs + 1):
            for name, command in commands.items():
                spent = [run.seconds for run in runs[name]]
                if not command.is_peer or sum(spent + spent[-1:]) < self._patience:
                    runs[name].append(self.run(command))
        return {
            name: Measured(*map(statistics.median, zip(*(measured[1:] or measured), strict=True)))
            for name, measured in runs.items()
        }

    def run(self, command: Command) -> Measured:
        shutil.rmtree(self._cache, ignore_errors=True)
        start = time.perf_counter()
        process = subprocess.Popen(
            command.words,
            cwd=command.folder,
            env=self._environment | dict(command.environment),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=command.is_peer,  # So that its own children can be stopped with it.
        )
        timer = Timer(self._patience, os.killpg, (process.pid, signal.SIGKILL))
        if command.is_peer:
            timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if not command.is_peer and process.returncode not in (0, 1):
            sys.exit(f"{shlex.join(command.words)} exited {process.returncode} in {command.folder}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        cores = (usage.ru_utime + usage.ru_stime) / seconds
        return Measured(seconds, cores, megabytes, process.returncode == -signal.SIGKILL)


class Replay:
    """Stands in for Helm and Kustomize, so that a run can be timed without the time inside them."""

    def __init__(self, folder: Path) -> None:
        self._answers = folder / "answers"
        self._answers.mkdir(parents=True)
        for name in ("helm", "kustomize", "kubectl"):
            if program := shutil.which(name):
                paths = {"program": program, "answers": self._answers, "path": os.defpath}
                quoted = {key: shlex.quote(str(path)) for key, path in paths.items()}
                (folder / name).write_text(REPLAYING_PROGRAM.format(**quoted))
                (folder / name).chmod(0o755)
        self.environment = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    @property
    def was_used(self) -> bool:
        return any(self._answers.iterdir())
