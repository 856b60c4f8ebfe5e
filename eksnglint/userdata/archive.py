"""MIME multipart user data, split into parts that keep their positions."""

from __future__ import annotations

import email
import re
from collections.abc import Iterator
from email import errors
from email.message import Message

from eksnglint.model.boot import UserDataError
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE, LINE_WITH_LEADING_HOLE, Text
from eksnglint.userdata.collector import Collector

_BROKEN = {
    errors.NoBoundaryInMultipartDefect: "its Content-Type header names no boundary",
    errors.StartBoundaryNotFoundDefect: "no line starts a part with the boundary that it declares",
}


def parts(text: Text, os: OS | None, found: Collector) -> Iterator[tuple[str | None, Text]]:
    """Yields each part's content type (None if unknown) and its content."""
    indent = len(text.chars) - len(text.chars.lstrip())
    text = text.slice(indent)
    try:
        message = email.message_from_string(text.chars.encode(errors="replace").decode())
        members = list(message.walk())
    except RecursionError:
        found.complete = False
        return
    header = found.place(text.locate(0, len(text.chars.partition("\n")[0])), "MIME")
    if not message.is_multipart():
        found.complete = False
        is_unresolved = HOLE in text.chars.partition("\n\n")[0] or re.search(
            LINE_WITH_LEADING_HOLE, text.chars
        )
        if not is_unresolved:
            found.syntax_errors.append(_not_an_archive(message, header))
        return
    if indent:
        problem = "white space comes before the MIME headers, so they are not read as headers"
        remedy = "start the text with the first header"
        found.syntax_errors.append(
            UserDataError(header, problem, strict_only=True, unless_merged=True, remedy=remedy)
        )
    if HOLE in f"{message.preamble}{message.epilogue}":
        found.complete = False
    if _is_cut_short(message, text.chars):
        problem = f"the MIME archive never ends with --{message.get_boundary()}--"
        found.syntax_errors.append(
            UserDataError(header, problem, confirmed=False, strict_only=True)
        )
    at = 0
    for part in members:
        content = part.get_payload()
        if not isinstance(content, str):
            continue
        content_type = None if HOLE in str(part.get("Content-Type")) else part.get_content_type()
        if str(part.get("Content-Transfer-Encoding")).lower() in ("base64", "quoted-printable"):
            yield content_type, Text(HOLE)
        elif (start := text.chars.find(content, at)) >= 0:
            at = start + len(content)
            # On AL2 a missing blank line is common and harmless, as only cloud-init reads the
            # parts.
            if os is OS.AL2023 and _runs_into_headers(part, content):
                line = text.locate(start, start + len(content.partition("\n")[0]))
                problem = "a blank line must come between a MIME part's headers and its content"
                error = UserDataError(
                    found.place(line, "MIME"), problem, confirmed=False, strict_only=True
                )
                found.syntax_errors.append(error)
            yield content_type, text.slice(start, at)


def _not_an_archive(message: Message, header: Place) -> UserDataError:
    if message.get_content_type() in ("text/x-shellscript", "text/cloud-config"):
        problem = "the MIME document is a single part, not multipart/mixed"
        return UserDataError(header, problem, confirmed=False, strict_only=True)
    problems = [_BROKEN[type(defect)] for defect in message.defects if type(defect) in _BROKEN]
    problem = problems[0] if problems else "its headers are indented or malformed"
    return UserDataError(header, f"the MIME archive is invalid: {problem}")


def _is_cut_short(message: Message, chars: str) -> bool:
    """Whether the closing boundary is missing. Go also accepts one without the final dashes."""
    is_open = any(isinstance(d, errors.CloseBoundaryNotFoundDefect) for d in message.defects)
    last_line = chars.rstrip().rpartition("\n")[2]
    return is_open and HOLE not in last_line and last_line != f"--{message.get_boundary()}"


def _runs_into_headers(part: Message, content: str) -> bool:
    is_joined = any(isinstance(d, errors.MissingHeaderBodySeparatorDefect) for d in part.defects)
    return is_joined and not content.startswith(HOLE)
