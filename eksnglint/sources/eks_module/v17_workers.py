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
    first,
    joined,
    merged,
    or_default,
    supplied,
    tag_blocks,
)
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import SCALING_GROUP
from eksnglint.sources.eks_module.v17 import V17Group
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Input, Seq, Value, mapping, sequence, string

# Inputs that the Auto Scaling group is given as they are, with the name that it has for each.
_GROUP_INPUTS = {
    **{name: name for name in (
        "default_cooldown", "enabled_metrics", "health_check_grace_period", "health_check_type",
        "load_balancers", "max_instance_lifetime", "placement_group", "protect_from_scale_in",
        "service_linked_role_arn", "suspended_processes", "target_group_arns",
        "termination_policies", "warm_pool", "capacity_rebalance", "tags",
    )},
    "asg_desired_capacity": "desired_capacity", "asg_max_size": "max_size",
    "asg_min_size": "min_size", "asg_force_delete": "force_delete",
    "asg_initial_lifecycle_hooks": "initial_lifecycle_hook",
}  # fmt: skip
# Inputs of the template that no rule reads. They keep their own names.
_LAUNCH_INPUTS = (
    "additional_instance_store_volumes", "cpu_credits", "elastic_inference_accelerator",
    "enclave_support", "iam_instance_profile_name", "iam_role_id", "instance_store_virtual_name",
    "launch_template_placement_group", "launch_template_placement_tenancy", "placement_tenancy",
    "interface_type", "snapshot_id", "spot_price", "market_type", "update_default_version",
)  # fmt: skip
_DISTRIBUTION = ("on_demand_allocation_strategy", "on_demand_base_capacity",
    "on_demand_percentage_above_base_capacity", "spot_allocation_strategy", "spot_instance_pools",
    "spot_max_price")  # fmt: skip
_IMAGE_ARGUMENTS = ("worker_ami_name_filter", "worker_ami_owner_id", "default_platform",
    "worker_ami_name_filter_windows", "worker_ami_owner_id_windows",
    "kubernetes_version")  # fmt: skip
_STOCK_IMAGES = {OS.AL2: "AL2_x86_64", OS.WINDOWS: "WINDOWS_CORE_2019_x86_64"}


def _file_content(path: Value, scope: Scope) -> Value:
    """The module renders that file itself, so only its bytes can be compared."""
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

    def _image_id(self) -> Value:
        search = {name: partial(self.of_call, name) for name in _IMAGE_ARGUMENTS}
        lookup = self.made("image", "image", search, "the newest that is found")
        given = self.sent("ami_id_windows" if self._os is OS.WINDOWS else "ami_id")
        return first(given, lookup.attribute("id")._replace(supplied=given.supplied))

    def _mappings(self) -> Value:
        self.sent("root_block_device_name_windows")
        named = Cursor(self.sent("root_block_device_name"), "", None)
        root = self.root_mapping(or_default(named, data_device(self._os) or OS_DEVICE))
        inherited = Cursor(root, "", None).get("ebs")
        more = Cursor(self.sent("additional_ebs_volumes"), "", None)

        def further(volume: Cursor) -> Value:
            ebs = {
                key: supplied(inherited.get(key) if volume.get(key).absent else volume.get(key))
                for key in ("volume_size", "volume_type", "encrypted", "iops", "throughput")
            }
            for key in ("delete_on_termination", "kms_key_id", "snapshot_id"):
                ebs[key] = supplied(volume.get(key))
            device = supplied(volume.get("block_device_name"))
            return block(volume.place, {"device_name": device, "ebs": block(volume.place, ebs)})

        unseen = [supplied(more)] if more.partial else []
        return sequence([root, *map(further, more.children())], "list", unseen)

    @cached_property
    def _template(self) -> Made:
        assert self.shared
        shared = self.shared
        arguments: Arguments = {
            **self.launch_settings(),
            **{name: partial(self.sent, name) for name in _LAUNCH_INPUTS},
            "block_device_mappings": self._mappings,
            "image_id": self._image_id,
            "instance_type": partial(self.sent, "instance_type"),
            "iam_instance_profile": lambda: mapping({"role": shared.workers_role.attribute("id")}),
            "user_data": self._encoded_user_data,
            "tags": lambda: self.of_call("tags") if self._has_template else NULL,
            "instance tags": lambda: self.sent("tags") if self._has_template else NULL,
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
        arguments = {
            "instances_distribution": block(
                self.place, {key: self.sent(key) for key in _DISTRIBUTION}
            ),
            "launch_template": block(self.place, launches),
        }
        return block(self.place, arguments)

    def _instance_refresh(self) -> Value:
        keys = ("strategy", "instance_warmup", "min_healthy_percentage", "triggers")
        arguments = {key: partial(self.sent, f"instance_refresh_{key}") for key in keys}
        return choice(self.sent("instance_refresh_enabled"), lambda: block(self.place, arguments))

    def resources(self) -> Iterator[Resource]:
        yield self._template

    @cached_property
    def resource(self) -> Resource:
        switches = ("override_instance_types", "on_demand_allocation_strategy")
        is_mixed = self._has_template and not all(self.node(key).unset for key in switches)
        arguments: Arguments = {
            **{own: partial(self.sent, name) for name, own in _GROUP_INPUTS.items()},
            "name_prefix": lambda: joined(
                self.of_call("name"), "-", first(self.sent("name"), string(self.place.name))
            ),
            "vpc_zone_identifier": self.subnets,
            "instance_refresh": self._instance_refresh,
            "launch_template": lambda: NULL if is_mixed else self.own_reference(self._template),
            "mixed_instances_policy": lambda: self._mixed_instances_policy() if is_mixed else NULL,
            "tag": lambda: tag_blocks([(merged(self.of_call("tags")), True)]),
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
