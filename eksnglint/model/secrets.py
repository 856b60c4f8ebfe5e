"""Masks what looks like a token, password or key. This is the second layer, after `Sensitivity`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from eksnglint.model.span import Source

_SECRET_NAME = (
    r"(?i:(?:token|passw(?:or)?d|(?<![a-z])(?:pass|pin)|pwd|secret|credentials?|creds|passphrase"
    r"|activation[-_]?code|user-data|\bauth|(?<!kms)(?<!ssh)(?<!tag)(?<!topology)[-_]key|\bcid"
    r"|(?:api|access|secret|private|license|auth)key|(?<=[?&])(?:sig|signature))"
    r"(?:[-_]?(?:value|base|hash|b64|base64)|(?<=secret)[-_]?id|_?\d{1,2})?)"
)
# After the name: the sign, then any function, tag or anchor that leaves the value as it is.
_ASSIGNS = (
    r"""\\?["']?[ \t]*+[=:][ \t]*+"""
    r"(?:(?:chomp|trimspace|sensitive|tostring|base64(?:en|de)code)\(|[!&][!\w-]++ ++)*+"
)
_ASSIGNED = _SECRET_NAME + _ASSIGNS
_BLOCK_SCALAR = r"[|>][-+\d]{0,2}[ \t]*+(?:#.*+)?\n"
# Between the name and the value of a pair, as in a container's `env` or Helm's `set`.
_THEN_VALUE = r"""["']?,?\s++["']?value["']?[ \t]*+[=:][ \t]*+"""
_VARIABLE = r"\$[A-Za-z_{(]"
# Matches a reference, which names a value without revealing it.
_REFERENCE = (
    rf"{_VARIABLE}|(?:var|local|each|data|module)\.|(?:true|false|null)\b|[a-z_0-9]{{1,30}}\("
)
# A shell word, which may be in quotes.
_WORD = rf"""(?!\\?["']?{_VARIABLE})(?:'([^'\n]++)|\\?"([^"\n]++)|([^\s"'=-][^\s"']*+))"""

