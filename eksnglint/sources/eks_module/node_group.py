"""The resources that the module makes for one group, from v18 on."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from eksnglint.model.group import Image, NodeGroup, Template
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place, Presence
from eksnglint.resources.made import (
    Arguments,
    Made,
    block,
    choice,
    computed,
    default,
    first,
    merged,
    names,
    supplied,
    tag_blocks,
    truth,
)
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import MANAGED, SCALING_GROUP
from eksnglint.sources.eks_module import (
    advice,
    attachment,
    granted,
    launch_template,
    security_group_rules,
)
from eksnglint.sources.eks_module.group import OWNERS, ownership_tags
from eksnglint.sources.eks_module.ignored import ignored_inputs
from eksnglint.sources.eks_module.member import Member
from eksnglint.sources.eks_module.refusals import refusals
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import (
    NULL,
    Map,
    Supplied,
    Unknown,
    Value,
    is_empty,
    mapping,
)

# Inputs that are passed to a managed group unchanged, each with its argument name there.
_MANAGED_INPUTS = {
    **{name: name for name in (
        "capacity_type", "force_update_version", "labels", "remote_access", "timeouts",
    )},
    "taints": "taint",
}  # fmt: skip
_SCALING_GROUP_INPUTS = {
    **{name: name for name in (
        "availability_zones", "capacity_rebalance", "context", "default_cooldown",
        "default_instance_warmup", "enabled_metrics", "force_delete", "force_delete_warm_pool",
        "health_check_grace_period", "health_check_type", "ignore_failed_scaling_activities",
        "instance_maintenance_policy", "max_instance_lifetime", "max_size", "metrics_granularity",
        "min_elb_capacity", "min_size", "placement_group", "protect_from_scale_in",
        "service_linked_role_arn", "suspended_processes", "target_group_arns",
        "termination_policies", "wait_for_capacity_timeout", "wait_for_elb_capacity", "warm_pool",
    )},
    "desired_size": "desired_capacity",
    "desired_size_type": "desired_capacity_type",
    "initial_lifecycle_hooks": "initial_lifecycle_hook",
}  # fmt: skip
_REFRESH = {"strategy": "Rolling", "preferences": {"min_healthy_percentage": 66}}
_UPDATE_CONFIG = {"max_unavailable_percentage": 33}


class NodeGroupResources(Member):
    @cached_property
    def template(self) -> Made:
        address, arguments = self.address_of("aws_launch_template"), launch_template.arguments(self)
        return self.made("aws_launch_template", address, arguments, "the module's template")

    def resources(self) -> Iterator[Resource]:
        if self.template_kind not in ("none", "outside"):
            yield self.template

    def further_resources(self, type: str) -> Iterator[Resource]:
        if type == "aws_iam_role" and truth(self.makes_role()) is not False:
            yield self.role
        elif type == "aws_security_group":
            owner = launch_template.own_security_group_id(self).owner
            yield from [owner] if isinstance(owner, Resource) else []
        elif type == "aws_security_group_rule":
            for own in self.further_resources("aws_security_group"):
                yield from security_group_rules.of_group(self.inputs, own)

    @cached_property
    def resource(self) -> Resource:
        type = MANAGED if self.is_managed else SCALING_GROUP
        inputs = self.inputs
        passed_on = _MANAGED_INPUTS if self.is_managed else _SCALING_GROUP_INPUTS
        arguments = {
            **{own: partial(inputs.sent, name) for name, own in passed_on.items()},
            **(self._managed() if self.is_managed else self._self_managed()),
            "region": lambda: first(inputs.sent("region"), self.of_call("region")),
        }
        return self.made(type, self.address_of(type), arguments)

    def _managed(self) -> Arguments:
        sent = self.inputs.sent
        return {
            "cluster_name": self.cluster_name,
            "node_group_name": partial(self._own_name, "name"),
            "node_group_name_prefix": partial(self._own_name, "name_prefix"),
            "node_role_arn": lambda: choice(
                self.makes_role(), lambda: self.role.attribute("arn"), partial(sent, "iam_role_arn")
            ),
            "subnet_ids": self._subnets,
            "scaling_config": block(
                self.place,
                {name: partial(sent, name) for name in ("min_size", "max_size", "desired_size")},
            ),
            "ami_type": lambda: self._unless_custom_image("ami_type", partial(sent, "ami_type")),
            "version": lambda: self._unless_custom_image("version", self.kubernetes_version),
            "release_version": lambda: self._unless_custom_image(
                "ami_release_version", self._release
            ),
            "disk_size": self._disk_size,
            "instance_types": lambda: NULL if self.is_capacity_block() else sent("instance_types"),
            "launch_template": self._reference,
            "update_config": lambda: sent(
                "update_config", _UPDATE_CONFIG if self.since(19) else None
            ),
            "node_repair_config": self._node_repair,
            "tags": lambda: _with(self.tags(), mapping({"Name": self.name()})),
        }

    def _own_name(self, argument: str) -> Value:
        return names(self.name(), self.inputs.switch("use_name_prefix"))[argument]()

    def _reference(self, prefix: str = "") -> Value:
        return attachment.reference(self.inputs, self.template_kind, self.template, prefix)

    def _unless_custom_image(self, name: str, value: Callable[[], Value]) -> Value:
        """Returns `value()`, or null unless ami_id is an empty string, as the module does."""
        image, image_id = self.inputs.switch("ami_id"), self.inputs.string("ami_id")
        if image_id.value == "":
            return value()
        place = Place(name, (), self.place)
        if image_id.unknown and not image_id.surely_asked and not is_empty(given := value()):
            doubtful = computed("unless", image, given, presence=Presence.MAYBE)
            return doubtful._replace(data=Unknown(""), supplied=Supplied(place))
        return default(None, place)

    def _release(self) -> Value:
        newest = computed("the newest release")._replace(owner=self._newest_release)
        return choice(
            self.inputs.switch("use_latest_ami_release_version"),
            lambda: newest.made_by("attribute", self._newest_release, ""),
            partial(self.inputs.sent, "ami_release_version"),
        )

    @cached_property
    def _newest_release(self) -> Made:
        return self.looked_up("aws_ssm_parameter", {}, "the newest")

    def _disk_size(self) -> Value:
        if self.template_kind not in ("none", "unknown"):
            return NULL
        size = self.inputs.sent("disk_size")
        if self.template_kind == "none" or size.data is None:
            return size
        return computed("disk_size", size, presence=Presence.MAYBE)._replace(data=Unknown(""))

    def _node_repair(self) -> Value:
        given = self.inputs.sent("node_repair_config")
        if not isinstance(given.data, Map):
            return given
        place = Cursor(given, "", None).place
        return _with(default({"enabled": True}, place), given)._replace(supplied=given.supplied)

    def _subnets(self) -> Value:
        sent = self.inputs.sent
        own = sent("subnet_ids")
        subnets = first(own, self.of_call("subnet_ids")) if self.shared else own
        if self.since(21):
            return subnets

        def in_one_zone() -> Value:
            """v20 keeps only the subnets in one zone that offers the instance type."""
            types = first(sent("instance_types"), sent("instance_type"))
            search = {"subnets": subnets, "zone": sent("placement_group_az"), "types": types}
            return self.looked_up("aws_subnets", search, "those in one zone").attribute("id")

        is_narrowed = self.inputs.switch("enable_efa_support")
        if self.is_managed and self.since(20, 22):
            is_narrowed = self.has_placement_group()
        return (
            subnets
            if truth(is_narrowed) is False
            else choice(is_narrowed, in_one_zone, lambda: subnets)
        )

    def _self_managed(self) -> Arguments:
        is_mixed = self.inputs.switch("use_mixed_instances_policy")
        return {
            "name": partial(self._own_name, "name"),
            "name_prefix": partial(self._own_name, "name_prefix"),
            "vpc_zone_identifier": self._subnets,
            "instance_refresh": lambda: self.inputs.sent(
                "instance_refresh", _REFRESH if self.since(19) else None
            ),
            "launch_template": lambda: NULL if truth(is_mixed) else self._reference(),
            "mixed_instances_policy": lambda: choice(is_mixed, self._mixed_instances_policy),
            "tag": self._tag_blocks,
            "timeouts": lambda: first(
                self.inputs.sent("timeouts"),
                mapping({"delete": self.inputs.sent("delete_timeout")}),
            ),
        }

    def _mixed_instances_policy(self) -> Value:
        policy = Cursor(self.inputs.sent("mixed_instances_policy"), "", None)
        launches = {
            "launch_template_specification": self._reference("launch_template_"),
            "override": supplied(policy.get(*self.inputs.traits.overrides_path)),
        }
        arguments = {
            "instances_distribution": supplied(policy.get("instances_distribution")),
            "launch_template": block(policy.place, launches),
        }
        return block(policy.place, arguments)

    def _tag_blocks(self) -> Value:
        sent = self.inputs.sent
        own = merged(mapping({"Name": self.name()}), ownership_tags(self.cluster_name(), OWNERS))
        of_provider = self.looked_up("aws_default_tags", {}, "the provider's tags")
        inherited = choice(sent("use_default_tags"), partial(of_provider.attribute, "tags"))
        on_instances = merged(own, inherited, self.tags(), sent("propagate_tags"))
        return tag_blocks([(on_instances, True), (merged(sent("autoscaling_group_tags")), False)])

    def claimed_os(self) -> OS | None:
        return advice.claimed_os(self.inputs)

    def own_image(self) -> Image:
        return advice.own_image(self.inputs)

    def with_advice(self, template: Template, image: Image) -> Template:
        return advice.on_template(self, template, image)

    def completed(self, group: NodeGroup) -> NodeGroup:
        group = advice.on_group(self, group)
        self.ignored = list(ignored_inputs(self, group))
        unread = [granted.marked(key, self.inputs, group) for key in self.unread_keys]
        refused = refusals(self.inputs, self.template_kind == "generated")
        return dataclasses.replace(group, dropped=(*unread, *refused, *self.ignored))


def _with(base: Value, more: Value) -> Value:
    return merged(base, more)._replace(supplied=base.supplied)
