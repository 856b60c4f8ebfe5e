"""What Auto Mode refuses in a `NodePool`, beyond Karpenter's own validation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.data.auto_mode import defaults
from eksnglint.model.dropped import Dropped
from eksnglint.sources.shared.manifest import Manifest, template_of
from eksnglint.sources.shared.validation import refused
from eksnglint.values.cursor import Cursor

_DURATION_PART = r"(\d{1,9})([hms])"
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def _hours(duration: Cursor) -> float:
    """Returns the duration in hours, or 0 if it is unknown or malformed."""
    text = duration.string().value or ""
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        return 0
    return sum(int(n) * _SECONDS[unit] for n, unit in re.findall(_DURATION_PART, text)) / 3600


def in_pool(pool: Manifest) -> Iterator[Dropped]:
    template, lifetime = template_of(pool), defaults()["lifetime"]
    expiry, grace = template.get("expireAfter"), template.get("terminationGracePeriod")
    grace_hours = lifetime["default_grace_hours"] if grace.unset else _hours(grace)
    most = lifetime["most_hours"]
    if _hours(expiry) and _hours(expiry) + grace_hours > most and not pool.may_be_patched():
        default = f" ({grace_hours}h by default)" if grace.unset else ""
        demand = f"and terminationGracePeriod{default} add up to more than {most // 24} days"
        remedy = f"shorten them to {most}h together"
        if grace.unset:
            remedy = f"set it to {most - grace_hours}h or less"
        yield from refused([(expiry, demand, remedy)], "EKS Auto Mode")
