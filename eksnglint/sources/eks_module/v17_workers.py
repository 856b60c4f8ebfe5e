"""The resources of v17's `worker_groups` and `worker_groups_launch_template`.

The former use a launch configuration. It is modelled as a template of which the group takes the
latest version, since an edit to either reaches nodes in the same way.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial

from eksnglint.groups.volumes import OS_DEVICE, data_device
from eksnglint.model.group import Image, NodeGroup, Template, UserData
from eksnglint.model.platform import OS
from eksnglint.model.setting import Whose, fixed
from eksnglint.model.span import InputError
from eksnglint.model.text import HOLE, Text
from eksnglint.resources.made import (
    Arguments,
    Made,
    block,
    choice,
    computed,
    default,
    end_to_end,
    first,
    joined,
    merged,
    or_default,
    supplied,
    tag_blocks,
    truth,
)
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import SCALING_GROUP
from eksnglint.sources.eks_module.group import OWNERS, ownership_tags
from eksnglint.sources.eks_module.v17 import DEFAULTS, TAGGED, V17Group, tag_specifications
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Input, Map, Seq, Value, is_empty, mapping, sequence, string

# Inputs that are passed to the Auto Scaling group unchanged, each with its argument name there.
_GROUP_INPUTS = {
    **{name: name for name in (
        "default_cooldown", "enabled_metrics", "health_check_grace_period", "health_check_type",
        "load_balancers", "max_instance_lifetime", "placement_group", "protect_from_scale_in",
        "service_linked_role_arn", "suspended_processes", "target_group_arns",
        "termination_policies", "warm_pool", "capacity_rebalance",
    )},
    "asg_desired_capacity": "desired_capacity", "asg_max_size": "max_size",
    "asg_min_size": "min_size", "asg_force_delete": "force_delete",
}  # fmt: skip
_DISTRIBUTION = ("on_demand_allocation_strategy", "on_demand_base_capacity",
    "on_demand_percentage_above_base_capacity", "spot_allocation_strategy", "spot_instance_pools",
    "spot_max_price")  # fmt: skip
_FURTHER_EBS = {"volume_size": "root_volume_size", "volume_type": "root_volume_type",
    "iops": "root_iops", "throughput": "root_volume_throughput", "encrypted": "root_encrypted",
    "kms_key_id": "root_kms_key_id", "snapshot_id": "snapshot_id"}  # fmt: skip
_IMAGE_ARGUMENTS = ("worker_ami_name_filter", "worker_ami_owner_id", "default_platform",
    "worker_ami_name_filter_windows", "worker_ami_owner_id_windows",
    "kubernetes_version")  # fmt: skip
_STOCK_IMAGES = {OS.AL2: "AL2_x86_64", OS.WINDOWS: "WINDOWS_CORE_2019_x86_64"}


def _file_content(path: Value, scope: Scope) -> Value:
    """Returns the bytes of a template file for comparison, or the path if it cannot be read."""
    name, evaluation = Cursor(path, "", None).string().value, scope.evaluation
    with suppress(InputError):
        if name and evaluation.files.contains(file := evaluation.file_at(name)):
            return string(evaluation.files.store.read_bytes(file).hex())
    return path


class Workers(V17Group):
    @property
    def _has_template(self) -> bool:
        return bool(self.place.parent and self.place.parent.name == "worker_groups_launch_template")

    def _address_of(self, type: str) -> str:
        name = "workers_launch_template" if self._has_template else "workers"
        return f"{self.address}.{type}.{name}[{self.place.name}]"

    @cached_property
    def _os(self) -> OS | None:
        chosen = first(self.sent("platform"), self.of_call("default_platform"))
        platform = Cursor(chosen, "", None).string()
        return None if platform.unknown else OS.WINDOWS if platform.value == "windows" else OS.AL2

    @cached_property
    def _user_data(self) -> UserData:
        script = self.script(joins=True)
        is_stock = self._os is OS.AL2 and self.node("userdata_template_file").unset
        return script if is_stock else UserData(Text(HOLE), script.inputs)

    def _encoded_user_data(self) -> Value:
        path, scope = self.sent("userdata_template_file"), self.inputs.call.scope
        template = partial(_file_content, path, scope)
        scripts = [string(text) for _, text in self._user_data.inputs]
        others: tuple[Input, ...] = template, self.sent("userdata_template_extra_args"), *scripts
        is_stock = self._user_data.text.chars != HOLE
        text = string(self._user_data.text)
        return encode_base64(text if is_stock else text.made_by("rendered", *others))

    def _for_its_platform(self, name: str) -> Value:
        """Returns an input. A Windows group that does not set it uses the `_windows` default."""
        is_windows = self._os is OS.WINDOWS and self.inputs.group.get(name).absent
        return self.sent(f"{name}_windows" if is_windows else name)

    def _image_id(self) -> Value:
        search = {name: partial(self.of_call, name) for name in _IMAGE_ARGUMENTS}
        lookup = self.made("image", "image", search, "the newest that is found")
        given = self._for_its_platform("ami_id")
        return first(given, lookup.attribute("id")._replace(supplied=given.supplied))

    def _mappings(self) -> Value:
        named = Cursor(self._for_its_platform("root_block_device_name"), "", None)
        root = self.root_mapping(or_default(named, data_device(self._os) or OS_DEVICE))
        volumes, disks = (
            Cursor(self.sent(f"additional_{kind}_volumes"), "", None)
            for kind in ("ebs", "instance_store")
        )

        def own_or_shared(volume: Cursor, key: str, name: str) -> Value:
            """Returns an additional volume's key, falling back to the defaults, not the group."""
            if self.inputs.is_inherited(self.node(name)):
                self.inputs.sent_keys.add(name)
            if not volume.get(key).absent:
                return supplied(volume.get(key))
            shared = self.inputs.call.node.get("workers_group_defaults", name)
            return or_default(volume.get(key) if shared.absent else shared, DEFAULTS.get(name))

        def further(volume: Cursor) -> Value:
            ebs = {key: own_or_shared(volume, key, name) for key, name in _FURTHER_EBS.items()}
            ebs["delete_on_termination"] = or_default(volume.get("delete_on_termination"), True)
            device = supplied(volume.get("block_device_name"))
            return block(volume.place, {"device_name": device, "ebs": block(volume.place, ebs)})

        def local(disk: Cursor) -> Value:
            name = own_or_shared(disk, "virtual_name", "instance_store_virtual_name")
            device = supplied(disk.get("block_device_name"))
            return block(disk.place, {"device_name": device, "virtual_name": name})

        unseen = [supplied(more) for more in (volumes, disks) if more.partial]
        listed = [root, *map(further, volumes.children()), *map(local, disks.children())]
        return sequence(listed, "list", unseen)

    def _name(self, suffix: str = "") -> Value:
        own = first(self.sent("name"), string(self.place.name))
        return joined(self.of_call("name"), "-", own, suffix)

    def _tags(self, takes_own: bool) -> Value:
        """Returns the call's tags. A group tag with the same key replaces or removes one."""
        given = Cursor(self.sent("tags"), "", None)
        if given.partial or any(tag.get("key").unknown for tag in given.children()):
            return computed("tags", self._name(), self.of_call("tags"), given.value)
        own = {tag.get("key").text().chars: tag for tag in given.children()}
        tags = merged(self.of_call("tags"))
        assert isinstance(tags.data, Map)
        shared = {key: tag for key, tag in tags.data.items.items() if takes_own or key not in own}
        taken = {
            key: supplied(tag.get("value"))
            for key, tag in own.items()
            if takes_own
            and key != "Name"
            and truth(supplied(tag.get("propagate_at_launch"))) is not False
        }
        return mapping({"Name": self._name("-eks_asg")} | shared | taken, tags.data.maybe)

    def _tag_blocks(self) -> Value:
        owners = ownership_tags(self.of_call("name"), OWNERS[:1] if self._has_template else OWNERS)
        shared = tag_blocks([(merged(self._tags(takes_own=False), owners), True)])
        return end_to_end([shared, self.sent("tags")])

    def _instance_profile(self) -> Value:
        assert self.shared
        role = first(self.sent("iam_role_id"), self.shared.workers_role.attribute("id"))
        arguments = {"name_prefix": self.of_call("name"), "path": self.of_call("iam_path", "/")}
        type = "aws_iam_instance_profile"
        own = self.made(
            type, self._address_of(type), arguments | {"role": role}, "the module's profile"
        )
        name = choice(
            self.of_call("manage_worker_iam_resources", True),
            lambda: own.attribute("name"),
            partial(self.sent, "iam_instance_profile_name"),
        )
        return block(self.place, {"name": name})

    def _only_in_a_template(self) -> Arguments:
        def nested(key: str, name: str, **others: str) -> Value:
            keys = {key: name, **others}
            arguments = {own: partial(self.sent, given) for own, given in keys.items()}
            return NULL if is_empty(self.sent(name)) else block(self.node(name).place, arguments)

        return {
            "name_prefix": self._name,
            "update_default_version": partial(self.sent, "update_default_version"),
            "credit_specification": partial(nested, "cpu_credits", "cpu_credits"),
            "elastic_inference_accelerator": partial(
                nested, "type", "elastic_inference_accelerator"
            ),
            "enclave_options": partial(nested, "enabled", "enclave_support"),
            "instance_market_options": partial(nested, "market_type", "market_type"),
            "placement": partial(
                nested,
                "group_name",
                "launch_template_placement_group",
                tenancy="launch_template_placement_tenancy",
            ),
            "tags": partial(self.of_call, "tags"),
            "tag_specifications": lambda: tag_specifications(
                {type: self._tags(takes_own=type != "instance") for type in TAGGED}
            ),
        }

    @cached_property
    def _template(self) -> Made:
        own = {name: partial(self.sent, name) for name in ("spot_price", "placement_tenancy")}
        arguments: Arguments = {
            **self.launch_settings(),
            **(self._only_in_a_template() if self._has_template else own),
            "block_device_mappings": self._mappings,
            "image_id": self._image_id,
            "instance_type": partial(self.sent, "instance_type"),
            "iam_instance_profile": self._instance_profile,
            "user_data": self._encoded_user_data,
        }
        type = "aws_launch_template"
        return self.made(type, self._address_of(type), arguments, "the module's template")

    def _mixed_instances_policy(self) -> Value:
        types = Cursor(self.sent("override_instance_types"), "", None)
        overrides = supplied(types)
        if isinstance(types.data, Seq):
            blocks = [mapping({"instance_type": supplied(type)}) for type in types.children()]
            overrides = overrides._replace(data=types.data._replace(items=tuple(blocks)))
        launches = {
            "launch_template_specification": self.own_reference(self._template, "launch_template_"),
            "override": overrides,
        }
        spread = {key: self.sent(key) for key in _DISTRIBUTION}
        spread[_DISTRIBUTION[0]] = first(
            spread[_DISTRIBUTION[0]], default("prioritized", self.place)
        )
        arguments = {
            "instances_distribution": block(self.place, spread),
            "launch_template": block(self.place, launches),
        }
        return block(self.place, arguments)

    def _instance_refresh(self) -> Value:
        def given(*keys: str) -> Arguments:
            return {key: partial(self.sent, f"instance_refresh_{key}") for key in keys}

        preferences = block(self.place, given("instance_warmup", "min_healthy_percentage"))
        arguments = {**given("strategy", "triggers"), "preferences": preferences}
        return choice(self.sent("instance_refresh_enabled"), lambda: block(self.place, arguments))

    def resources(self) -> Iterator[Resource]:
        yield self._template

    @cached_property
    def resource(self) -> Resource:
        switches = ("override_instance_types", "on_demand_allocation_strategy")
        is_mixed = self._has_template and not all(self.node(key).unset for key in switches)
        arguments: Arguments = {
            **{own: partial(self.sent, name) for name, own in _GROUP_INPUTS.items()},
            "name_prefix": self._name,
            "initial_lifecycle_hook": lambda: choice(
                self.of_call("worker_create_initial_lifecycle_hooks"),
                partial(self.sent, "asg_initial_lifecycle_hooks"),
            ),
            "vpc_zone_identifier": self.subnets,
            "instance_refresh": self._instance_refresh,
            "launch_template": lambda: NULL if is_mixed else self.own_reference(self._template),
            "mixed_instances_policy": lambda: self._mixed_instances_policy() if is_mixed else NULL,
            "tag": self._tag_blocks,
        }
        return self.made(SCALING_GROUP, self._address_of(SCALING_GROUP), arguments)

    def own_image(self) -> Image:
        if not self.inputs.call.node.get("worker_ami_name_filter").unset:
            return Image(None, custom=True)
        stock = _STOCK_IMAGES.get(self._os) if self._os else None
        ami_type = fixed(stock, self.place, "ami_id", whose=Whose.MODULE)
        return Image(self._os, ami_type, is_type_fixed=True, custom=False if stock else None)

    def with_advice(self, template: Template, image: Image) -> Template:
        is_stock = self._user_data.text.chars != HOLE
        return self.with_editor(template, self._user_data if is_stock else UserData(Text(HOLE)))

    def completed(self, group: NodeGroup) -> NodeGroup:
        scaling = group.scaling._replace(autoscaler_tags=None)
        return dataclasses.replace(group, scaling=scaling, dropped=tuple(self.unread_keys))
