"""Writes several files so that either all of them change, or none does."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from typing import NamedTuple

from eksnglint.model.finding import Stopped
from eksnglint.model.span import InputError, display_path
from eksnglint.workspace.store import DISK

_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_UNTOUCHED = "no file was changed"
_RENAME_REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.ENOTSUP)


class _NotReplaceable(InputError):
    """Raised when a file cannot be replaced by a rename, though it may be writable in place.

    That happens in a read-only folder, and for a mounted file.
    """


class _Staged(NamedTuple):
    """Copies of a file's new and old content, so that a write or its undo is only a rename."""

    path: str
    new: str
    old: str | None  # None for a file that does not exist yet.


def write_all(contents: Mapping[str, bytes], expected: Mapping[str, bytes] | None = None) -> None:
    """Writes all the files or none, and raises `InputError` or `Stopped` if it cannot finish.

    `expected` is what each file held when it was read.
    """
    with _signals_deferred() as signals, ExitStack() as cleanup:
        staged = [
            _stage(DISK.real_path(path), new, cleanup) for path, new in sorted(contents.items())
        ]
        for path, before in (expected or {}).items():
            if path in contents and DISK.read_bytes(path) != before:
                raise InputError(path, f"changed while it was being checked; {_UNTOUCHED}")
        for count, file in enumerate(staged):
            try:
                os.replace(file.new, file.path)
            except OSError as error:
                raise _refusal(file.path, error, _roll_back(staged[:count], cleanup)) from None
        if signals:
            outcome = _roll_back(staged, cleanup)
            raise Stopped(
                f"stopped by {signal.Signals(signals[0]).name}; {outcome}", 128 + signals[0]
            )


def write_output(path: str, text: str) -> None:
    """Writes a report or baseline, in place if the path cannot be replaced by a rename."""
    content = text.encode(errors="backslashreplace")
    try:
        if os.path.exists(path) and not _is_plain_file(path):
            _overwrite(path, content)
            return
        try:
            write_all({path: content})
        except _NotReplaceable:
            _overwrite(path, content)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from None


def _is_plain_file(path: str) -> bool:
    """Whether the path is a regular file that no descriptor path or hard link also reaches."""
    is_descriptor = path.startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return not is_descriptor and DISK.is_file(path) and os.stat(path).st_nlink == 1


def _overwrite(path: str, content: bytes) -> None:
    if not DISK.is_file(path):
        with open(path, "wb") as stream:
            stream.write(content)
        return
    with FileIO(path, "r+") as file:
        # The file grows first, so that a full disk leaves the old text as it was.
        size = file.seek(0, os.SEEK_END)
        try:
            _write_from(file, size, content[size:])
        except OSError:
            file.truncate(size)
            raise
        _write_from(file, 0, content[:size])
        file.truncate(len(content))


def _write_from(file: FileIO, offset: int, content: bytes) -> None:
    file.seek(offset)
    while content:
        content = content[file.write(content) :]


def _refusal(path: str, error: OSError, outcome: str) -> InputError:
    kind = _NotReplaceable if error.errno in _RENAME_REFUSALS else InputError
    return kind(path, f"cannot be written: {error.strerror}; {outcome}")


def _stage(path: str, content: bytes, cleanup: ExitStack) -> _Staged:
    stem = os.path.join(os.path.dirname(path), f".eksnglint-{os.urandom(6).hex()}")
    staged = _Staged(path, f"{stem}.new", f"{stem}.old" if DISK.exists(path) else None)
    cleanup.callback(_discard, staged)
    try:
        if staged.old:
            # Opened for writing, since a rename would replace a read-only file too.
            with open(path, "r+b") as file:
                _write_draft(staged.old, file.read(), like=path)
            shutil.copystat(path, staged.old)
        _write_draft(staged.new, content, like=path if staged.old else None)
    except OSError as error:
        raise _refusal(path, error, _UNTOUCHED) from None
    return staged


def _write_draft(draft: str, content: bytes, like: str | None) -> None:
    with open(draft, "xb") as file:
        if like:  # Permissions are set before the content, which may be secret, is written.
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                original = os.stat(like)
                os.chown(draft, original.st_uid, original.st_gid)
            shutil.copymode(like, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _discard(staged: _Staged) -> None:
    for draft in filter(None, (staged.new, staged.old)):
        with suppress(OSError):
            os.unlink(draft)


def _roll_back(replaced: list[_Staged], cleanup: ExitStack) -> str:
    """Restores the replaced files, and returns a message that says whether that worked."""
    stuck = []
    for staged in replaced:
        try:
            if staged.old:
                os.replace(staged.old, staged.path)
            else:
                os.unlink(staged.path)
        except OSError:
            cleanup.pop_all()  # Keep the backup, as it is now the only copy of the old text.
            copy = f" from {display_path(staged.old)}" if staged.old else ""
            stuck.append(f"{display_path(staged.path)} could not be restored{copy}")
    return "; ".join(stuck) or _UNTOUCHED


@contextmanager
def _signals_deferred() -> Iterator[list[int]]:
    """Collects the signals that would end the process. Only the main thread can catch them."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in _STOP_SIGNALS
        if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
