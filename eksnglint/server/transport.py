"""Standard input and output. asyncio's loop is not used, as it opens a pair of sockets."""

from __future__ import annotations

import io
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from pygls import io_
from pygls.lsp.server import LanguageServer

_QUIET_SECONDS = 2


class _Input(io.RawIOBase):
    """Calls `when_idle` before it waits, so edits that queued up are linted together.

    While nothing arrives, it calls `when_quiet` at intervals.
    """

    def __init__(self, when_idle: Callable[[], None], when_quiet: Callable[[], None]) -> None:
        self._when_idle, self._when_quiet = when_idle, when_quiet
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        self._rest = b""
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        while chunk := os.read(sys.stdin.fileno(), 2**20):
            self._chunks.put(chunk)
        self._chunks.put(b"")
        self._chunks.put(b"")  # A truncated message reads the end of input twice.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest and self._chunks.empty():
            self._when_idle()
        chunk = self._rest or self._next_chunk()
        size = min(len(buffer), len(chunk))
        buffer[:size], self._rest = chunk[:size], chunk[size:]
        return size

    def _next_chunk(self) -> bytes:
        while True:
            with suppress(Empty):
                return self._chunks.get(timeout=_QUIET_SECONDS)
            self._when_quiet()


def serve(
    server: LanguageServer, when_idle: Callable[[], None], when_quiet: Callable[[], None]
) -> None:
    server.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
    reader = io.BufferedReader(_Input(when_idle, when_quiet))
    io_.run(threading.Event(), reader, server.protocol, None, server.report_server_error)
