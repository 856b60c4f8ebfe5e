"""Says what could not be checked on each group, so that nothing passes in silence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from eksnglint.model.finding import GroupName
from eksnglint.model.group import NodeGroup
from eksnglint.model.span import Notice, Span
from eksnglint.model.text import HOLE, LINE_WITH_LEADING_HOLE, Text
from eksnglint.values.value import reason_of, values_behind

_MOST_NAMED = 3


def _unknowns(group: NodeGroup) -> Iterator[tuple[str, list[str]]]:
    """Each thing that cannot be resolved, with the reasons that are known."""
    template, volume = group.template, group.data_volume
    if template.kind == "unknown":
        yield "whether it has a launch template", []
    elif template.user_data.text.chars == HOLE and not template.devices_known:
        yield "its launch template", []
    else:
        if not template.devices_known or any(device.device.unknown for device in template.devices):
            yield "its block devices", [mapping.device.reason for mapping in template.devices]
        elif volume and (own := volume.mapping) and (own.size.unknown or own.encrypted.unknown):
            yield "its data volume's size or encryption", [own.size.reason, own.encrypted.reason]
        if not group.boot.complete and HOLE in template.user_data.text.chars:
            yield "part of its user data", _of_whole_lines(template.user_data.text)
    if group.os is None:
        by_id = "it cannot be determined from an AMI ID" if template.image_id.value else ""
        yield "its operating system", [group.image.type.reason, template.image_id.reason, by_id]


def _of_whole_lines(text: Text) -> list[str]:
    """Returns the reasons for holes that start a line, as a later hole hides only one value."""
    lines = re.finditer(LINE_WITH_LEADING_HOLE, text.chars)
    holes = [
        line_hole for line in lines for line_hole in text.holes_within(*line.span())
    ] or text.holes
    return [reason_of(hole) for hole in values_behind(holes) if hole]


def unresolved_notices(groups: Iterable[NodeGroup], to_supply: Sequence[str]) -> Iterator[Notice]:
    """Yields a notice for each unresolved group. `to_supply` lists options that may help."""
    # The groups of one block usually have the same unknowns, and then share a notice.
    alike: dict[tuple[Span, str], list[tuple[NodeGroup, list[str]]]] = {}
    for group in groups:
        if unknowns := dict(_unknowns(group)):
            where = group.place.at_key().in_own_code().span
            reasons = [reason for own in unknowns.values() for reason in own if reason]
            alike.setdefault((where, ", ".join(unknowns)), []).append((group, reasons))
    for (where, lacking), members in alike.items():
        first, others = members[0][0], len(members) - 1
        name = f"{GroupName(first.address, first.key)}{f' and {others} more' if others else ''}"
        message = f"{name}: cannot resolve {lacking}"
        if reasons := list(dict.fromkeys(reason for _, own in members for reason in own)):
            message += f", as {' and '.join(reasons[:_MOST_NAMED])}"
        elif to_supply:
            message += f"; it may help to pass {', '.join(to_supply[:_MOST_NAMED])}"
        yield Notice.at(where, message)
