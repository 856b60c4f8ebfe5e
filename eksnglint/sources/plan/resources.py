"""All of a plan's resources on one side of the apply, joined as references would join them."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from eksnglint.resources.resource import Declaration
from eksnglint.resources.table import CLUSTER, MANAGED, SCALING_GROUP
from eksnglint.sources.plan import secrets
from eksnglint.sources.plan.names import declared_as
from eksnglint.terraform.plan import Plan, PlanEntry, Side, mark_at
from eksnglint.terraform.plan_values import PlannedResource
from eksnglint.values.json_walk import Step

TEMPLATE, CONFIGURATION = "aws_launch_template", "aws_launch_configuration"
CARRIERS = ("kubectl_manifest", "kubernetes_manifest", "helm_release")
_IMAGE_LOOKUPS = {"aws_ami": "id", "aws_ssm_parameter": "value"}
TYPES = frozenset(
    (MANAGED, SCALING_GROUP, TEMPLATE, CONFIGURATION, CLUSTER, "aws_ebs_encryption_by_default")
).union(CARRIERS, _IMAGE_LOOKUPS, secrets.RENDERERS, secrets.SPLITTERS)

_FREE_FORM = ("tags", "labels", "manifest")
_UNSET_AT_ZERO = ("disk_size", "volume_size", "iops", "throughput", "http_put_response_hop_limit")
# Arguments that the provider fills in, so that they are unknown whenever they are left out.
_FILLED_IN = ("ami_type", "capacity_type", "disk_size", "instance_types", "version",
    "release_version", "node_group_name", "node_group_name_prefix", "desired_capacity")  # fmt: skip
_POLICY: tuple[Step, ...] = ("mixed_instances_policy", 0, "launch_template", 0)
_SPECIFICATION = "launch_template_specification"

Path = tuple[Step, ...]


def at(data: Any, path: Sequence[Step]) -> Any:
    """Returns the part of plan values, or of their unknown or sensitive marks, at `path`."""
    for step in path:
        data = mark_at(data, step)
    return data


def template_references(side: Side) -> Iterator[tuple[Path, str]]:
    """Yields each launch template block's path and key prefix, the group's own first."""
    overrides = at(side.values, (*_POLICY, "override")) or ()
    paths = [
        (*_POLICY, _SPECIFICATION, 0),
        *((*_POLICY, "override", index, _SPECIFICATION, 0) for index in range(len(overrides))),
    ]
    for path, lead in [
        (("launch_template", 0), ""),
        *((path, "launch_template_") for path in paths),
    ]:
        if isinstance(at(side.values, path), dict):
            yield path, lead


class PlanResources:
    def __init__(self, plan: Plan, resources: list[PlanEntry], is_after: bool) -> None:
        self.plan = plan
        self._by_type: dict[str, list[PlannedResource]] = {}
        self._by_name: dict[tuple[str, Any], PlannedResource] = {}
        # Image data sources, by the image that they found and their module (None for any module).
        self._lookups: dict[tuple[Any, str | None], PlannedResource] = {}
        self._by_module: dict[tuple[str, str], list[PlannedResource]] = {}
        for resource in resources:
            if (
                side := resource.after if is_after else resource.before
            ) and not resource.is_deposed:
                self._add(resource, side)
        for planned in (*self.of_type(TEMPLATE), *self.of_type(CONFIGURATION)):
            image = planned.side.values.get("image_id")
            lookups = (
                self._lookups.get((image, module)) for module in (planned.resource.module, None)
            )
            self._join(planned, ("image_id",), next(filter(None, lookups), None))
        for planned in (*self.of_type(MANAGED), *self.of_type(SCALING_GROUP)):
            self._join_group(planned)

    def of_type(self, type: str) -> list[PlannedResource]:
        return self._by_type.get(type, [])

    def _add(self, resource: PlanEntry, side: Side) -> None:
        side = _with_plain_user_data(self._without_filled_in(resource, side))
        planned = PlannedResource(self.plan.source, resource, side, _FREE_FORM, _UNSET_AT_ZERO)
        if (declared := declared_as(resource.address)) != (resource.address, None):
            planned.declaration = Declaration(declared[0], planned.node.place, declared[1])
        if resource.mode == "data":
            if image := side.values.get(_IMAGE_LOOKUPS.get(resource.type, "")):
                self._lookups[image, resource.module] = self._lookups[image, None] = planned
            return
        self._by_type.setdefault(resource.type, []).append(planned)
        self._by_module.setdefault((resource.type, resource.module), []).append(planned)
        for name in filter(None, map(side.values.get, ("id", "name"))):
            self._by_name[resource.type, name] = planned

    def _without_filled_in(self, resource: PlanEntry, side: Side) -> Side:
        written = self.plan.expressions(resource)
        if written is None or not isinstance(side.unknown, dict):
            return side
        marks = side.unknown.items()
        return side._replace(
            unknown={k: v for k, v in marks if k in written or k not in _FILLED_IN}
        )

    def _join_group(self, group: PlannedResource) -> None:
        for path, lead in template_references(group.side):
            ways = [(*path, lead + key) for key in ("id", "name")]
            found = (self._named(group, way, TEMPLATE) for way in ways)
            template = next(filter(None, found), None) or self._to_be_made(group, ways[0], TEMPLATE)
            for way in ways:
                self._join(group, way, template)
        for key, type in (("launch_configuration", CONFIGURATION), ("cluster_name", CLUSTER)):
            owner = self._named(group, (key,), type) or self._to_be_made(group, (key,), type)
            self._join(group, (key,), owner)

    def _join(self, user: PlannedResource, path: Path, owner: PlannedResource | None) -> None:
        if owner:
            user.owners[path] = owner

    def _named(self, group: PlannedResource, path: Path, type: str) -> PlannedResource | None:
        return self._by_name.get((type, at(group.side.values, path)))

    def _to_be_made(self, group: PlannedResource, path: Path, type: str) -> PlannedResource | None:
        """Returns the new resource that an unknown ID refers to, if only one is possible."""
        if at(group.side.unknown, path) is not True:
            return None
        beside = self._by_module.get((type, group.resource.module), [])
        # A node group module gets its cluster's name from outside, but creates its own template.
        candidates = self.of_type(type) if type == CLUSTER and not beside else beside
        candidates = [resource for resource in candidates if "create" in resource.resource.actions]
        references = self._references(group, path)
        if named := [reference for reference in references if reference.startswith(f"{type}.")]:
            own = len(group.resource.module) + bool(group.resource.module)
            exact = [resource for resource in candidates if resource.address[own:] in named]
            blocks = [
                resource
                for resource in candidates
                if resource.address[own:].partition("[")[0] in named
            ]
            candidates = exact or blocks
        elif type != CLUSTER and any(
            reference.startswith(("var.", "module.")) for reference in references
        ):
            return None
        if len(candidates) > 1:
            candidates = [
                resource for resource in candidates if resource.key == group.key is not None
            ]
        return candidates[0] if len(candidates) == 1 else None

    def _references(self, group: PlannedResource, path: Path) -> list[str]:
        written = self.plan.expressions(group.resource)
        by_name = (*path[:-1], str(path[-1]).removesuffix("id") + "name")
        return at(written, (*path, "references")) or at(written, (*by_name, "references")) or []


def _with_plain_user_data(side: Side) -> Side:
    """Decompresses gzipped user data, as compression does not change what the node reads."""
    packed = {
        name: base64.b64encode(plain.encode()).decode()
        for name in ("user_data", "user_data_base64")
        if (text := side.values.get(name) or "").startswith("H4sI")
        and (plain := secrets.decoded(text)) != text
    }
    return side._replace(values=side.values | packed)
