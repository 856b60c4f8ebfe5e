"""Starts Helm or Kustomize in a temporary folder, with nothing else within its reach."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eksnglint.model import limits
from eksnglint.model.span import InputError, Span
from eksnglint.workspace.files import Files
from eksnglint.workspace.store import DISK, is_within

# Google Cloud's kubectl asks a cluster for its version before any command, and one on localhost
# if none is configured. A context that does not exist leaves it nothing to ask.
_NO_CLUSTER = "apiVersion: v1\nkind: Config\ncurrent-context: none\n"


class Unrendered(InputError):
    """A chart or overlay cannot be rendered. The message gives the cause and the remedy."""


class Refused(Exception):
    """The program failed. What it printed may quote a secret, so it is searched but never shown."""

    def __init__(self, complaint: str) -> None:
        super().__init__()
        self.complaint = complaint


class Program(NamedTuple):
    title: str
    commands: tuple[tuple[str, ...], ...]  # The first that is installed is used.

    def command(self, files: Files, where: Span) -> tuple[str, ...]:
        if not files.may_render:
            raise Unrendered(
                where,
                f"is not checked, as rendering is switched off: to have {self.title} render it, "
                "leave out --no-render and `render: false`",
            )
        for name, *arguments in self.commands:
            if path := _on_path(name, files):
                return path, *arguments
        names = " or ".join(name for name, *_ in self.commands)
        raise Unrendered(
            where,
            f"is not checked, as {self.title} is needed to render it: put {names} on PATH, "
            "outside the repository",
        )

    def run(
        self, arguments: Sequence[str], staged: Mapping[str, bytes], files: Files, where: Span
    ) -> str:
        """What it prints in a folder that holds the staged files. Raises `Refused`."""
        import hashlib

        command = (*self.command(files, where), *arguments)
        digest = hashlib.sha256(repr(sorted(staged.items())).encode()).digest()
        try:
            ended = files.memo.once((command, digest), lambda: _run(command, staged))
        except OSError as error:
            cause = f"{self.title} cannot be started ({error.strerror})"
            raise Unrendered(where, f"is not checked, as {cause}: install it again") from None
        if ended.limit:
            raise Unrendered(
                where,
                f"is not checked, as {self.title} went over the limit of {ended.limit}: pipe the "
                "rendered YAML to `eksnglint check -`",
            )
        if ended.status:
            raise Refused(ended.complaint)
        return ended.output


HELM = Program("Helm", (("helm", "template"),))
KUSTOMIZE = Program("Kustomize", (("kustomize", "build"), ("kubectl", "kustomize")))


class _Ended(NamedTuple):
    status: int
    output: str
    complaint: str
    limit: str  # The one that it went over, if any.


def _on_path(name: str, files: Files) -> str | None:
    """A repository must not be able to supply the program, as it could through `./bin`."""
    import shutil

    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, name + ".exe" * (os.name == "nt"))):
            places = DISK.real_path(folder), DISK.real_path(found)
            if not (files.is_repository and any(is_within(p, files.boundary) for p in places)):
                return found
    return None


def _run(command: Sequence[str], staged: Mapping[str, bytes]) -> _Ended:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="eksnglint-") as scratch:
        home, stage = Path(scratch, "home"), Path(scratch, "stage")
        home.mkdir()
        (home / "kubeconfig").write_text(_NO_CLUSTER)
        for name, content in staged.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(content)
        return _contained(command, stage, home)


def _contained(command: Sequence[str], stage: Path, home: Path) -> _Ended:
    from subprocess import DEVNULL, PIPE, Popen
    from threading import Event, Timer

    environment = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TMP"), str(home))
    environment |= {"PATH": "", "KUBECONFIG": str(home / "kubeconfig")}
    environment["GOMAXPROCS"] = "2"  # Each thread takes address space, which is limited.
    if "SYSTEMROOT" in os.environ:  # No program starts on Windows without it.
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    is_late = Event()
    with (
        (home / "stderr").open("w+b") as errors,
        Popen(
            command,
            cwd=stage,
            env=environment,
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=errors,
            preexec_fn=_limiter(),
        ) as process,
    ):

        def stop() -> None:
            is_late.set()
            process.kill()

        timer = Timer(limits.RENDER_SECONDS, stop)
        timer.start()
        try:
            assert process.stdout
            output = process.stdout.read(limits.RENDER_BYTES + 1)
            if len(output) <= limits.RENDER_BYTES:
                process.wait()
        finally:
            timer.cancel()
            process.kill()
        errors.seek(0)
        complaint = errors.read(100_000).decode(errors="replace")
    passed = {
        f"{limits.RENDER_SECONDS} seconds": is_late.is_set(),
        f"{limits.RENDER_BYTES} bytes of output": len(output) > limits.RENDER_BYTES,
        f"{limits.RENDER_MEMORY_BYTES} bytes of memory": "fatal error: " in complaint
        and " memory" in complaint,
    }
    limit = next((name for name, is_passed in passed.items() if is_passed), "")
    return _Ended(
        process.returncode, "" if limit else output.decode(errors="replace"), complaint, limit
    )


def _limiter() -> Callable[[], None] | None:
    """What the new process runs before the program. Only Linux enforces a limit on memory."""
    if sys.platform != "linux":
        return None
    import resource

    def limit() -> None:
        with suppress(ValueError):  # It has lower limits already.
            resource.setrlimit(resource.RLIMIT_AS, (limits.RENDER_MEMORY_BYTES,) * 2)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limits.RENDER_BYTES,) * 2)

    return limit
