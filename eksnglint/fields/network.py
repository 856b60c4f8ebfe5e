"""The two answers of `show --group`: can the nodes get out, and is each needed port open?"""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.cluster import remedies
from eksnglint.cluster.egress import OTHER_EGRESS, egress_of
from eksnglint.cluster.placement import labels
from eksnglint.cluster.traffic import Path, paths_in
from eksnglint.fields.subject import Subject, unknown
from eksnglint.model.fact import Fact

_STATES = {True: "open", False: "closed", None: "unknown"}


def answers(subject: Subject) -> Iterator[tuple[str, Fact]]:
    yield "egress", _egress(subject)
    ports = [
        _port(path, subject)
        for path in paths_in(subject.inventory)
        if subject.group in (*path.source.groups, *(path.target.groups if path.target else ()))
    ]
    for fact in ports or [unknown("its security groups cannot all be resolved")]:
        yield "port", fact


def _egress(subject: Subject) -> Fact:
    egress = egress_of(subject.group, subject.inventory)
    if egress.is_open is None:
        return unknown("its subnets or their routes cannot all be resolved")
    if not egress.is_open and (remedy := remedies.find(subject.inventory, OTHER_EGRESS)):
        return unknown(f"{remedy.what} may come from {remedy.span.path}:{remedy.span.line}")
    note = f"in {egress.subnets}: {egress.words}"
    return Fact(_STATES[egress.is_open], egress.cause or egress.place, is_typed=True, note=note)


def _port(path: Path, subject: Subject) -> Fact:
    is_in_doubt = path.is_open is False and remedies.find(subject.inventory, *path.remedies)
    state = _STATES[None if is_in_doubt else path.is_open]
    deciding = path.source if path.closed_way == "egress" else path.target or path.source
    note = f"{path.ends}, for {path.purpose}"
    if members := deciding.security_groups.sure:
        note += f", by the rules of {labels(members)}"
    place = path.needed_at or next((member.node.place for member in members), None)
    return Fact(f"{path.port} {state}", place, is_typed=True, note=note)
