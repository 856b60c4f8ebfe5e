"""The edits that an editor is offered for a finding. Each is tried in memory first."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from eksnglint.config.settings import Options
from eksnglint.engine.diff import of_edits
from eksnglint.engine.masking import masked
from eksnglint.engine.run import Run
from eksnglint.fix.apply import verified
from eksnglint.fix.rewrite import edited
from eksnglint.model.finding import Edit, Finding
from eksnglint.model.span import InputError
from eksnglint.report.wording import effect_words
from eksnglint.workspace.files import decode


class Offer(NamedTuple):
    title: str
    contents: Mapping[str, bytes]  # The new content of each changed file, by real path.
    is_preferred: bool = False


def offers(finding: Finding, options: Options) -> list[Offer]:
    return [*_fix(finding, options), *_suppression(finding, options)]


def _is_part_of(finding: Finding, merged: Finding, options: Options) -> bool:
    """Whether `finding` is part of `merged`, the finding that the editor was shown.

    Line numbers are not compared, because edits move them.
    """
    finding = masked(finding, options)
    is_alike = (finding.rule, finding.path, finding.field) == (
        merged.rule,
        merged.path,
        merged.field,
    )
    return is_alike and set(finding.groups) <= set(merged.groups)


def _fix(finding: Finding, options: Options) -> Iterator[Offer]:
    if not (fix := finding.fix) or fix.held_back or not options.store.is_file(finding.path):
        return
    run = Run([finding.path], options)
    # Unsafe fixes need no flag here: the user picks each edit, and its title has the warning.
    loop, _ = verified(run, lambda found: _is_part_of(found, finding, options), True)
    if loop.made:
        warnings = [f"it changes {fix.unsafe}"] if fix.unsafe else []
        warnings += [effect_words(fix)] if fix.replaces_nodes else []
        title = fix.description[:1].upper() + fix.description[1:]
        title += f" ({'; '.join(warnings)})" if warnings else ""
        yield Offer(title, loop.draft.contents, is_preferred=not fix.unsafe)


def _suppression(finding: Finding, options: Options) -> Iterator[Offer]:
    """Offers a suppression comment at the finding, or else at one of its related lines.

    A comment inside user data would replace the nodes, so it is not offered there.
    """
    for shown, line in [(finding.path, finding.line), *(step[:2] for step in finding.related)]:
        path = os.path.abspath(shown)
        with suppress(InputError):
            contents = {path: _with_comment(path, line, finding.rule, options)}
            if _only_hides(finding, contents, options):
                yield Offer(f"Suppress {finding.rule} here", contents)
                return


def _with_comment(path: str, line: int, rule: str, options: Options) -> bytes:
    content = options.store.read_bytes(path)
    text = decode(path, content).text.split("\n")[line - 1]
    comment = f"{text.removesuffix(text.lstrip())}# eksnglint: ignore[{rule}]\n"
    return edited(path, content, [Edit(path, line, 1, line, 1, comment)])


def _only_hides(finding: Finding, contents: Mapping[str, bytes], options: Options) -> bool:
    change = of_edits(list(contents), options, contents)
    if (
        change.errors
        or change.findings
        or any(group_change.effect != "none" for group_change in change.changes)
    ):
        return False
    run = Run(list(contents), options)
    outcomes = run.lint_edited(run.jobs, contents, as_witness=False)
    suppressed = (hidden for outcome in outcomes for hidden in outcome.suppressed)
    return any(_is_part_of(hidden, finding, options) for hidden in suppressed)
