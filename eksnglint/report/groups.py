"""What `show` prints as text: a table of groups, or some groups in full."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.model.view import Shown
from eksnglint.report import fleet
from eksnglint.report.group_page import page
from eksnglint.report.wording import Line, no_groups


def other_environments(shown: Shown) -> list[Line]:
    """Says which environments are left out."""
    sentences = []
    for root, others in shown.other_environments.items():
        names = ", ".join(shown.environments.get(root, ())) or "nothing"
        subject = "Shown" if root == "." else f"Shown for {root}"
        sentences.append(f"{subject}: {names}. With --all-environments: {', '.join(others)}.")
    return [[(sentence, "dim")] for sentence in sentences]


def lines(shown: Shown, fields: Sequence[str] = ()) -> list[Line]:
    if not shown.groups:
        body: list[Line] = [[(no_groups(shown.coverage), "")], []]
    elif shown.is_in_full and not fields:
        body = [line for group in shown.groups for line in (*page(group), [])]
    else:
        body = [*fleet.as_text(shown.groups, fields), []]
    return [*body, *closing] if (closing := other_environments(shown)) else body[:-1]
