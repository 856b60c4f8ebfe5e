"""Getters for a node's image, instances and user data."""

from __future__ import annotations

from collections.abc import Sequence

from eksnglint.cluster import pods
from eksnglint.data import kubernetes
from eksnglint.data.platform import EKS_CAPACITY_TYPE, EKS_INSTANCE_TYPE
from eksnglint.fields.subject import Subject, unknown
from eksnglint.fields.types import NUMBER, Field, record
from eksnglint.model.fact import Fact
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.platform import Tool
from eksnglint.model.quantity import dotted
from eksnglint.model.secrets import redact
from eksnglint.model.setting import UNSET, Place, Whose
from eksnglint.model.text import HOLE

POD_RANGE = record(
    Field("least", NUMBER, lambda ends: ends[0], "On the type that holds the fewest pods"),
    Field("most", NUMBER, lambda ends: ends[1], "On the type that holds the most"),
    summary="{least}-{most}".format_map,
)


def os(subject: Subject) -> Fact:
    image = subject.group.image
    chosen = subject.fact(image.type)
    if image.os is None:
        return unknown(chosen.note if chosen.unknown else "its image is not a known one")
    if chosen.value is None:
        return Fact(image.os.value, note="worked out")
    return chosen._replace(value=image.os.value)


def kubernetes_version(subject: Subject) -> Fact:
    written, version = subject.fact(subject.group.request.version), subject.group.kubernetes_version
    if version is None:
        return unknown(written.note or "no version was found", written.place)
    if written.is_typed and written.value is not None:
        return written._replace(value=dotted(version))
    return Fact(dotted(version), note="the cluster's")


def kubernetes_minor(subject: Subject) -> Fact:
    version = subject.group.kubernetes_version
    return kubernetes_version(subject)._replace(value=version and version[1])


def support_ends(subject: Subject) -> Fact:
    if (version := subject.group.kubernetes_version) is None:
        return kubernetes_version(subject)
    date = kubernetes.support_ends(version)
    return Fact(date, note="EKS's standard support") if date else unknown("it is not in the data")


def instance_types(subject: Subject) -> Fact:
    group = subject.group
    listed, single = subject.fact(group.instances.types), subject.fact(group.template.instance_type)
    if listed.unknown and group.kind == "karpenter" and not listed.note:
        return unknown("the NodePool requirements do not determine the instance types")
    if listed.unknown:
        return listed
    if group.pools:
        return _pool_types(group.pools)
    if listed.value:
        return listed._replace(value=[_item(listed, name) for name in listed.value])
    if single.value or single.unknown:
        return single._replace(value=single.value and [single])
    is_left_to_eks = group.kind == "managed" and group.launcher.tool is not Tool.EKSCTL
    if is_left_to_eks and group.instances.capacity_type.value != "CAPACITY_BLOCK":
        default = subject.default(EKS_INSTANCE_TYPE, Whose.EKS, listed.place)
        return default._replace(value=[default])
    return unknown("no types are listed", listed.place)


def capacity_type(subject: Subject) -> Fact:
    written = subject.group.instances.capacity_type
    if subject.group.kind == "managed":
        return subject.or_default(written, EKS_CAPACITY_TYPE, Whose.EKS)
    if written.value is None:
        return unknown("only a managed group has one capacity type")
    return subject.fact(written)


def custom_launch_template(subject: Subject) -> Fact:
    template = subject.group.template
    return unknown() if template.kind == "unknown" else Fact(template.attached)


def monitoring(subject: Subject) -> Fact:
    template = subject.group.template
    if template.monitoring is UNSET and template.kind != "none":
        return unknown("its launch template was not found")
    return subject.or_default(template.monitoring, False, Whose.EC2)


def max_pods(subject: Subject) -> Fact:
    ends = max_pods_range(subject)
    if ends.unknown:
        return ends
    least, most = ends.members
    if least.value == most.value:
        return least
    return unknown(f"it is {least.value} to {most.value}, by instance type")


def max_pods_range(subject: Subject) -> Fact:
    source = subject.fact(subject.group.boot.kubelet.max_pods)
    least = most = source.value
    if least is None and (limit := pods.max_pods(subject.group, subject.inventory)):
        least, most, source = limit.least, limit.most, subject.default(None, limit.whose)
    if least is None:
        return source._replace(unknown=True)
    ends = source._replace(value=least), source._replace(value=most)
    return source._replace(value=POD_RANGE.facts_of(ends))


def user_data(subject: Subject) -> Fact:
    given = subject.group.template.user_data
    text, places = given.text, [place for place, text in given.inputs if text.chars]
    shown = redact(text.shown()) if text.chars not in ("", HOLE) else None
    place = next((place for place in places if place.sites), None)
    return Fact(shown, place, is_typed=bool(place), unknown=HOLE in text.chars)


def _item(listed: Fact, name: str) -> Fact:
    """One member of a list, on its own line where the list spells it out."""
    place = listed.place
    if place is None or not place.sites:
        return listed._replace(value=name)
    site = place.sites[0]
    if "\n" in site.entry.text and (at := site.entry.text.find(name)) >= 0:
        start = site.entry.start + at
        span = site.entry._replace(start=start, end=start + len(name))
        site = site._replace(entry=span)
    # Named after itself, so that a baseline which accepts one member does not hide the next.
    return listed._replace(value=name, place=Place(name, (site,), place))


def _pool_types(pools: Sequence[NodePool]) -> Fact:
    """Each type is blamed on the first pool that allows it, at what chooses that pool's types."""
    types: dict[str, Fact] = {}
    for pool in pools:
        terms = (term for term in pool.requirements if "/instance-" in (term.key.value or ""))
        place = next((term.values.place for term in terms), pool.place)
        for name in pool.instance_types or ():
            types.setdefault(name, Fact(name, place, is_typed=True))
    first = next(iter(types.values()), Fact(None))
    return first._replace(value=[types[name] for name in sorted(types)])
