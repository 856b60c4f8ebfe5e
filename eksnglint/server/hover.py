"""What the nodes of the group under the pointer get."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eksnglint.config.settings import Options
from eksnglint.engine.run import Run
from eksnglint.model.span import display_path
from eksnglint.model.view import GroupView
from eksnglint.report.group_page import page
from eksnglint.report.wording import count, plain

_MOST_PAGES = 3


def describe(path: str, lines: Sequence[str], line: int, options: Options) -> str:
    """Returns the hover text for a line, counted from 1. It is empty if there is no group."""
    groups = _groups_at(display_path(path), lines, line, Run([path], options).show().groups)
    pages = [plain(page(_without_unset(group))) for group in groups[:_MOST_PAGES]]
    if more := len(groups) - len(pages):
        pages.append(f"This also reaches {count(more, 'other group')}.\n")
    return "\n".join(pages)


def _without_unset(group: GroupView) -> GroupView:
    """Removes the settings that are unset, because a pop-up has little room."""
    told = (
        origin for origin in group.origins if origin.fact.unknown or origin.fact.value is not None
    )
    return group._replace(origins=tuple(told))


def _groups_at(
    path: str, lines: Sequence[str], line: int, groups: Sequence[GroupView]
) -> list[GroupView]:
    """Returns the groups declared around the line, or else those that take a value from it."""
    for opening in _openings(lines, line):
        if declared := [group for group in groups if group.position == (path, opening)]:
            return declared
    return [
        g for g in groups if any((origin.path, origin.line) == (path, line) for origin in g.origins)
    ]


def _openings(lines: Sequence[str], line: int) -> Iterator[int]:
    """Yields the line and each less indented line above, which also works on half-typed text."""
    least = None
    for number in range(min(line, len(lines)), 0, -1):
        text = lines[number - 1]
        indent = len(text) - len(text.lstrip())
        if text.strip() and (least is None or indent < least):
            least = indent
            yield number
        elif least is None:
            return
