"""The sentences and rows that every format of `diff` shares."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eksnglint.model.effect import ClusterChange, DiffResult, Effect, FieldChange, GroupChange
from eksnglint.report.shared_edits import (
    SharedEdit,
    SharedField,
    as_in_root,
    in_environments,
    name_of,
    within_root,
)
from eksnglint.report.wording import count, gaps, some_of

_MOST_FIELDS, _MOST_LINES, _MOST_NAMES, _MOST_PACES, _MOST_ROOTS = 15, 4, 3, 3, 6
# What happens to one group, and to several.
_VERBS: dict[Effect, tuple[str, str]] = {
    "replace": ("is replaced", "are replaced"),
    "delete": ("is deleted", "are deleted"),
    "roll": ("rolls", "roll"),
    "unknown": ("may roll or be replaced", "may roll or be replaced"),
    "new-nodes": ("changes for new nodes only", "change for new nodes only"),
    "in-place": ("changes in place", "change in place"),
    "create": ("is created", "are created"),
}
# For each event, when it is sure and when it is not.
_EVENTS = {
    "replace": (
        "The cluster {} is replaced, and all of its nodes with it.",
        "The cluster {} may be replaced, and all of its nodes with it.",
    ),
    "delete": (
        "The cluster {} is deleted, and all of its nodes with it.",
        "The cluster {} may be deleted, and all of its nodes with it.",
    ),
    "auto-mode-off": (
        "Auto Mode is switched off for {}, so EKS terminates all of its Auto Mode nodes.",
        "Auto Mode may be switched off for {}, which terminates all of its Auto Mode nodes.",
    ),
}


class Row(NamedTuple):
    name: str
    values: str
    why: str
    place: str
    diff: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return ": ".join(filter(None, [self.values, self.why]))


class Note(NamedTuple):
    text: str
    is_warning: bool
    place: str = ""


def cluster_headlines(result: DiffResult) -> Iterator[tuple[str, ClusterChange]]:
    """Yields one headline for each cluster change, across the roots and environments sharing it."""
    alike: dict[ClusterChange, list[ClusterChange]] = {}
    for cluster in sorted(result.clusters, key=lambda c: (not c.is_sure, c.event != "replace")):
        shared = cluster._replace(
            address=within_root(cluster.address, cluster.root),
            fields=tuple(as_in_root(field, cluster.root) for field in cluster.fields),
            environment=None,
            root="",
        )
        alike.setdefault(shared, []).append(cluster)
    for shared, clusters in alike.items():
        roots = list(dict.fromkeys(c.root for c in clusters if c.root not in ("", ".")))
        environments = list(dict.fromkeys(c.environment for c in clusters if c.environment))
        name = shared.address + f" of {some_of(roots, _MOST_ROOTS)}" * bool(roots)
        name += in_environments(environments)
        yield _EVENTS[shared.event][not shared.is_sure].format(name), shared


def cluster_rows(cluster: ClusterChange) -> list[Row]:
    """Returns a cluster's rows, leaving out the reasons that the headline already gives."""
    fields = [
        SharedField(
            field._replace(why="") if field.effect != "unknown" and _values(field) else field,
            ((field.path, field.line),),
        )
        for field in cluster.fields
    ]
    return list(rows(fields, ".", set())) or [Row("", "", "", f"{cluster.path}:{cluster.line}")]


def summary(result: DiffResult) -> str:
    totals = Counter(change.effect for change in result.changes)
    phrases: list[str] = []
    for effect, verbs in _VERBS.items():
        if total := totals[effect]:
            subject = str(total) if phrases else count(total, "group")
            phrases.append(f"{subject} {verbs[total > 1]}")
    sentence = " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
    is_whole = not result.errors and not result.unchecked
    if sentence:
        sentences = [f"{sentence}{_drained(result.changes)}."]
    elif result.clusters:
        sentences = ["No node group of this cluster is declared beside it."]
    else:
        sentences = [f"No node group changes{'' if is_whole else ' in what could be read'}."]
    fields = (field for change in result.changes for field in change.fields)
    if idle := len(
        {(field.path, field.line, field.name) for field in fields if field.effect == "none"}
    ):
        sentences.append(f"{count(idle, 'edit')} {'reaches' if idle == 1 else 'reach'} no node.")
    if result.findings:
        sentences.append(f"The change introduces {count(len(result.findings), 'finding')}.")
    return " ".join([*sentences, *gaps(result.unchecked, result.errors)])


def _drained(changes: Sequence[GroupChange]) -> str:
    drained = [change for change in changes if change.effect in ("roll", "replace", "delete")]
    if not (sizes := [change.nodes for change in drained if change.nodes]):
        return ""
    least, most = (sum(size[end] for size in sizes) for end in (0, 1))
    nodes = _amount((least, most), "node")
    if any(change.effect not in ("roll", "replace", "delete", "none") for change in changes):
        nodes += " is drained" if least == most == 1 else " are drained"
    if unsized := len(drained) - len(sizes):
        nodes += f", besides those of {count(unsized, 'group')} of unknown size"
    return f" ({nodes})"


