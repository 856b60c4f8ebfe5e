"""MIME multipart user data, split into parts that keep their positions."""

from __future__ import annotations

import email
from collections.abc import Iterator
from email import errors

from eksnglint.model.boot import Flaw
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.collector import Collector

_BROKEN = {
    errors.NoBoundaryInMultipartDefect: "its Content-Type header names no boundary",
    errors.StartBoundaryNotFoundDefect: "no line starts a part with the boundary that it declares",
}


def parts(text: Text, found: Collector) -> Iterator[tuple[str | None, Text]]:
    """Each part's content type, None when unknown, and its content."""
    text = text.slice(len(text.chars) - len(text.chars.lstrip()))
    message = email.message_from_string(text.chars)
    header = found.place(text.locate(0, len(text.chars.partition("\n")[0])), "MIME")
    problems = [_BROKEN[type(defect)] for defect in message.defects if type(defect) in _BROKEN]
    if not message.is_multipart():
        found.complete = False
        if HOLE not in text.chars:
            problem = problems[0] if problems else "its headers are indented or malformed"
            found.syntax_errors.append(Flaw(header, f"the MIME archive is invalid: {problem}"))
        return
    if HOLE in f"{message.preamble}{message.epilogue}":
        found.complete = False
    is_open = any(isinstance(d, errors.CloseBoundaryNotFoundDefect) for d in message.defects)
    if is_open and not text.chars.rstrip().endswith(HOLE):
        problem = f"the MIME archive never ends with --{message.get_boundary()}--"
        found.syntax_errors.append(Flaw(header, problem, confirmed=False))
    at = 0
    for part in message.walk():
        content = part.get_payload()
        if not isinstance(content, str):
            continue
        content_type = None if HOLE in str(part.get("Content-Type")) else part.get_content_type()
        if str(part.get("Content-Transfer-Encoding")).lower() in ("base64", "quoted-printable"):
            yield content_type, Text(HOLE)
        elif (start := text.chars.find(content, at)) >= 0:
            at = start + len(content)
            yield content_type, text.slice(start, at)
