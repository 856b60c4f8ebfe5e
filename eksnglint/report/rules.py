"""A rule's page and the list of rules, for the terminal and for the docs."""

from __future__ import annotations

import json
import re
import textwrap

from eksnglint.data.catalogue import Rule
from eksnglint.report.wording import STYLES, Line


def level(rule: Rule) -> str:
    return rule.severity + ("" if rule.on_by_default else ", opt-in")


def _sections(rule: Rule) -> list[tuple[str, list[str]]]:
    """Returns each section's title with its paragraphs."""
    sections = [
        ("Why", rule.reason),
        ("What to do", rule.remedy),
        ("Not reported", rule.exemptions),
    ]
    return [
        (title, [" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n")])
        for title, text in sections
        if text
    ]


def page(rule: Rule) -> list[Line]:
    lines: list[Line] = [
        [(rule.name, "bold"), (f" ({level(rule)})", STYLES[rule.severity])],
        [(rule.summary, "")],
    ]
    blocks = [
        (title, "\n\n".join(textwrap.fill(text, 92, break_on_hyphens=False) for text in paragraphs))
        for title, paragraphs in _sections(rule)
    ]
    blocks += [("Bad", rule.bad), ("Good", rule.good), ("References", "\n".join(rule.references))]
    for title, text in blocks:
        if text:
            lines += [
                [],
                [(title, "bold")],
                *([(f"  {row}".rstrip(), "")] for row in text.splitlines()),
            ]
    return lines


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>!&~|#$@]", r"\\\g<0>", text)


def markdown_page(rule: Rule) -> str:
    # Only a policy has no examples, and its text is the user's, not Markdown.
    shown = str if rule.bad else _escaped
    parts = [f"{shown(rule.summary)} Severity: {level(rule)}."]
    for title, (first, *others) in _sections(rule):
        parts += [f"**{title}.** {shown(first)}", *map(shown, others)]
    parts += [
        f"{title}:\n\n```{rule.language}\n{text}```"
        for title, text in (("Bad", rule.bad), ("Good", rule.good))
        if text
    ]
    parts += ["\n".join(f"- <{address}>" for address in rule.references)] if rule.references else []
    return "\n\n".join(parts)


def listing(rules: list[Rule]) -> list[Line]:
    width = max(len(rule.name) for rule in rules) + 2
    return [
        [
            (f"{rule.name:<{width}}", "bold"),
            (f"{level(rule):<17}", STYLES[rule.severity]),
            (rule.summary, ""),
        ]
        for rule in rules
    ]


def as_json(rules: list[Rule]) -> str:
    fields = [*(field for field in Rule._fields if field != "opt_in"), "on_by_default"]
    rows = [{field: getattr(rule, field) for field in fields} for rule in rules]
    return json.dumps({"version": 1, "rules": rows}, indent=2) + "\n"
