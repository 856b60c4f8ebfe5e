"""Changes a call's version or git ref to v21."""

from __future__ import annotations

import re

from eksnglint.data.upgrade import target
from eksnglint.fix.insert import Splice
from eksnglint.model.constraint import parse_terms
from eksnglint.model.span import InputError, Span
from eksnglint.sources.eks_module.release import recognise
from eksnglint.upgrade import code
from eksnglint.upgrade.calls import Call
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import addresses

_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_RELEASE = re.compile(r"\b20\.\d+\.\d+")


def moved(call: Call, source: Cursor) -> list[Splice]:
    """Returns the edits that change the call's version. `source` is its evaluated source."""
    text = source.text()
    if recognise(text.chars, {}) is None:
        raise InputError(source.place.span, "the source is a fork, which may have no v21 release")
    if not (ref := addresses.parse(text.chars).ref):
        entry = call.entry("version")
        if entry is None or not code.plain_string(entry.value):
            where = entry.site.entry if entry else source.place.span
            raise InputError(
                where,
                "the version is not a literal string in this call; make it one, and run again",
            )
        return [(entry.value.span, code.literal(_constraint(code.plain_string(entry.value))))]
    start = text.chars.rindex(ref)
    if found := _RELEASE.search(ref.removeprefix("v")):
        start, ref = start + ref.index(found[0]), found[0]
    typed = text.locate(start, start + len(ref))
    # A Terragrunt file names one module, so any version in it is that module's.
    is_own = typed and (call.span.holds(typed) if call.block else typed.source is call.span.source)
    if typed is None or typed.text != ref or not is_own:
        message = "the version is set elsewhere, where other modules may share it"
        raise InputError(
            source.place.at_key().span, f"{message}; set it in this call, and run again"
        )
    if _COMMIT.fullmatch(ref):
        return [(typed, target().commit), *_in_comment(typed)]
    return [(typed, target().version)]


def _constraint(old: str) -> str:
    """Returns the v21 constraint: exact if `old` was, or else the verified release and its
    patches.
    """
    is_exact = [symbol for symbol, _ in parse_terms(old) or ()] == ["="]
    return target().version if is_exact else f"~> {target().version}"


def _in_comment(commit: Span) -> list[Splice]:
    source = commit.source
    named = re.compile(r"20\.\d+\.\d+").search(source.text, commit.end, source.line_end(commit.end))
    return [(Span(source, *named.span()), target().version)] if named else []
