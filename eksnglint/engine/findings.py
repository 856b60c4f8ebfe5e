"""Turns a fault into a finding, with its position, related locations and fix."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.checks.registry import Fault
from eksnglint.data.vocabulary import words_in
from eksnglint.fix.safety import Safety
from eksnglint.fix.splice import as_fix
from eksnglint.model.finding import Finding, GroupName, Related, Severity
from eksnglint.model.group import NodeGroup
from eksnglint.model.secrets import redact
from eksnglint.model.setting import Place, Site
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, SHOWN_HOLE
from eksnglint.values.usage import Usage

_REFERENCE = r"\b(?:var|local|each|module|include)\.[\w.-]*\w"
_EXCERPT_LIMIT = 2000


def _way(fault: Fault) -> Iterator[tuple[Site, str]]:
    """Each place that the value passes through or belongs to, from the inside out."""
    group = fault.subject if isinstance(fault.subject, NodeGroup) else None
    steps: list[Place] = fault.place.lineage() + (group.place.lineage() if group else [])
    for step in steps:
        for site in step.sites[1:]:
            reference = re.search(_REFERENCE, site.value.first_line().text)
            yield site, f"through {reference[0]}" if reference else "passed on here"
        if step.sites and group and step is group.place and group.key is not None:
            yield step.sites[0], f'group "{group.key}"'
        elif step.sites and (step.parent is None or step.is_declaration):
            yield step.sites[0], step.name
    for place, message in fault.related:
        yield from ((site, message) for site in place.written.sites[:1])


def locations(fault: Fault, usage: Usage) -> list[Span]:
    """Returns every span at which a suppression comment applies to the fault."""
    group = fault.subject.place.lineage() if isinstance(fault.subject, NodeGroup) else []
    steps = [*fault.place.lineage(), *group, *(place.written for place, _ in fault.related)]
    steps += fault.place.stands_for
    spans = [site.entry for step in steps for site in step.sites]
    return spans + [
        definition.declaration for span in spans for definition in usage.definitions(span)
    ]


def _field(fault: Fault) -> str:
    """Returns the dotted path of the faulty key, without its group's name or list indexes."""
    group = fault.subject.place.lineage() if isinstance(fault.subject, NodeGroup) else []
    steps = [step for step in fault.place.lineage() if not any(step is outer for outer in group)]
    return ".".join(step.name for step in reversed(steps) if not step.name.isdigit())


def _shown(text: str) -> str:
    return text.replace(HOLE, SHOWN_HOLE)


def _excerpt(span: Span, usage: Usage, said: set[str]) -> str:
    start = span.source.line_start(span.start)
    end = min(span.source.line_end(start), start + _EXCERPT_LIMIT)
    return usage.sensitivity.excerpt(span.source, start, end, said)


def build(rule: str, severity: Severity, fault: Fault, environment: str, safety: Safety) -> Finding:
    span, subject = fault.place.span, fault.subject
    # A block or map is marked by its first line, not by all that it holds.
    span = span._replace(end=span.start + len(span.first_line().text.rstrip()))
    related = {
        (site.entry.source.path, site.entry.line): Related(
            site.entry.path, site.entry.line, _shown(message)
        )
        for site, message in reversed(list(_way(fault)))
        if (site.entry.source, site.entry.line) != (span.source, span.line)
    }
    name, context = GroupName(str(subject), None), ""
    group = subject if isinstance(subject, NodeGroup) else None
    if isinstance(subject, NodeGroup):
        name = GroupName(subject.address, subject.key)
        context = ", ".join(filter(None, [subject.os and subject.os.label, str(subject.launcher)]))
    return Finding(
        rule,
        severity,
        redact(_shown(fault.message)),
        span.path,
        span.line,
        span.column,
        span.end_line,
        span.end_column,
        groups=(name,) if subject else (),
        related=tuple(reversed(related.values())),
        help=_shown(fault.help),
        fix=as_fix(fault.proposal, safety, group) if fault.proposal else None,
        why=_shown(fault.why),
        environments=(environment,) if environment else (),
        field=_shown(_field(fault)),
        other_fields=tuple(
            _shown(_field(fault._replace(place=place))) for place in fault.place.stands_for
        ),
        context=context,
        excerpt=_excerpt(span, safety.usage, words_in(redact(f"{fault.message} {fault.help}"))),
    )
