"""The cron schedules and durations of Karpenter's disruption budgets."""

from __future__ import annotations

import re
from collections.abc import Iterable

_WEEK = 7 * 24 * 60
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *"}  # fmt: skip


def _values(field: str, count: int) -> set[int]:
    found: set[int] = set()
    for term in field.split(","):
        span, _, step = term.partition("/")
        low, _, high = f"0-{count - 1}".partition("-") if span in "*?" else span.partition("-")
        last = int(high) if high else count - 1 if step else int(low)
        found.update(
            value % count for value in range(int(low), min(last, count) + 1, int(step or 1))
        )
    return found


def covers_the_week(windows: Iterable[tuple[str, str]]) -> bool | None:
    """Whether (schedule, duration) pairs leave no gap; None if one cannot be read."""
    spans: list[tuple[int, int]] = []
    for schedule, duration in windows:
        text = _SHORTHANDS.get(schedule, schedule).lower()
        length = re.fullmatch(r"(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:0s)?", duration)
        if not length or not duration:
            return None
        minutes = int(length[1] or 0) * 60 + int(length[2] or 0)
        try:
            minute, hour, day, month, weekday = text.split()
            weekday = re.sub("|".join(_DAYS), lambda name: str(_DAYS.index(name[0])), weekday)
            starts = [
                (d * 24 + h) * 60 + m
                for d in _values(weekday, 7)
                for h in _values(hour, 24)
                for m in _values(minute, 60)
            ]
        except ValueError:
            return None
        if day in "*?" and month == "*":
            spans += [
                (start + shift, start + shift + minutes)
                for start in starts
                for shift in (-_WEEK, 0)
            ]
        elif minutes >= 24 * 60:  # Windows by date that are this long might still join up.
            return None
    reached = 0
    for start, end in sorted(spans):
        # People write 23h59m for a whole day.
        reached = max(reached, end) if start <= reached + 1 else reached
    return reached >= _WEEK - 1