def _span(pair: tuple[int, int]) -> str:
    return " to ".join(map(str, sorted(set(pair))))


def _amount(pair: tuple[int, int], noun: str, plural: str = "s") -> str:
    return f"{_span(pair)} {noun}{'' if pair == (1, 1) else plural}"


def pace_of(group: GroupChange) -> str:
    """Describes how fast the group's nodes are replaced, or returns "" if that is unknown."""
    if (rollout := group.rollout) is None:
        return ""
    share = f"{rollout.percent_at_a_time}% of nodes at a time" if rollout.percent_at_a_time else ""
    if not (rollout.at_a_time and rollout.batches and group.nodes):
        most = rollout.at_a_time[1] if rollout.at_a_time else 0
        return ", and ".join(
            filter(None, [share, f"at most {count(most, 'node')} at once" * bool(most)])
        )
    if not group.nodes[1]:
        return ""
    at_a_time = rollout.at_a_time[0] or 1, rollout.at_a_time[1]
    batches = _amount(rollout.batches, "batch", "es")
    pace = f"{_amount(group.nodes, 'node')}, {_span(at_a_time)} at a time, in {batches}"
    if rollout.timeout_minutes is None or max(rollout.batches) < 2:
        return pace
    seconds = int(rollout.timeout_minutes * 60 / max(rollout.batches))
    each = count(seconds, "second") if seconds < 120 else count(seconds // 60, "minute")
    each = each if len(set(rollout.batches)) == 1 else f"as little as {each}"
    return f"{pace}; the {rollout.timeout_minutes}-minute timeout leaves {each} for each"


def notes(edit: SharedEdit, folder: str) -> Iterator[Note]:
    """Yields an edit's paces and warnings. Each names its groups, unless it applies to all."""
    holders: dict[Note, list[GroupChange]] = {}
    # The slowest first, as only a few paces are given.
    for group in sorted(edit.led, key=_most_batches, reverse=True):
        own = [Note(pace, False)] if (pace := pace_of(group)) else []
        own += [Note(warning, True) for warning in group.warnings]
        for path, line, message in (group.rollout and group.rollout.blockers) or ():
            own.append(Note(f"The drain is blocked: {message}.", True, _place(path, line, folder)))
        for note in own:
            holders.setdefault(note, []).append(group)
    paces = [note for note in holders if not note.is_warning]
    for note in [*paces[:_MOST_PACES], *(note for note in holders if note.is_warning)]:
        lead = "" if len(holders[note]) == len(edit.groups) else _among(holders[note], edit.groups)
        yield note._replace(text=f"{lead}: {note.text}" if lead else note.text)


def _most_batches(group: GroupChange) -> int:
    return max(group.rollout.batches) if group.rollout and group.rollout.batches else 0


def _among(some: Sequence[GroupChange], everyone: Sequence[GroupChange]) -> str:
    """Names `some` of the groups, with just enough detail to tell them from the others."""
    names = list(dict.fromkeys(map(name_of, some)))
    if sum(name_of(group) in names for group in everyone) == len(some):
        return some_of(names, _MOST_NAMES) if len(names) <= _MOST_NAMES else f"{len(names)} of them"
    has_roots = len({group.root for group in everyone}) > 1
    places = (" ".join(filter(None, [group.root * has_roots, group.environment])) for group in some)
    where = list(dict.fromkeys(filter(None, places))) or [group.address for group in some]
    return f"{some_of(names, _MOST_NAMES)} in {some_of(where, 2)}"


def _values(field: FieldChange) -> str:
    if field.before is None and field.after is None:
        return ""
    old, new = ("unset" if text is None else text or '""' for text in (field.before, field.after))
    values = f"{old} -> {new}" if old != new or field.diff else f"{new} changes"
    return f"{values} reaches no node" if field.effect == "none" else values


def _relative(path: str, folder: str) -> str:
    return path if folder == "." else os.path.relpath(path, folder)


def _place(path: str, line: int, folder: str) -> str:
    return f"{_relative(path, folder)}:{line}"


def rows(fields: Iterable[SharedField], folder: str, given: set[str]) -> Iterator[Row]:
    """Yields a row for each field. `given` tracks the reasons printed, to avoid repeating them."""
    fields, last = list(fields), ""
    for field, places in fields[:_MOST_FIELDS]:
        values = _values(field)
        # A row whose effect is unknown or none makes no sense without its reason.
        is_needed = not values or (field.effect in ("none", "unknown") and field.why != last)
        why = field.why if is_needed or field.why not in given else ""
        given.add(last := field.why)
        if field.lines and not field.diff:
            lines = [_relative(lines, folder) for lines in field.lines[:_MOST_LINES]]
            values += f", edited at {', '.join(lines)}"
            values += " and more" * (len(field.lines) > _MOST_LINES)
        place = some_of([_place(*place, folder) for place in places], 1)
        yield Row(field.name if values else "", values, why, place, field.diff or ())
    if (more := len(fields) - _MOST_FIELDS) > 0:
        yield Row("", f"and {more} more, which --format json lists", "", "")
