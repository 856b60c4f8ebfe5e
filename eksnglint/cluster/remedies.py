"""Whether something else in the cluster makes a finding wrong, such as another network plugin."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from eksnglint.model.span import Span
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.modelled import MODELLED_CALL
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.sources.eks_module.group import calls_in
from eksnglint.sources.shared.manifest import manifests_of
from eksnglint.sources.vpc_module.vpc import NetworkCall
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import string
from eksnglint.workspace import addresses
from eksnglint.workspace.markers import MANIFEST_BODIES
from eksnglint.workspace.unread_text import first_of

# Blocks that hand their text to something that is not read: a shell, a cluster or a module.
_OPAQUE = ("helm_release", "null_resource", "terraform_data", "local_file", "data.http",
    "kubernetes_daemonset", "kubernetes_daemon_set_v1", "kubernetes_env",
    *MANIFEST_BODIES)  # fmt: skip
_IAM_MODULE = ("terraform-aws-modules/iam/aws", "terraform-aws-modules/terraform-aws-iam")


class Remedy(NamedTuple):
    what: str  # Such as "another network plugin".
    software: tuple[str, ...] = ()  # Parts of the names of charts, add-ons, images and modules.
    types: tuple[str, ...] = ()  # Resource types, any one of which is the remedy.
    words: tuple[str, ...] = ()  # Words that suggest the remedy in a script or other unread text.
    opaque_types: tuple[str, ...] = ()  # Further resources whose text may hold those words.


class Sighting(NamedTuple):
    span: Span
    is_sure: bool  # False if it is only mentioned in something that is not read.
    what: str


def find(inventory: Inventory, *remedies: Remedy) -> Sighting | None:
    """Returns the most certain sign of any of the remedies."""
    table = inventory.resources
    found = (inventory.once(remedy, partial(_find, remedy, table)) for remedy in remedies)
    return max(filter(None, found), key=lambda sighting: sighting.is_sure, default=None)


def _find(remedy: Remedy, table: ResourceTable) -> Sighting | None:
    declared = [found.node for found in table.of_type(*remedy.types)]
    # The IAM module makes roles and policies that are named after software, and installs none.
    is_permission = "aws_iam_role" in remedy.opaque_types
    calls = [call for call in unread_calls(table) if is_permission or not _makes_roles(call)]
    names = list(_software(table, calls)) if remedy.software else []
    declared += [name for name in names if _is_one_of(name.text().chars, remedy.software)]
    if declared:
        return Sighting(declared[0].place.in_own_code().span, True, remedy.what)
    words = (*remedy.software, *remedy.types, *remedy.words)
    opaque = [*table.of_type(*_OPAQUE, *remedy.opaque_types), *calls]
    # A role that the EKS module creates spans its whole group or call, which is not unread text.
    opaque = [found for found in opaque if not (found.title and found.type == "aws_iam_role")]
    spans = (first_of(words, found.node.place.span) for found in opaque)
    unknown = (name.place.span for name in names if name.wholly_unknown)
    span = (
        next(filter(None, spans), None) or table.search_unread_files(words) or next(unknown, None)
    )
    return span and Sighting(span, False, remedy.what)


def _is_one_of(name: str, software: tuple[str, ...]) -> bool:
    return any(part in name.lower().replace("_", "-") for part in software)


def _software(table: ResourceTable, calls: list[Resource]) -> Iterator[Cursor]:
    """The name of each chart, add-on and image that is installed, and each switch that does so."""
    for release in table.of_type("helm_release"):
        yield release.node.get("chart")
    for addon in table.of_type("aws_eks_addon"):
        yield from [] if addon.declaration.cluster else [addon.node.get("addon_name")]
    for call in calls:
        yield call.node.get("source")
        for name in call.node.names():
            if name.startswith(("enable_", "attach_")) and call.node.get(name).boolean().value:
                yield Cursor(string(name), name, call.node.get(name).place)
    for workload in manifests_of(table, "Deployment", "StatefulSet"):
        for container in workload.spec.get("template", "spec", "containers").children():
            yield from [] if container.get("image").unknown else [container.get("image")]


def _makes_roles(call: Resource) -> bool:
    return addresses.parse(call.node.get("source").text().chars).identity.endswith(_IAM_MODULE)


def unread_calls(table: ResourceTable) -> Iterator[Resource]:
    modelled = {call.address for call in calls_in(table)}
    modelled |= {
        call.address for call in table.of_type(MODELLED_CALL) if isinstance(call, NetworkCall)
    }
    return (call for call in table.of_type("module") if call.address not in modelled)
