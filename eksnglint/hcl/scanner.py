"""One quick pass over HCL that masks what the grammar need not see, keeping every offset.

Comments become spaces, strings and heredocs become `"___"`, and line breaks that HCL ignores
become spaces. That lets a file be split into blocks without parsing it, and gets the grammar past
forms that it would refuse.
"""

import re

from eksnglint.model import limits
from eksnglint.model.span import InputError, Source, Span
from eksnglint.workspace.files import NOT_UTF_8, NotText

_TOKEN = re.compile(
    r'"(?:[^"\\$%\n]++|\\.)*+"|"|#.*|//.*|/\*|<<-?[^\W\d][\w-]*[ \t]*\n|[(\[{}\])]|[^\x00-\x7f]|~'
    r"|::(?<=\bcore::)"
)
_IN_STRING = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|"|\n')
_STRAY = "[\udc80-\udcff]"  # A byte that is not UTF-8.
_FOR = re.compile(r"(?:\s|#.*|//.*)*+for\s+[^\W\d]")
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def _error(source: Source, offset: int, message: str) -> InputError:
    return InputError(Span(source, offset, offset + 1), message)


def _too_deep(source: Source, offset: int) -> InputError:
    return _error(source, offset, f"nesting depth is over the limit of {limits.NESTING_DEPTH}")


def mask_file(source: Source) -> tuple[str, list[int]]:
    """The masked text, and the offset after each outermost closing bracket."""
    stray = [] if source.text.isascii() else [m.start() for m in re.finditer(_STRAY, source.text)]
    try:
        masked, closes = _mask(source, 0, in_template=False, depth=0)
    except InputError:
        if not stray:
            raise
        masked, closes = source.text, []
    if outside_comments := [at for at in stray if masked[at] != " "]:
        raise NotText(Span(source, outside_comments[0], outside_comments[0]), NOT_UTF_8)
    return masked, closes


def mask_interpolation(source: Source, start: int, depth: int = 0) -> str:
    """The masked text from `start`, just inside `${`, up to but without the matching `}`."""
    return _mask(source, start, in_template=True, depth=depth)[0]


def _mask(source: Source, start: int, in_template: bool, depth: int) -> tuple[str, list[int]]:
    if depth > limits.NESTING_DEPTH:
        raise _too_deep(source, start)
    text, done = source.text, start
    out: list[str] = []
    closes: list[int] = []
    opened: list[tuple[int, bool]] = []  # Each open bracket, and whether lines join inside it.
    while match := _TOKEN.search(text, done):
        token, (at, end) = match.group(), match.span()
        joins_lines = opened[-1][1] if opened else in_template
        out.append(text[done:at].replace("\n", " ") if joins_lines else text[done:at])
        first = token[0]
        if first in '"<':
            if token == '"':
                end = _string_end(source, at, depth + len(opened))
            elif first == "<":
                end = heredoc_parts(source, at)[2]
            token = '"' + "_" * (end - at - 2) + '"'
        elif first in "#/":
            if token == "/*" and (end := text.find("*/", end) + 2) < 2:
                raise _error(source, at, "syntax error: this comment is never closed")
            token = " " * (end - at)
        elif first in _CLOSER:
            opened.append((at, first != "{" or bool(_FOR.match(text, end))))
            if depth + len(opened) > limits.NESTING_DEPTH:
                raise _too_deep(source, at)
        elif first in ")]}":
            if not opened and in_template and first == "}":
                return "".join(out), closes
            _close(source, opened, at)
            if not opened:
                closes.append(end)
        elif first == ":":
            token = "__"  # The grammar has only the three-part names of providers' functions.
        elif first == "~":
            token = " " if in_template and not opened else token
        elif token.isalnum():
            token = "x"  # Names may hold any letter, but the grammar takes ASCII only.
        out.append(token)
        done = end
    if opened or in_template:
        at = opened[-1][0] if opened else start - 1
        raise _error(source, at, f"syntax error: this '{text[at]}' is never closed")
    return "".join([*out, text[done:]]), closes


def _close(source: Source, opened: list[tuple[int, bool]], at: int) -> None:
    found = source.text[at]
    if not opened:
        raise _error(source, at, f"syntax error: '{found}' has no opening bracket")
    opener = opened.pop()[0]
    if (expected := _CLOSER[source.text[opener]]) != found:
        line = source.position(opener)[0]
        raise _error(source, at, f"syntax error: '{found}' where line {line} needs '{expected}'")


def _string_end(source: Source, start: int, depth: int) -> int:
    at = start + 1
    while (match := _IN_STRING.search(source.text, at)) and match.group() != "\n":
        at = match.end()
        if match.group() == '"':
            return at
        if match.group() in ("${", "%{"):
            at += len(mask_interpolation(source, at, depth + 1)) + 1
    raise _error(source, start, "syntax error: this string is never closed")


def heredoc_parts(source: Source, start: int) -> tuple[int, int, int]:
    """The start and end of a heredoc's content, and the end of its closing marker."""
    content = source.line_end(start) + 1
    marker = source.text[start:content].strip().removeprefix("<<").removeprefix("-")
    closing = re.compile(rf"^[^\S\n]*{re.escape(marker)}[^\S\n]*$", re.M)
    if match := closing.search(source.text, content):
        return content, match.start(), match.end()
    raise _error(source, start, f"syntax error: this heredoc has no closing {marker}")
