"""Phrases and safe text that several formats share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sized

from eksnglint.model.finding import SEVERITIES, CheckResult, Coverage, Finding, Fix

# A styled line: pairs of text and rich style.
Line = list[tuple[str, str]]

STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_MOST_ENVIRONMENTS = 4
# Controls, marks that reorder text, and lone surrogates from undecodable file names.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text on one line, with an escape for anything that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(lines: list[Line]) -> str:
    return "".join("".join(printable(text) for text, _ in line) + "\n" for line in lines)


def wrapped(lines: list[Line], width: int | None, indent: str = "") -> list[Line]:
    """Wraps lines between words, so that paths stay whole. With no width, nothing is wrapped."""
    if width is None:
        return lines
    rows: list[Line] = []
    for line in lines:
        row: Line = []
        used, gap = 0, ""
        for text, style in line:
            for word in re.findall(r" +|[^ ]+", printable(text)):
                if word[0] == " ":
                    gap += word
                    continue
                if row and gap and used + len(gap) + len(word) > width:
                    rows.append(row)
                    row, used, gap = [], 0, indent
                # A row in one style stays one piece, which keeps escape codes few.
                start = row.pop()[0] if row and row[-1][1] == style else ""
                row.append((start + gap + word, style))
                used, gap = used + len(gap) + len(word), ""
        rows.append(row)
    return rows


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'' if amount == 1 else 's'}"


def some_of(names: list[str] | tuple[str, ...], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def groups_of(finding: Finding, most: int = 4) -> str:
    groups = finding.groups
    more = f" and {len(groups) - most} more" if len(groups) > most else ""
    if len(groups) > 1 and all(
        g.address == groups[0].address and g.key is not None for g in groups
    ):
        return (
            f"{groups[0].address}, groups " + ", ".join(f'"{g.key}"' for g in groups[:most]) + more
        )
    return "; ".join(map(str, groups[:most])) + more


def environments_of(finding: Finding) -> str:
    """Lists the environments, but only two if there are many, as each name is a long path."""
    names = finding.environments
    return some_of(names, len(names) if len(names) <= _MOST_ENVIRONMENTS else 2)


def one_line(finding: Finding) -> str:
    """Returns the message, followed by the affected groups and environments."""
    environments = f"in {environments_of(finding)}" if finding.environments else ""
    scope = "; ".join(filter(None, [groups_of(finding), environments]))
    return f"{finding.message} ({scope})" if scope else finding.message


def no_groups(coverage: Coverage) -> str:
    if coverage.is_on_named_files:
        return "No node groups found."
    terraform = count(coverage.terraform_files, "Terraform file")
    searched = f"Searched {terraform} and {count(coverage.yaml_files, 'YAML file')}"
    return f"No node groups found. {searched}; Pulumi, CDK and CloudFormation are not read."


def summary(result: CheckResult) -> str:
    totals = Counter(finding.severity for finding in result.findings)
    found = ", ".join(
        count(totals[level], level) for level in reversed(SEVERITIES) if totals[level]
    )
    hidden = [f"{result.suppressed} suppressed by comments"] * bool(result.suppressed)
    hidden += [f"{result.baselined} hidden by the baseline"] * bool(result.baselined)
    verdict = found or "No findings"
    if result.group_count:
        verdict += f" in {count(result.group_count, 'node group')}"
    if hidden:
        verdict += f" ({', '.join(hidden)})"
    sentences = [f"{verdict}."] if result.group_count or found or hidden else []
    if not result.group_count:
        sentences.append(no_groups(result.coverage))
    if stale := result.stale_baseline_entries:
        entries = "1 baseline entry is" if stale == 1 else f"{stale} baseline entries are"
        sentences.append(f"{entries} stale: run --write-baseline to update the file.")
    return " ".join([*sentences, *gaps(result.unchecked, result.errors)])


def gaps(unchecked: Sized, errors: Sized) -> Iterator[str]:
    """Yields the sentences that end a summary if something was not checked or not read."""
    if unchecked:
        yield f"{count(len(unchecked), 'place')} could not be checked."
    if errors:
        yield f"The run is incomplete: {count(len(errors), 'input')} could not be read."


def effect_words(fix: Fix) -> str:
    known = {"roll": "rolls the group's nodes", "replace": "replaces the group"}
    return "applying this " + known.get(fix.effect or "", "may roll or replace nodes")


def _what_was_done(rule: str, fix: Fix) -> tuple[str, tuple[str, ...]]:
    """Describes a fix by the files that it edits, which may differ from the finding's file."""
    files = ", ".join(dict.fromkeys(edit.path for edit in fix.edits))
    return f"  {files}: {rule}: {fix.description}", fix.besides


def fix_summary(result: CheckResult, is_written: bool) -> list[str]:
    if not result.fixed:
        return []
    lines = [f"{'Fixed' if is_written else 'Would fix'} {count(len(result.fixed), 'finding')}."]
    done = Counter(
        _what_was_done(finding.rule, finding.fix) for finding in result.fixed if finding.fix
    )
    for (text, besides), times in done.items():
        lines.append(text + f" ({times} times)" * (times > 1))
        lines += [f"    which also {what}" for what in besides]
    by_root: dict[str, list[str]] = {}
    for root, group, effect in result.affected:
        by_root.setdefault(root, []).append(f"    {effect:<9} {group}")
    lines += ["At the next apply:"] if by_root else []
    for root, groups in sorted(by_root.items()):
        lines += [f"  {'this folder' if root == '.' else root}", *groups]
    return lines


def held_back(result: CheckResult) -> list[str]:
    """Lists the findings that cannot be fixed, for `--diff`, which prints no findings."""
    held = [
        f"  {finding.path}:{finding.line}: {finding.rule}: {finding.fix.why_not}"
        for finding in result.findings
        if finding.fix and finding.fix.why_not
    ]
    return [f"{count(len(held), 'finding')} cannot be fixed automatically:", *held] if held else []