# In each pattern, the last group that matches is what gets hidden.
# Patterns are slow to compile and run, so each is keyed by a cue that the lower-case text needs.
_NAME_CUE = (
    "token|pass|pwd|secret|cred|activation|user-data|auth|key"
    "|pin(?<![a-z]pin)|cid(?!r)|sig(?<=[?&]sig)"  # The lookarounds skip mappings, cidr and assign.
)
_WHOLE_NAME_CUE = rf"(?:{_NAME_CUE})[\w-]{{0,24}}+"
_MANY_LINES = {
    "private key": (
        r"-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----((?s:.*?))(?:-----END|\Z)",
    ),
    rf"""{_WHOLE_NAME_CUE}{_ASSIGNS}(?:<<|{_BLOCK_SCALAR}|"{{3}}|'{{3}})""": (
        rf"""{_ASSIGNED}("{{3}}|'{{3}})((?s:.*?))(?:\1|\Z)""",
        rf"{_ASSIGNED}<<-?([\w-]++)[ \t]*+\n((?s:.*?))(?:(?m:^[ \t]*+\1[ \t]*+$)|\Z)",
        rf"{_ASSIGNED}{_BLOCK_SCALAR}\n*+(([ \t]++).*+(?:\n++\2.*+)*+)",
    ),
    _WHOLE_NAME_CUE + _THEN_VALUE: (
        rf"""\bname["']?[ \t]*+[=:][ \t]*+["']?[\w.-]{{0,100}}?{_SECRET_NAME}{_THEN_VALUE}"""
        rf"(?!{_REFERENCE}|.?\{{\{{){_WORD}",
    ),
}
_ONE_LINE = {
    _NAME_CUE: (
        rf"""{_ASSIGNED}(?:"(?!{_VARIABLE})((?:[^"\\\n]|\\.)++)|'(?!\$\{{)([^'\n]++))""",
        rf"""{_ASSIGNED}\\"(?!{_VARIABLE})([^"\\\n]++)""",
        rf"""{_ASSIGNED}(?!{_REFERENCE}|<<)([^\s"'\\{{\[(=|>][^\s"']*+)""",
        rf"""(?:\s--?[\w-]{{0,40}}?|\s\w{{1,40}}?(?=_)_?){_SECRET_NAME}[ \t]++{_WORD}""",
    ),
    "-code|convertto|net user|login|mysql|passw|sshpass|-u": (
        rf"""(?:\s-code|ConvertTo-SecureString(?: -String)?|\bnet user \S{{1,80}})[ \t]++{_WORD}""",
        rf"""\b(?:login|mysql|sshpass)\b[^\n;&|]{{0,200}}?\s-p ?{_WORD}""",
        rf"""\becho(?: -\w)? (?=[^\n|]{{1,300}}+\|"""
        rf"""[^\n|]{{0,200}}?(?:passwd|password-stdin)){_WORD}""",
        rf"""\s(?:-u|--user)[ =]["']?[^\s:]{{1,80}}:(?!{_VARIABLE})([^\s"']++)""",
    ),
    "authorization|bearer|basic|token|://|hooks": (
        r"(?i:Authorization)[\"']?: [\"']?\w{1,20} ([\w.~+/=-]++)",
        r"\b(?:Bearer|Basic|token) (?=[\w.~+/=-]{0,200}?\d)([\w.~+/=-]{7,}+)",
        rf"://[^\s/:@]{{0,200}}+:(?!{_VARIABLE})([^\s/]{{1,200}})@",
        r"://([\w-]{20,200}+)@",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]++)",
    ),
    r"a[ks]ia|gh[pousr]_|github_|glpat|xox|tskey|dckr|hv[sb]\.|eyj|[a-z0-9+]{16}": (
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16}"
        r"|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|tskey-|dckr_pat_|hv[sb]\.|eyJ)[\w.-]{10,}+)",
        r"\b([a-z0-9]{6}\.(?=[a-z]{0,15}\d)[a-z0-9]{16})\b",  # A Kubernetes bootstrap token.
        r"(?<!ref=)(?<!sha256:)\b([0-9a-f]{32,}+)\b",
        r"(?<![A-Za-z0-9+])(?!Amazon|AWS[A-Z][a-zA-Z])"  # AWS has long names for its policies.
        r"((?=[a-z0-9+]*+[A-Z])(?=[A-Z0-9+]*+[a-z])(?=[A-Za-z+]*+\d)[A-Za-z0-9+]{32,})",
    ),
}

Spans = list[tuple[int, int]]


def _found_in(text: str, *tables: Mapping[str, tuple[str, ...]]) -> Spans:
    lower = text.lower()
    return [
        match.span(match.lastindex or 0)
        for table in tables
        for cue, patterns in table.items()
        if re.search(cue, lower)
        for pattern in patterns
        for match in re.finditer(pattern, text)
    ]


@lru_cache(maxsize=16)
def _long_secrets(source: Source) -> Spans:
    return _found_in(source.text, _MANY_LINES)


@lru_cache(maxsize=1024)  # Each group and environment that shares a line quotes it again.
def _short_secrets(text: str) -> Spans:
    return _found_in(text, _ONE_LINE)


def _within(spans: Spans, start: int, end: int) -> Spans:
    """Clips the spans to a range, and returns them relative to its start."""
    return [
        (max(low, start) - start, min(high, end) - start)
        for low, high in spans
        if low < end and high > start
    ]


def _starred(text: str, spans: Spans) -> str:
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", "*", text[start:end])
    return "".join(characters)


def suggests_user_data(key: str) -> bool:
    """Whether a key's name suggests user data, even if its source does not know the key."""
    return bool(re.search("(?i)user[-_ ]?data|cloudinit|bootstrap|^bottlerocket$", key))


@lru_cache(maxsize=1024)
def redact(text: str) -> str:
    """Returns the text with likely secrets replaced by stars. Every character keeps its
    position.
    """
    return _starred(text, _found_in(text, _MANY_LINES, _ONE_LINE))


def redacted_slice(
    source: Source, start: int, end: int, declared: Iterable[tuple[int, int]] = ()
) -> str:
    """Returns part of a file with likely secrets, and the `declared` sensitive ranges, masked."""
    text = source.text[start:end]
    spans = _within([*declared, *_long_secrets(source)], start, end)
    return _starred(text, spans + _short_secrets(text))
