"""Reads each group's arguments before and after a Terraform plan."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.changes import aws
from eksnglint.changes.contents import Contents
from eksnglint.changes.profiles import profile_of
from eksnglint.changes.reading import everything
from eksnglint.model.content import NOTHING, Content, Form, record, scalar
from eksnglint.model.planned import Planned, PlannedChange
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.sent import Follows, Profile, Reading, Sent
from eksnglint.model.span import Notice
from eksnglint.model.versions import version_jump
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.table import CLUSTER, MANAGED, SCALING_GROUP
from eksnglint.sources.plan.carriers import restores_the_object
from eksnglint.sources.plan.inventory import read_objects
from eksnglint.sources.plan.names import cluster_name, group_name, is_node_group
from eksnglint.sources.plan.resources import CARRIERS, PlanResources, at, template_references
from eksnglint.terraform.plan import Plan, PlanEntry
from eksnglint.terraform.plan_values import PlannedResource, site_at
from eksnglint.values.cursor import Cursor
from eksnglint.values.usage import Usage

# Only AWS sets these attributes.
_REPORTED = ("id", "arn", "status", "resources", "tags_all", "latest_version", "default_version",
    "predicted_capacity", "warm_pool_size")  # fmt: skip
# These launch template arguments become unknown in a plan when they are left out.
_UNKNOWN_IF_LEFT_OUT = ("name", "name_prefix", "metadata_options", "block_device_mappings")
_BY_NAME = {"$Latest": Follows.LATEST_BY_NAME, "$Default": Follows.DEFAULT_BY_NAME}
_WHY_REPLACED = {
    "replace_because_tainted": "it is tainted",
    "replace_by_request": "the plan was made with -replace",
    "replace_by_triggers": "replace_triggered_by names something that changes",
}
_DEFERRED = "its change is deferred to a later plan"
_FORCED = "the provider cannot change it on a running group"


def read(plan: Plan, resources: list[PlanEntry]) -> Planned:
    return _Reader(plan, resources).planned()


def _is_replaced(resource: PlanEntry) -> bool:
    return "create" in resource.actions and "delete" in resource.actions


def _is_touched(resource: PlannedResource) -> bool:
    return resource.resource.actions != ("no-op",)


class _Reader:
    def __init__(self, plan: Plan, resources: list[PlanEntry]) -> None:
        self._plan, self._resources = plan, resources
        self._old, self._new = (
            PlanResources(plan, resources, False),
            PlanResources(plan, resources, True),
        )
        self._usage = Usage()
        self._contents = Contents(self._usage)
        self._changes: list[PlannedChange] = []
        self._gone: list[Sent] = []
        self._come: list[Sent] = []
        self._unseen: list[tuple[Sent, str]] = []
        self._warnings: list[Notice] = []

    def planned(self) -> Planned:
        for old, new in self._pairs(MANAGED, SCALING_GROUP):
            self._add_group(old, new)
        self._add_objects()
        self._warnings += self._version_jumps()
        for entry in self._resources:
            if (
                entry.is_deposed
                and entry.type in (MANAGED, SCALING_GROUP)
                and "delete" in entry.actions
            ):
                self._add_deposed(entry)
        forgotten = tuple(
            resource.address for resource in self._resources if "forget" in resource.actions
        )
        return Planned(
            tuple(self._changes),
            Reading("", tuple(self._gone)),
            Reading(
                "", tuple(self._come), forgotten=forgotten, is_whole=not self._plan.has_errored
            ),
            tuple(self._unseen),
            tuple(self._warnings),
            tuple(self._cluster_changes()),
            tuple(
                aws.of_cluster(cluster, self._contents)
                for cluster in self._old.of_type(CLUSTER)
                if cluster.resource.actions == ("delete",)
            ),
        )

    def _cluster_changes(self) -> Iterator[PlannedChange]:
        for old, new in self._pairs(CLUSTER):
            if old and new and _is_touched(new) and "forget" not in new.resource.actions:
                before, after = (aws.of_cluster(side, self._contents) for side in (old, new))
                resource = new.resource
                if _is_replaced(resource):
                    why = _WHY_REPLACED.get(resource.reason, "the plan recreates it")
                    yield PlannedChange(before, after, "replace", resource.replace_paths, why)
                else:
                    yield PlannedChange(before, after, "update")

    def _cluster_of(self, group: PlannedResource) -> PlannedResource | None:
        """Returns the cluster that the group names or its module call creates, or the only one."""
        if group.type == MANAGED:
            return group.owners.get(("cluster_name",))
        clusters, call = self._old.of_type(CLUSTER), group_name(group.address)[0]
        of_its_call = (cluster for cluster in clusters if cluster_name(cluster.address) == call)
        return next(of_its_call, clusters[0] if len(clusters) == 1 else None)

    def _version_jumps(self) -> Iterator[Notice]:
        for old, new in self._pairs("aws_eks_cluster"):
            if old and new and "update" in new.resource.actions:
                before, after = (
                    parse_minor_version(str(side.side.values.get("version"))) for side in (old, new)
                )
                if warning := version_jump(new.address, before, after):
                    yield Notice.at(new.node.place.span, warning)

    def _pairs(
        self, *types: str
    ) -> Iterator[tuple[PlannedResource | None, PlannedResource | None]]:
        for type in types:
            old, new = (
                {resource.address: resource for resource in side.of_type(type)}
                for side in (self._old, self._new)
            )
            yield from ((old.get(address), new.get(address)) for address in old | new)

    def _bare(self, resource: PlanEntry) -> Sent:
        origin = self._contents.origin(site_at(self._plan.source, resource.offset, None, "{").entry)
        return Sent(*group_name(resource.address), origin, resource.type, resource.address, NOTHING)

    def _add_deposed(self, resource: PlanEntry) -> None:
        """Records the deletion of a group that an earlier replacement failed to delete."""
        alone = resource._replace(is_deposed=False)
        group = PlanResources(self._plan, [alone], False).of_type(resource.type)
        if group and is_node_group(group[0]):
            deposed, name = self._as_sent(group[0]), f"{resource.address} (deposed)"
            self._gone.append(deposed._replace(address=name, key=None, resource=name))

    def _add_group(self, old: PlannedResource | None, new: PlannedResource | None) -> None:
        sides = [side for side in (old, new) if side]
        resource, related = sides[0].resource, [*sides, *sides[-1].owners.values()]
        cluster = self._cluster_of(sides[0])
        related += [cluster] if cluster else []
        if not any(map(_is_touched, related)) or not any(map(is_node_group, sides)):
            return
        is_kept = new and new.type == MANAGED and "create" not in resource.actions
        if cluster and _is_replaced(cluster.resource) and is_kept:
            message = (
                f"{cluster.address} is replaced and {resource.address} is not, but EKS refuses to "
                "delete a cluster that has a group."
            )
            self._warnings.append(Notice.at(sides[-1].site.entry, message))
        if resource.is_deferred:
            self._unseen.append((self._bare(resource), _DEFERRED))
        elif old and new and "forget" not in resource.actions:
            self._changes.append(self._change(old, new))
        elif new:
            self._come.append(self._as_sent(new))
        else:
            self._gone.append(self._as_sent(sides[0]))

    def _change(self, old: PlannedResource, new: PlannedResource) -> PlannedChange:
        resource = new.resource
        before, after = self._as_sent(old), self._as_sent(new)
        after = after._replace(
            template=_with_defaults_kept(before.template, after.template),
            creates_first=resource.actions[0] == "create",
        )
        after = self._following(before, after, new)
        if not _is_replaced(resource):
            return PlannedChange(before, _without_blanks_turned_unknown(before, after), "update")
        why = _WHY_REPLACED.get(resource.reason, _FORCED)
        return PlannedChange(before, after, "replace", resource.replace_paths, why)

    def _following(self, before: Sent, after: Sent, group: PlannedResource) -> Sent:
        """Works out which template version the group follows, as a plan shows only the result."""
        old, new = (side.settings.get("launch_template") or NOTHING for side in (before, after))
        was, version = old.get("version"), new.get("version")
        template = _template_of(group)
        if version is None or was is None:
            return after
        if version.digest == was.digest:
            is_described = record({**after.template.parts, "description": None}).digest == (
                record({**before.template.parts, "description": None}).digest
            )
            # A new description creates a version that only the next plan shows the group moving to.
            is_latest = template and version.shown == str(
                template.side.values.get("latest_version")
            )
            is_following = is_described and is_latest and not self._is_literal(group)
            by_number = Follows.LATEST if is_following else Follows.PINNED
            return after._replace(follows=_BY_NAME.get(version.shown, by_number))
        if not template or not _is_touched(template):
            return after._replace(follows=Follows.LATEST)
        if version.form is not Form.SCALAR:
            version = scalar("a new one")._replace(origins=version.origins)
        parts = {**new.parts, "version": version}
        if "create" in template.resource.actions:
            parts["id"] = scalar("a new one")
        settings = record({**after.settings.parts, "launch_template": record(parts)})
        return after._replace(settings=settings, follows=Follows.LATEST)

    def _is_literal(self, group: PlannedResource) -> bool:
        path, _ = next(template_references(group.side))
        written = self._plan.expressions(group.resource)
        return at(written, (*path, "version", "constant_value")) is not None

    def _as_sent(self, group: PlannedResource) -> Sent:
        node = Cursor(group.arguments, group.address, None)
        settings: dict[str, Content | None] = {
            name: self._contents.of(node.get(name).value, name)
            for name in node.names()
            if name not in _REPORTED
        }
        settings["default_tags"] = self._default_tags(node)
        settings["launch_template"] = None
        for path, lead in list(template_references(group.side))[:1]:
            reference = node
            for step in path[::2]:
                reference = reference.block(str(step))
            named = reference.get(
                f"{lead}id" if not reference.get(f"{lead}id").absent else f"{lead}name"
            )
            version = self._contents.of(reference.get("version").value) or scalar("$Default")
            identity = self._contents.of(named.value)
            settings["launch_template"] = record({"id": identity, "version": version})
            if lead:
                settings["mixed_instances_policy"] = self._policy(node)
        if group.type == MANAGED and settings.get("node_group_name_prefix"):
            settings["node_group_name"] = None
        elif settings.get("name_prefix"):
            settings["name"] = None
        configuration = group.owners.get(("launch_configuration",))
        if configuration and (name := settings.get("launch_configuration")):
            # Any change makes another configuration, which the group then moves to.
            name = name if name.form is Form.SCALAR else scalar("a new one")
            settings["launch_configuration"] = record(
                {**self._sent(configuration).parts, "name": name}
            )
        template, sizes = (
            _template_of(group),
            node if group.type != MANAGED else node.block("scaling_config"),
        )
        least, most = (sizes.get(name).integer().value for name in ("min_size", "max_size"))
        cluster = self._cluster_of(group)
        return self._bare(group.resource)._replace(
            cluster=cluster.address if cluster else "",
            profile=Profile(types=_instance_types(node, template or configuration)),
            settings=record(settings),
            template=self._sent(template) if template else NOTHING,
            nodes=None if least is None or most is None else (least, most),
        )

    def _policy(self, group: Cursor) -> Content:
        """Returns the mixed instances policy without its template, which is recorded separately."""
        policy = group.block("mixed_instances_policy")
        overrides = policy.block("launch_template").get("override")
        return record(
            {
                "in use": scalar(True),
                "instances_distribution": self._contents.of(
                    policy.get("instances_distribution").value
                ),
                "override": self._contents.of(overrides.value),
            }
        )

    def _default_tags(self, group: Cursor) -> Content | None:
        """Returns the provider's default tags: those in `tags_all` that are not in `tags`.

        `tags_all` repeats the group's own tags without their sensitive marks.
        """
        own, every = group.get("tags"), group.get("tags_all")
        if own.unknown or every.unknown:
            return None
        names = [name for name in every.names() if own.get(name).absent]
        return record({name: self._contents.of(every.get(name).value, name) for name in names})

    def _sent(self, template: PlannedResource) -> Content:
        parts = aws.arguments_of(template, self._contents)
        return record({name: part for name, part in parts.items() if name not in _REPORTED})

    def _add_objects(self) -> None:
        (old, old_unread), (new, new_unread) = map(self._objects, (self._old, self._new))
        for before, after in self._pairs(*CARRIERS, CLUSTER):
            resource = next(filter(None, (before, after))).resource
            name = cluster_name(resource.address)
            why = (old_unread | new_unread).get(name, "")
            if resource.is_deferred and (old.get(name) or new.get(name)):
                why = _DEFERRED
            elif (
                old.get(name) and resource.actions == ("update",) and restores_the_object(resource)
            ):
                why = "it was edited in the cluster, and the apply reverts that"
            if "forget" in resource.actions:
                old.pop(name, None)
            elif why and resource.actions != ("no-op",):
                old.pop(name, None), new.pop(name, None)
                stand_in = self._bare(resource)._replace(type="NodePool")
                if before and after:
                    self._unseen.append((stand_in, why))
                else:
                    (self._come if after else self._gone).append(stand_in)
            elif _is_replaced(resource):
                self._replace_objects(resource, old.pop(name, []), new.pop(name, []))
        self._gone += (sent for found in old.values() for sent in found)
        self._come += (sent for found in new.values() for sent in found)

    def _replace_objects(self, resource: PlanEntry, old: list[Sent], new: list[Sent]) -> None:
        why = _WHY_REPLACED.get(resource.reason, f"{resource.address} is recreated")
        waiting = {sent.resource: sent for sent in new}
        for group in old:
            if heir := waiting.pop(group.resource, None):
                self._changes.append(PlannedChange(group, heir, "replace", why=why))
            else:
                self._gone.append(group)
        self._come += waiting.values()

    def _objects(self, planned: PlanResources) -> tuple[dict[str, list[Sent]], dict[str, str]]:
        """Returns the objects by the resource that applies them, and why others were not read."""
        inventory = Inventory()
        unread = read_objects(planned, inventory)
        found: dict[str, list[Sent]] = {}
        for sent, resource in everything(inventory, self._contents):
            carrier = resource.node.place.lineage()[-1].name
            clusters = [resource] if resource.type == CLUSTER else planned.of_type(CLUSTER)
            group = next((g for g in inventory.groups if (g.address, g.key) == sent[:2]), None)
            sent = sent._replace(
                cluster=clusters[0].address if len(clusters) == 1 else "",
                profile=profile_of(sent, resource, group, inventory),
            )
            found.setdefault(cluster_name(carrier), []).append(sent)
        return found, unread


def _instance_types(group: Cursor, template: PlannedResource | None) -> tuple[str, ...]:
    overrides = group.block("mixed_instances_policy").block("launch_template").get("override")
    named = list(group.get("instance_types").children())
    named += [override.get("instance_type") for override in overrides.children()]
    if not named and template and not group.get("instance_types").unknown:
        named = [template.node.get("instance_type")]
    types = tuple(name.string().value or "" for name in named)
    return types if all(types) else ()


def _template_of(group: PlannedResource) -> PlannedResource | None:
    found = (
        group.owners.get((*path, f"{lead}id")) for path, lead in template_references(group.side)
    )
    return next(found, None)


def _with_defaults_kept(old: Content, new: Content) -> Content:
    parts: dict[str, Content | None] = {**new.parts}
    for name in _UNKNOWN_IF_LEFT_OUT:
        if part := new.get(name):
            parts[name] = _known_part(old.get(name), part)
    return record(parts)


def _known_part(old: Content | None, new: Content) -> Content | None:
    if new.form is Form.COMPUTED and old is None:
        return None
    if new.form not in (Form.MAP, Form.LIST):
        return new
    return new.rebuilt(
        {key: _known_part(old and old.get(key), content) for key, content in new.parts.items()}
    )


def _without_blanks_turned_unknown(before: Sent, after: Sent) -> Sent:
    """Drops the empty computed attributes, which the provider marks unknown in any update."""
    settings = {
        name: part
        for name, part in after.settings.parts.items()
        if part.form is not Form.COMPUTED or before.settings.get(name)
    }
    return after._replace(settings=record(settings))
