"""Regular expressions. Terraform's never backtrack and ours can, so each has a time limit."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from eksnglint.model import limits
from eksnglint.terraform.functions.registry import function, plain
from eksnglint.terraform.functions.strings import replace_text
from eksnglint.terraform.scope import Invocation
from eksnglint.values.convert import to_str, to_text
from eksnglint.values.value import (
    InvalidValue,
    LimitExceeded,
    Value,
    check_count,
    check_length,
    derived_unknown,
    is_unknown,
    string,
)

_GROUP_REFERENCE = r"\$(?:\{(\w+)\}|(\w+)|\$)"
_REPEAT = r"\{(\d+)(?:,(\d*))?\}"
# Syntax that Go reads differently or rejects. Escapes and classes are matched to skip them.
_DIALECT = (
    r"(?P<refused>\(\?(?:<?[=!]|>)|\\[1-9](?![0-7]))"
    r"|\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\$"
)
# The end of the text, or of a line where `^` shows that the flag `m` is set.
_END = r"(?:\Z|(?=\n^))"


def _from_go(pattern: str) -> str:
    def translate(token: re.Match[str]) -> str:
        if token["refused"]:
            raise InvalidValue(
                "invalid regular expression: lookaround and backreferences are not supported"
            )
        if token["quoted"] is not None:
            return re.escape(token["quoted"])
        return _END if token[0] == "$" else token[0]

    return re.sub(_DIALECT, translate, pattern, flags=re.S)


def _matches(pattern: str, text: str, most: int = limits.VALUE_ITEMS + 1) -> list[Any]:
    import regex

    # Compiling unrolls counted repeats, and has no time limit. Terraform stops at 1,000 for each.
    unrolled = 1
    for low, _ in re.findall(_REPEAT, pattern):
        unrolled *= max(int(low), 1)
    if unrolled > 1000 and re.search(r"\)\{\d\d|\{\d{5}", pattern):
        raise LimitExceeded("a regular expression's counted repeats are over the limit of 1000")
    try:
        compiled = regex.compile(pattern, regex.ASCII)
        found = list(islice(compiled.finditer(text, timeout=limits.REGEX_SECONDS), most))
    except regex.error as error:
        raise InvalidValue(f"invalid regular expression: {error}") from None
    except TimeoutError:
        seconds = limits.REGEX_SECONDS
        raise LimitExceeded(f"a regular expression ran over the limit of {seconds:g} s") from None
    check_count(len(found))
    return found


def is_match(pattern: str, text: str) -> bool:
    return bool(_matches(pattern, text, most=1))


def _go_matches(pattern: str, text: str) -> list[Any]:
    """Returns the matches as Go finds them: it skips an empty match right after another match."""
    kept: list[Any] = []
    for match in _matches(_from_go(pattern), text):
        if match[0] or not kept or match.start() > kept[-1].end():
            kept.append(match)
    return kept


def _captures(match: Any) -> Any:
    return match.groupdict() or match.groups() or match[0]


def _regex(pattern: str, text: str) -> Any:
    if not (found := _matches(_from_go(pattern), text, most=1)):
        raise InvalidValue("the pattern does not match")
    return _captures(found[0])


def _expand(replacement: str, match: Any) -> str:
    def group(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        try:
            return "$" if name is None else match[int(name) if name.isdigit() else name] or ""
        except IndexError:
            return ""

    return re.sub(_GROUP_REFERENCE, group, replacement)


@function("replace")
def _replace(call: Invocation) -> Value:
    text, old, new = map(to_str, call.arguments)
    if len(old) < 2 or old[0] != "/" or old[-1] != "/":
        return replace_text(to_text(call.arguments[0], call.span), old, new)
    if any(map(is_unknown, call.arguments)):
        return derived_unknown(*call.arguments)
    parts: list[str] = []
    done = length = 0
    for match in _go_matches(old[1:-1], text):
        parts += [text[done : match.start()], _expand(new, match)]
        check_length(length := length + len(parts[-1]))
        done = match.end()
    return string("".join([*parts, text[done:]]), call.span)


plain("regex", _regex, to_str)
plain("regexall", lambda pattern, text: list(map(_captures, _go_matches(pattern, text))), to_str)
