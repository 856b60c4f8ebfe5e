"""Keeps tokens, keys and values declared sensitive out of everything that is printed."""

from __future__ import annotations

import re

from eksnglint.model.span import Source

_SECRET_NAME = (
    r"(?i:token|passw(?:or)?d|[-_]pass|pwd|secret|credentials?|passphrase|activation[-_]?code"
    r"|user-data|\bauth|(?<!kms)(?<!ssh)[-_]key|(?:api|access|secret|private|license|auth)key)"
)
# Each pattern's last group is what gets hidden.
_PATTERNS = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?s:.*?))(?:-----END|\Z)",
    rf"""{_SECRET_NAME}\\?["']?[ \t]*[=:][ \t]*\\?["'](?!\$)([^"'\n]+?)\\?["']""",
    rf"""{_SECRET_NAME}["']?[ \t]*[=:][ \t]*"""
    r"""(?!var\.|local\.|each\.|data\.|module\.|true\b|false\b|null\b)"""
    r"""([^\s"'$\\{\[(=][^\s"'(]*+)(?!\()""",
    rf"""(?:--[\w-]{{0,40}}|\s[\w]{{0,40}}_){_SECRET_NAME}[ \t]+["']?([^\s"'$=-][^\s"']*)""",
    r"""(?:login|mysql|sshpass)\b[^\n]{0,200}?\s-p ?["']?([^\s"'$]+)""",
    r"""\s(?:-u|--user)[ =]["']?[^\s:]{1,80}:([^\s"'$]+)""",
    r"\b(?:Bearer|Basic|token) ([\w.~+/=-]*\d[\w.~+/=-]{6,})",
    r"://[^\s/:@]{1,200}:([^\s/@$]+)@",
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|tskey-|eyJ)[\w.-]{10,})",
    r"\b([a-z0-9]{6}\.(?=[a-z]*\d)[a-z0-9]{16})\b",  # A Kubernetes bootstrap token.
    r"(?<!ref=)(?<!sha256:)\b([0-9a-f]{32,})\b",
    r"(?<![A-Za-z0-9+])((?=[a-z0-9+]*+[A-Z])(?=[A-Z0-9+]*+[a-z])(?=[A-Za-z+]*+\d)[A-Za-z0-9+]{32,})",
)


def _found_in(text: str) -> list[tuple[int, int]]:
    return [match.span(1) for pattern in _PATTERNS for match in re.finditer(pattern, text)]


def _starred(text: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", "*", text[start:end])
    return "".join(characters)


def redact(text: str) -> str:
    """The text with stars for what looks secret. Every character keeps its position."""
    return _starred(text, _found_in(text))


def redacted_slice(source: Source, start: int, end: int) -> str:
    """Part of a file, with the values declared sensitive hidden too."""
    declared = [
        (max(low, start) - start, min(high, end) - start)
        for low, high in source.secrets
        if low < end and high > start
    ]
    text = source.text[start:end]
    return _starred(text, declared + _found_in(text))


def secret_lines(source: Source) -> set[str]:
    """The lines, stripped, that have anything to hide."""
    shown = redacted_slice(source, 0, len(source.text))
    pairs = zip(source.text.split("\n"), shown.split("\n"), strict=True)
    # A line of brackets inside a sensitive map says nothing, and the same line is everywhere.
    return {line.strip() for line, starred in pairs if line != starred and re.search(r"\w", line)}
