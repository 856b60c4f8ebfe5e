"""Keeps one failure from stopping the rest of the run."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from eksnglint.model import limits
from eksnglint.model.span import InputError, Notice, display_path
from eksnglint.values.value import LimitExceeded


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raises the recursion limit for long reference chains, and restores it for API callers."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, limits.PYTHON_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


@contextmanager
def guarded(path: str, errors: list[Notice], doing: str = "reading this") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # An exceeded limit also stops every later step, so report it only once.
        if all(
            known.message != error.notice.message or known.path != error.notice.path
            for known in errors
        ):
            errors.append(error.notice)
    except LimitExceeded as error:
        errors.append(Notice(display_path(path), 1, str(error)))
    except RecursionError:
        errors.append(Notice(display_path(path), 1, "nesting depth of values is over the limit"))
    except Exception as error:
        import traceback

        # The exception's own text is left out: it could hold a user's value.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
        message = f"a bug in eksnglint stopped it {doing} ({where}); please report it"
        errors.append(Notice(display_path(path), 1, message))
