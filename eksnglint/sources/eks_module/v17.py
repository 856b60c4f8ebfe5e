"""The resources of v17's `node_groups` and `worker_groups`, whose keys are plain values."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from eksnglint.groups.volume_editors import AdviceOnly, KeyEditor
from eksnglint.groups.volumes import OS_DEVICE
from eksnglint.model.dropped import Dropped, SizeUnderTemplate, TemplateOff
from eksnglint.model.group import Image, NodeGroup, Template, TemplateKind, UserData
from eksnglint.model.setting import UNSET, Place, Presence
from eksnglint.model.text import Text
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
    truth,
    with_places,
)
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import MANAGED
from eksnglint.sources.eks_module.attachment import version_or_default
from eksnglint.sources.eks_module.group import ModuleGroup, work_out
from eksnglint.sources.eks_module.names import generated_names
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.values.cursor import Cursor
from eksnglint.values.mime import multipart
from eksnglint.values.value import NULL, Unknown, Value, is_empty, mapping, sequence, string

# The module's `workers_group_defaults`, where they are not empty.
DEFAULTS = {
    "asg_desired_capacity": 1, "asg_max_size": 3, "asg_min_size": 1, "instance_type": "m4.large",
    "root_volume_size": 100, "root_volume_type": "gp2", "root_encrypted": False,
    "enable_monitoring": True, "public_ip": False, "eni_delete": True, "ebs_optimized": True,
    "metadata_http_endpoint": "enabled", "metadata_http_tokens": "optional",
    "suspended_processes": ["AZRebalance"], "cpu_credits": "standard", "enclave_support": False,
    "instance_refresh_strategy": "Rolling", "instance_refresh_min_healthy_percentage": 90,
    "override_instance_types": ["m5.large", "m5a.large", "m5d.large", "m5ad.large"],
    "on_demand_base_capacity": 0, "on_demand_percentage_above_base_capacity": 0,
    "spot_allocation_strategy": "lowest-price", "spot_instance_pools": 10,
    "launch_template_placement_tenancy": "default", "instance_store_virtual_name": "ephemeral0",
}  # fmt: skip
# The key of `workers_group_defaults` that a managed group's key falls back to.
_WORKER_KEY = {
    **{name: name for name in (
        "key_name", "launch_template_id", "launch_template_version", "subnets",
        "kubelet_extra_args", "enable_monitoring", "eni_delete", "public_ip", "pre_userdata",
        "additional_security_group_ids", "metadata_http_endpoint", "metadata_http_tokens",
        "metadata_http_put_response_hop_limit", "timeouts",
    )},
    "desired_capacity": "asg_desired_capacity", "max_capacity": "asg_max_size",
    "min_capacity": "asg_min_size", "disk_size": "root_volume_size",
    "disk_type": "root_volume_type", "disk_iops": "root_iops", "disk_encrypted": "root_encrypted",
    "disk_throughput": "root_volume_throughput", "disk_kms_key_id": "root_kms_key_id",
}  # fmt: skip
_EBS = {"volume_size": "disk_size", "volume_type": "disk_type", "iops": "disk_iops",
    "throughput": "disk_throughput", "encrypted": "disk_encrypted",
    "kms_key_id": "disk_kms_key_id"}  # fmt: skip
_METADATA_OPTIONS = ("http_endpoint", "http_tokens", "http_put_response_hop_limit")
TAGGED = ("instance", "network-interface", "volume")
_SCRIPTS = ("pre_userdata", "bootstrap_extra_args", "kubelet_extra_args", "additional_userdata")
_OTHER_DEVICE = (
    "module v17 maps /dev/xvda only: pass your own template in launch_template_id, "
    "or upgrade and use block_device_mappings"
)
_NO_TEMPLATE = AdviceOnly(
    "set create_launch_template = true and disk_encrypted = true (Amazon Linux only)"
)


def tag_specifications(tags: dict[str, Value]) -> Value:
    return sequence(mapping({"resource_type": string(type), "tags": tags[type]}) for type in tags)


class V17Group(ModuleGroup):
    """What v17's managed groups and workers share. Methods take a managed group's key names."""

    def node(self, name: str) -> Cursor:
        if not self.is_managed:
            return self.inputs.node(_WORKER_KEY.get(name, name))
        own = self.inputs.node(name)
        if own.absent and name in _WORKER_KEY:
            shared = self.inputs.call.node.get("workers_group_defaults", _WORKER_KEY[name])
            return own if shared.absent else shared
        return own

    def sent(self, name: str) -> Value:
        node = self.node(name)
        self.inputs.sent_keys.add(node.name if not self.is_managed else name)
        has_default = not self.is_managed or name in _WORKER_KEY
        return or_default(node, DEFAULTS.get(_WORKER_KEY.get(name, name)) if has_default else None)

    def subnets(self) -> Value:
        return first(self.sent("subnets"), self.of_call("subnet_ids"))

    def script(self, joins: bool) -> UserData:
        nodes = [Cursor(self.sent(name), name, None) for name in _SCRIPTS]
        pre, arguments, kubelet, post = (node.text() for node in nodes)
        call: list[Text | str] = [
            "\n/etc/eks/bootstrap.sh cluster ",
            arguments,
            ' --kubelet-extra-args "',
            kubelet,
            '"\n',
        ]
        text = Text.join(["#!/bin/bash -e\n", pre, *(call if joins else []), post])
        return UserData(text, tuple((node.place, node.text()) for node in nodes if not node.unset))

    def root_mapping(self, device: Value) -> Value:
        given = {own: partial(self.sent, key) for own, key in _EBS.items()}
        ebs = block(self.place, {**given, "delete_on_termination": default(True, self.place)})
        # A device name that the module chose has no key, so it is located at the size key.
        place = self.node("disk_size").place
        if not device.sites and device.supplied:
            device = device._replace(supplied=device.supplied._replace(place=place))
        return block(place, {"device_name": device, "ebs": ebs})

    def launch_settings(self) -> Arguments:
        assert self.shared
        shared, sent = self.shared, self.sent

        def interface() -> Value:
            security_groups = [
                shared.node_security_group_id(),
                self.of_call("worker_additional_security_group_ids"),
                sent("additional_security_group_ids"),
            ]
            arguments = {
                "associate_public_ip_address": sent("public_ip"),
                "delete_on_termination": sent("eni_delete"),
                "interface_type": sent("interface_type"),
                "security_groups": end_to_end(security_groups),
            }
            return sequence([block(self.place, arguments)])

        return {
            "key_name": partial(sent, "key_name"),
            "ebs_optimized": partial(sent, "ebs_optimized"),
            "monitoring": block(self.place, {"enabled": partial(sent, "enable_monitoring")}),
            "metadata_options": block(
                self.place, {key: partial(sent, f"metadata_{key}") for key in _METADATA_OPTIONS}
            ),
            "network_interfaces": interface,
        }

    def own_reference(self, template: Resource, prefix: str = "") -> Value:
        """Returns the launch template block for the module's own template.

        The module turns `$Latest` and `$Default` into numbers, unless a worker group sets them
        itself.
        """
        version = self.sent("launch_template_version")
        word = Cursor(version, "", None).string().otherwise("$Latest").value
        if self.is_managed or self.inputs.group.get("launch_template_version").absent:
            if word == "$Latest":
                version = template.attribute("latest_version")
            elif word == "$Default" or (word and not self.is_managed):
                version = template.attribute("default_version")
        return block(self.place, {f"{prefix}id": template.attribute("id"), "version": version})

    def with_editor(self, template: Template, user_data: UserData) -> Template:
        root = template.devices[0]
        device = root.device.value or OS_DEVICE
        editor = KeyEditor(
            device, self.inputs.group, root.size, root.encrypted, " = ", _OTHER_DEVICE
        )
        return template._replace(editor=editor, user_data=user_data, version=UNSET)


class ManagedGroup(V17Group):
    def _address_of(self, type: str) -> str:
        instance = "[*]" if self.key is None else f'["{self.key}"]'
        return f"{self.address}.module.node_groups.{type}.workers{instance}"

    def _name_prefix(self) -> Value:
        return first(self.sent("name_prefix"), joined(self.of_call("name"), f"-{self.key}"))

    def _name(self) -> Value:
        return first(self.sent("name"), self._name_prefix())

    def _with_defaults(self, name: str) -> Value:
        """Returns an input merged with its defaults, whereas other inputs replace theirs."""
        self.inputs.sent_keys.add(name)
        bodies = filter(None, (self.inputs.defaults, self.inputs.group))
        members = (body.get(name) for body in bodies)
        return merged(*(with_places(member) for member in members))

    def _tags(self) -> Value:
        return merged(self.of_call("tags"), self._with_defaults("additional_tags"))

    def _instance_types(self) -> Value:
        if not (own := self.inputs.node("instance_types")).absent:
            return self.sent("instance_types")
        single = self.inputs.call.node.get("workers_group_defaults", "instance_type")
        name = single.string().otherwise(str(DEFAULTS["instance_type"])).value
        return default([name], own.place) if name else sequence([supplied(single)])

    @cached_property
    def _kind(self) -> TemplateKind | None:
        """The kind of template, or None if one is attached but it is unknown who creates it."""
        outside, creates = (
            self.node("launch_template_id"),
            truth(self.inputs.switch("create_launch_template")),
        )
        if outside.string().surely_asked:
            return "outside"
        if outside.unknown or creates is None:
            return None if creates else "unknown"
        return "generated" if creates else "none"

    @cached_property
    def _user_data(self) -> UserData:
        # With a stock image, the module patches EKS's call of bootstrap.sh to the same effect.
        script = self.script(
            not self.node("ami_id").unset or not self.node("kubelet_extra_args").unset
        )
        switch = self.inputs.node("create_launch_template").place
        text = multipart([("text/x-shellscript", script.text)], "//")
        return UserData(text, script.inputs or ((switch, Text("")),), _OTHER_DEVICE)

    def _launch_settings(self) -> Arguments:
        def user_data() -> Value:
            # With a custom image, the script that joins the cluster sets the labels.
            labels = NULL if self.node("ami_id").unset else self._with_defaults("k8s_labels")
            capacity = NULL if self.node("ami_id").unset else self.sent("capacity_type")
            switch = self.sent("ami_is_eks_optimized")
            others = self.sent("bootstrap_env"), switch, labels, capacity
            return encode_base64(string(self._user_data.text).made_by("rendered", *others))

        def named_tags() -> Value:
            own = mapping({"Name": self._name()}), self._with_defaults("additional_tags")
            return merged(self.of_call("tags"), *own)

        def instance_type() -> Value:
            types = Cursor(self._instance_types(), "", None)
            return next((supplied(type) for type in types.children()), supplied(types))

        device = default(OS_DEVICE, Place("", (), self.place))
        return {
            **self.launch_settings(),
            "block_device_mappings": lambda: sequence([self.root_mapping(device)]),
            "image_id": partial(self.sent, "ami_id"),
            "instance_type": lambda: choice(
                self.inputs.switch("set_instance_types_on_lt"), instance_type
            ),
            "user_data": user_data,
            "tag_specifications": lambda: tag_specifications(dict.fromkeys(TAGGED, named_tags())),
            "tags": self._tags,
        }

    @cached_property
    def _template(self) -> Made:
        arguments = {
            **self._launch_settings(),
            "name_prefix": self._name,
            "description": lambda: joined("EKS Managed Node Group custom LT for ", self._name()),
            "update_default_version": lambda: self.inputs.sent("update_default_version", True),
        }
        type = "aws_launch_template"
        return self.made(type, self._address_of(type), arguments, "the module's template")

    def _reference(self) -> Value:
        if self._kind == "none":
            return NULL
        if self._kind == "generated":
            return self.own_reference(self._template)
        given, version = self.sent("launch_template_id"), self.sent("launch_template_version")
        if self._kind == "outside":
            version = version_or_default(version, self.node("launch_template_id"), "$Latest")
            return block(self.place, {"id": given, "version": version})
        creates, own = self.inputs.switch("create_launch_template"), self._template
        presence = Presence.MAYBE if self._kind else Presence.CERTAIN
        inputs = given, version, creates, own.attribute("latest_version")
        return computed("either", *inputs, presence=presence)

    def _without_a_template(self, value: Callable[[], Value]) -> Value:
        if self._kind == "unknown" and not is_empty(given := value()):
            return computed("either", given, presence=Presence.MAYBE)._replace(data=Unknown(""))
        return value() if self._kind == "none" else NULL

    def _remote_access(self) -> Value:
        if self.node("key_name").unset:
            return NULL
        arguments = {
            "ec2_ssh_key": self.sent("key_name"),
            "source_security_group_ids": self.sent("source_security_group_ids"),
        }
        return block(self.place, arguments)

    def resources(self) -> Iterator[Resource]:
        return iter([self._template] * (self._kind not in ("none", "outside")))

    @cached_property
    def resource(self) -> Resource:
        assert self.shared
        shared, sent = self.shared, self.sent
        as_they_are = (
            "ami_type",
            "capacity_type",
            "force_update_version",
            "timeouts",
            "update_config",
            "version",
        )
        sizes = {
            f"{end}_size": partial(sent, f"{end}_capacity") for end in ("min", "max", "desired")
        }
        arguments: Arguments = {
            **{name: partial(sent, name) for name in as_they_are},
            "cluster_name": lambda: shared.cluster.attribute("name"),
            "node_group_name": partial(sent, "name"),
            "node_group_name_prefix": lambda: (
                self._name_prefix() if self.node("name").unset else NULL
            ),
            "node_role_arn": lambda: first(
                sent("iam_role_arn"),
                choice(
                    shared.sent("manage_worker_iam_resources", True),
                    lambda: shared.workers_role.attribute("arn"),
                ),
            ),
            "subnet_ids": self.subnets,
            "scaling_config": block(self.place, sizes),
            "release_version": partial(sent, "ami_release_version"),
            "disk_size": lambda: self._without_a_template(partial(sent, "disk_size")),
            "instance_types": lambda: choice(
                self.inputs.switch("set_instance_types_on_lt"), lambda: NULL, self._instance_types
            ),
            "remote_access": lambda: self._without_a_template(self._remote_access),
            "launch_template": self._reference,
            "taint": partial(sent, "taints"),
            "labels": partial(self._with_defaults, "k8s_labels"),
            "tags": self._tags,
        }
        return self.made(MANAGED, self._address_of(MANAGED), arguments)

    def with_advice(self, template: Template, image: Image) -> Template:
        if template.kind == "generated":
            return self.with_editor(template, self._user_data)
        return template._replace(editor=_NO_TEMPLATE) if template.kind == "none" else template

    def _reasons(self) -> Iterator[Dropped]:
        inputs = self.inputs
        yield Dropped(inputs.node("disk_size").integer(), SizeUnderTemplate("launch_template_id"))
        if self._kind not in ("none", "outside"):
            return
        reason = TemplateOff(
            "create_launch_template", self._kind == "outside", opt_in_release="v17"
        )
        with inputs.noting_apart() as would_send:
            work_out(block(self.place, self._launch_settings()))
        for name in inputs.written_names():
            setting = inputs.node(name).anything()
            if name in would_send - {"disk_size"} and setting.value is not False:
                is_granted = name in ("ebs_optimized", "eni_delete", "ami_is_eks_optimized")
                yield Dropped(setting, reason, name in _SCRIPTS, changes_nothing=is_granted)

    def completed(self, group: NodeGroup) -> NodeGroup:
        reasons = (reason for reason in self._reasons() if reason.setting.asked)
        self.ignored = [reason for reason in reasons if not self.sends(reason.setting.name)]
        return dataclasses.replace(
            group,
            access=group.access._replace(block=None),  # The user does not write that block.
            scaling=group.scaling._replace(autoscaler_tags=None),
            names=generated_names(self.inputs),
            dropped=(*self.unread_keys, *self.ignored),
        )
