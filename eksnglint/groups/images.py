"""Which operating system an image is, as far as the configuration tells."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from eksnglint.data.amis import ami_type
from eksnglint.data.platform import default_os
from eksnglint.model.group import Image
from eksnglint.model.platform import OS
from eksnglint.model.setting import UNSET, Place, Setting, State
from eksnglint.resources.resource import Resource
from eksnglint.values.cursor import Cursor

# How AWS and Canonical name their images and the SSM parameters that point at them.
_NAMES = {
    OS.BOTTLEROCKET: r"^bottlerocket-aws-k8s|/aws/service/bottlerocket/",
    OS.AL2023: r"^amazon-eks-node-al2023|/aws/service/eks/.*/amazon-linux-2023/",
    OS.AL2: (
        r"^amazon-eks-(?:gpu-|arm64-)?node-(?:1\.|\W?\uf8f0-v)|/aws/service/eks/.*/amazon-linux-2[/-]"
    ),
    OS.WINDOWS: r"^Windows_Server-|/aws/service/ami-windows-latest/",
    OS.UBUNTU: r"^ubuntu-eks|/aws/service/canonical/ubuntu/eks",
}
_KUBERNETES_VERSION = r"(?<=[-/_])1\.\d\d(?=[-/]|$)"
_DATED_RELEASE = r"v20\d{6}\b"


def os_named_by(name: str) -> OS | None:
    return next((os for os, pattern in _NAMES.items() if re.search(pattern, name)), None)


def with_named_versions(image: Image, names: Sequence[str], place: Place) -> Image:
    """Adds the Kubernetes version and release on which all of these stock AMI names agree."""

    def shared(pattern: str) -> Setting[str]:
        found = {match and match[0] for match in (re.search(pattern, name) for name in names)}
        value = found.pop() if len(found) == 1 and all(map(os_named_by, names)) else None
        return Setting(value, State.GIVEN, place) if value else UNSET

    return image._replace(built_for=shared(_KUBERNETES_VERSION), release=shared(_DATED_RELEASE))


def os_of_type(name: str | None) -> OS | None:
    """Returns the OS of an AMI type. A type newer than our table is recognised by its prefix."""
    if name and (known := ami_type(name)):
        return known.os
    family = OS.named((name or "").partition("_")[0].lower())
    return family if family in _NAMES else None


class _Lookup(NamedTuple):
    names: list[str]  # The names that the data source searches for.
    takes_newest: bool = False
    places: tuple[Place, ...] = ()  # Where the names are written.


def _looked_up(image_id: Cursor, follows_ids: bool = True) -> _Lookup:
    """What the data source behind an id searches for."""
    lookup = image_id.value.owner if image_id.value else None
    if not isinstance(lookup, Resource) or lookup.mode != "data":
        return _Lookup([])
    query = lookup.node
    written = [query.get("name"), query.get("name_regex")]
    names = [name.text().chars.lstrip("^") for name in written]
    for search in query.get("filter").children():
        field, values = search.get("name").string().value, search.get("values").children()
        if field == "image-id" and len(values) == 1 and follows_ids:
            return _looked_up(values[0], follows_ids=False)
        if field == "name":
            names += [value.text().chars for value in values]
            written += [search.get("values"), *values]
    is_pinned = lookup.type == "aws_ami" and any(
        re.search(r"v\d{8}|v\d+\.\d+\.\d", n) for n in names
    )
    is_newest = bool(query.get("most_recent").boolean().value) and not is_pinned
    floats = is_newest or bool(re.search("/(recommended|latest|current)/", names[0]))
    return _Lookup(names, floats, tuple(name.place for name in written))


def is_for_eks(image_id: Cursor) -> bool:
    """Whether the AMI is looked up by the name of an image that is built for Kubernetes nodes."""
    names = [*_looked_up(image_id).names, image_id.text().chars]
    return any(re.search(r"(?i)aws-k8s|(?<![a-z])eks(?![a-z])", name) for name in names)


def os_of_user_data(text: str) -> OS | None:
    """Returns Bottlerocket if the user data is TOML settings, which no other OS takes."""
    return OS.BOTTLEROCKET if re.match(r"\s*(?:#(?!!).*\n\s*)*\[settings[.\]]", text) else None


def custom_image(image_id: Cursor, claimed_os: OS | None) -> Image:
    """Describes an AMI given by id. A lookup behind the id outranks the OS that the group
    claims.
    """
    names, floats, places = _looked_up(image_id)
    if image_id.text().chars.startswith("resolve:ssm:"):
        names.append(image_id.text().chars)
    systems = {os for name in names if (os := os_named_by(name))}
    found = systems.pop() if len(systems) == 1 else None
    floating = image_id.anything() if floats else UNSET
    image = Image(
        found or claimed_os,
        custom=True,
        is_stock=bool(found),
        floating=floating,
        follows_newest="its image is looked up" if floats else "",
        chosen_at=(image_id.place, *places),
    )
    return with_named_versions(image, [name for name in names if name], image_id.place)


def with_release(image: Image, release_version: Cursor) -> Image:
    """Marks the image as following the newest release if `release_version` is looked up that
    way.
    """
    if image.custom or not _looked_up(release_version).takes_newest:
        return image
    why = "its release_version is looked up"
    return image._replace(floating=release_version.anything(), follows_newest=why)


def managed_image(
    sent_type: Setting[str],
    claimed_os: OS | None,
    image_id: Cursor | None,
    version: tuple[int, int] | None,
) -> Image:
    """Describes a managed group's AMI. `image_id` is None if the launch template cannot be seen."""
    typed_os = os_of_type(sent_type.value)
    if image_id is not None and image_id.string().surely_asked:
        return custom_image(image_id, typed_os or claimed_os)._replace(type=sent_type)
    if typed_os:
        return Image(typed_os, sent_type)
    if image_id is None or image_id.unknown or sent_type.unknown or sent_type.value:
        is_custom = True if sent_type.value == "CUSTOM" else None
        return Image(claimed_os, sent_type, custom=is_custom)
    return Image(default_os(version), sent_type)
