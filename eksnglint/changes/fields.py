"""Describes each verdict: the setting's name, its old and new value, the line, and why."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from eksnglint.changes.differences import Cause, Difference, cause_of
from eksnglint.changes.judge import Verdict
from eksnglint.data.changes import name_of
from eksnglint.model.content import OTHER_KEYS, Content, Form, Origin
from eksnglint.model.effect import Effect, FieldChange, weight
from eksnglint.model.mask import SENSITIVE
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.sent import Sent
from eksnglint.model.text import HOLE, SHOWN_HOLE

_LONGEST_VALUE = 200
_MOST_DIFF_LINES = 12
# What a multipart archive puts around the user's own lines.
_FRAMING = re.compile(r"[-+](--(//|MIMEBOUNDARY)(--)?|Content-Type: multipart.*|MIME-Version.*)?")
_PROSE = frozenset({"tags", "default_tags", "tag", "description"})
_AT_WORST = {"roll": "may roll", "replace": "may be replaced"}


def worst(verdicts: list[Verdict]) -> Effect:
    """Returns the worst certain effect, or "unknown" if an uncertain one could be worse."""
    effects: list[Effect] = [
        verdict.effect for verdict in verdicts if _effect(verdict) != "unknown"
    ]
    sure: Effect = max(effects, key=weight) if effects else "none"
    return "unknown" if any(weight(verdict.effect) > weight(sure) for verdict in verdicts) else sure


def _effect(verdict: Verdict) -> Effect:
    is_open = not verdict.difference.is_sure and verdict.effect in _AT_WORST
    return "unknown" if is_open else verdict.effect


def fields_of(verdicts: Iterable[Verdict], before: Sent, after: Sent) -> tuple[FieldChange, ...]:
    """Returns the changed fields, worst first. An edit that reaches several is listed once."""
    found: dict[tuple[str, str | None, str | None], FieldChange] = {}
    for verdict in sorted(verdicts, key=lambda v: (-weight(v.effect), not v.difference.is_sure)):
        field = _field(verdict, before, after)
        found.setdefault(field[:3], field)
    return tuple(found.values())


def _field(verdict: Verdict, before: Sent, after: Sent) -> FieldChange:
    difference = verdict.difference
    cause, name = cause_of(difference.before, difference.after), _name(verdict)
    origin, why = cause.origin or after.origin, _why(verdict, cause)
    was_written = cause_of(difference.after, difference.before).origin
    if before.release != after.release and not cause.origin and not was_written:
        origin = after.release_origin or origin
        lead = f"{after.release} has a different default"
        why = f"{lead}; {why}" if _effect(verdict) == "unknown" else lead
    old, new = _shown(difference.before), _shown(difference.after)
    if any(side and side.is_sensitive for side in (difference.before, difference.after)):
        old, new = (text and SENSITIVE for text in (old, new))
    elif old and new and old.count(SENSITIVE) != new.count(SENSITIVE):
        # The side with fewer masked parts may reveal what the other side masks.
        old, new = SENSITIVE, SENSITIVE
    if name == "monitoring" and {old, new} <= {"true", "false", None}:
        old, new = ("on" if text == "true" else "off" for text in (old, new))
    diff = _text_diff(old or "", new or "") if "\n" in (old or "") + (new or "") else ()
    field = FieldChange(name, _cut(old), _cut(new), _effect(verdict), why, *origin[:2], diff)
    if not _is_free_text(difference):
        return field
    return field._replace(is_free_text=True, lines=tuple(_edited_lines(difference)))


def _is_free_text(difference: Difference) -> bool:
    """Whether a difference holds free text, which is not printed by default.

    Single words, and the values of tags and descriptions, do not count as free text.
    """
    if any(map(suggests_user_data, difference.path)):
        return True
    is_prose = not _PROSE.isdisjoint(difference.path)
    sides = filter(None, (difference.before, difference.after))
    return any(_holds_free_text(side, is_prose) for side in sides)


def _holds_free_text(content: Content, is_prose: bool) -> bool:
    if content.form in (Form.SCALAR, Form.TEXT, Form.COMPUTED):
        is_typed = bool(content.origins) and not content.is_sensitive
        # An expression is printed unless a string in it has several words.
        words = r'"[^"]*\s[^"]*"|<<' if content.form is Form.COMPUTED else r"\S\s+\S"
        return is_typed and bool(re.search("\n" if is_prose else words, content.shown))
    is_printed = content.form in (Form.MAP, Form.LIST, Form.SET)
    return is_printed and any(
        suggests_user_data(key) or _holds_free_text(part, is_prose or key in _PROSE)
        for key, part in content.parts.items()
    )


def _edited_lines(difference: Difference) -> Iterator[str]:
    """Yields the ranges of lines that are new or, if there are none, that were removed."""
    old, new = (list(_origins(side)) for side in (difference.before, difference.after))
    for own, other, suffix in (new, old, ""), (old, new, " (removed)"):
        known = {origin.checksum for origin in other}
        lines = sorted({origin[:2] for origin in own if origin.checksum not in known})
        for (path, _), run in groupby(enumerate(lines), lambda at: (at[1][0], at[1][1] - at[0])):
            first, *rest = (line for _, (_, line) in run)
            yield f"{path}:{first}{f'-{rest[-1]}' if rest else ''}{suffix}"
        if lines:
            return


def _origins(content: Content | None) -> Iterator[Origin]:
    if content:
        yield from content.origins
        if content.form in (Form.MAP, Form.LIST, Form.SET):
            yield from (origin for part in content.members() for origin in _origins(part))


def _name(verdict: Verdict) -> str:
    path = verdict.difference.path
    if verdict.part == "input":
        return ".".join(path)
    name = name_of(["(unknown keys)" if step == OTHER_KEYS else step for step in path])
    is_about_template = verdict.part == "template" and path[0] in (
        "name",
        "name_prefix",
        "description",
    )
    return f"template {name}" if is_about_template else name


def _why(verdict: Verdict, cause: Cause) -> str:
    edited = f"{cause.subject} depends on {cause.argument.split('|')[-1]}, which changed"
    if _effect(verdict) == "unknown":
        reason = edited if cause.subject else "a value that it is computed from changed"
        return f"{verdict.doubt or reason}, so the group {_AT_WORST[verdict.effect]}"
    is_indirect = cause.subject and verdict.effect != "none"
    return "; ".join(filter(None, [edited if is_indirect else "", verdict.why]))


def _shown(content: Content | None) -> str | None:
    if content is None:
        return None
    if content.form in (Form.LIST, Form.SET):
        members = [_shown(member) or "" for member in content.members()]
        joiner = "\n" if any("\n" in member for member in members) else ", "
        return joiner.join(sorted(members) if content.form is Form.SET else members)
    if content.form is Form.MAP:
        return "{" + ", ".join(f"{k} = {_shown(v)}" for k, v in content.parts.items()) + "}"
    if content.form is Form.SCALAR:
        return content.shown
    first, *rest = (content.shown or "(unknown)").split(HOLE)
    holes = [content.parts.get(str(position)) for position in range(len(rest))]
    named = (f"${{{hole.shown}}}" if hole and hole.shown else SHOWN_HOLE for hole in holes)
    return first + "".join(hole + text for hole, text in zip(named, rest, strict=True))


def _cut(text: str | None) -> str | None:
    if text and "\n" in text:
        lines = len(text.strip().splitlines())
        return f"{lines} line{'s' * (lines != 1)}"
    return text if not text or len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def _text_diff(before: str, after: str) -> tuple[str, ...]:
    from difflib import unified_diff

    rows = list(unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
    changed = [row[:_LONGEST_VALUE] for row in rows if not row.startswith("@@")]
    changed = [row for row in changed if not _FRAMING.fullmatch(row)] or changed
    if (more := len(changed) - _MOST_DIFF_LINES) > 0:
        return (*changed[:_MOST_DIFF_LINES], f" and {more} more")
    return tuple(changed) or (" only a masked or unknown part, or a line ending, differs",)
