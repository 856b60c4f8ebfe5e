"""Spreads jobs over the cores."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Fewer jobs than this finish sooner than a second process starts, unless they prove to be slow.
_WORTH_A_POOL = 12
_SLOW_SECONDS = 0.3
# This many new objects take some 10 MB.
_WORTH_COLLECTING = 100_000
# A worker's function and tasks. They are sent once, so objects that tasks share stay shared.
_assignment: list[Any] = []


def spread(work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> Iterator[Result]:
    """The results in the order of the tasks."""
    work = partial(_after_collecting, work)
    start = time.monotonic()
    for done, task in enumerate(tasks):
        is_slow = time.monotonic() - start > _SLOW_SECONDS and len(tasks) - done > 1
        if workers > 1 and (is_slow or len(tasks) >= _WORTH_A_POOL):
            yield from _in_a_pool(work, tasks[done:], min(workers, len(tasks) - done))
            return
        yield work(task)


def _in_a_pool(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    import eksnglint.engine.lint  # noqa: F401  # Once here, rather than once in each worker.

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        pool = ProcessPoolExecutor(workers, context, _start, (work, tasks))
    except (OSError, NotImplementedError):  # Some containers have no shared memory for its locks.
        yield from map(work, tasks)
        return
    try:
        chunk = max(1, min(8, len(tasks) // (workers * 8)))
        yield from pool.map(_do, range(len(tasks)), chunksize=chunk)
    except BaseException:  # Ctrl-C must not wait for the jobs in hand.
        for child in multiprocessing.active_children():
            child.terminate()
        raise
    pool.shutdown()


def _after_collecting(work: Callable[[Task], Result], task: Task) -> Result:
    """Runs a task, first collecting garbage if there is much. That is cheapest between jobs."""
    new_objects, collections, _ = gc.get_count()
    if new_objects > _WORTH_COLLECTING:
        gc.collect(0 if collections < 20 else 2)
    return work(task)


def _start(work: Callable[[Task], Result], tasks: Sequence[Task]) -> None:
    import signal
    import threading

    _assignment[:] = work, tasks
    gc.freeze()  # Scanning the parent's objects would copy their memory pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """A parent that is killed cannot stop its workers, which would wait for jobs for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(position: int) -> Any:
    work, tasks = _assignment
    return work(tasks[position])
