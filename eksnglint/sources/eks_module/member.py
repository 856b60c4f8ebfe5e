"""The names and small resources that the module works out for one group, from v18 on."""

from __future__ import annotations

from functools import cached_property

from eksnglint.resources.made import Arguments, Made, first, joined, merged, names, truth
from eksnglint.sources.eks_module import attachment, user_data
from eksnglint.sources.eks_module.group import ModuleGroup
from eksnglint.values.value import NULL, Value


class Member(ModuleGroup):
    def address_of(self, type: str) -> str:
        call = self.inputs.call
        child = "eks_managed_node_group" if self.is_managed else "self_managed_node_group"
        instance = "[*]" if self.key is None else f'["{self.key}"]'
        module = call.address if call.submodule else f"{call.address}.module.{child}{instance}"
        return f"{module}.{type}.this[0]"

    def since(self, major: int, minor: int = 0, patch: int = 0) -> bool:
        return self.inputs.call.release.version >= (major, minor, patch)

    def name(self) -> Value:
        return first(self.inputs.sent("name"), self.key_value)

    def long_name(self) -> Value:
        return joined(self.name(), "-eks-node-group" if self.is_managed else "-node-group")

    def cluster_name(self) -> Value:
        return self.cluster.attribute("name") if self.cluster else self.inputs.sent("cluster_name")

    def tags(self) -> Value:
        own = self.inputs.sent("tags")
        return merged(self.of_call("tags"), own)._replace(supplied=own.supplied, sites=own.sites)

    def kubernetes_version(self) -> Value:
        own = self.inputs.switch(self.inputs.call.spelt("kubernetes_version"))
        is_passed_on = self.shared and (self.since(21, 0, 3) or not self.since(21))
        return first(own, self.of_call("kubernetes_version")) if is_passed_on else own

    @cached_property
    def template_kind(self) -> attachment.Choice:
        return attachment.kind_of(self.inputs)

    @cached_property
    def user_data(self) -> user_data.Rendered:
        return user_data.render(self.inputs, self.shared)

    def _role(self, type: str, title: str) -> Made:
        given = self.inputs.switch
        name = first(given("iam_role_name"), self.long_name())
        arguments: Arguments = {
            **names(name, given("iam_role_use_name_prefix")),
            "path": given("iam_role_path"),
        }
        return self.made(type, self.address_of(type), arguments, title)

    @cached_property
    def role(self) -> Made:
        return self._role("aws_iam_role", "the module's role")

    @cached_property
    def instance_profile(self) -> Made:
        return self._role("aws_iam_instance_profile", "the module's profile")

    def makes_role(self) -> Value:
        return self.inputs.switch(
            "create_iam_role" if self.is_managed else "create_iam_instance_profile"
        )

    def is_capacity_block(self) -> bool:
        drops_types = self.inputs.traits.capacity_block_drops_types
        return drops_types and self.inputs.string("capacity_type").value == "CAPACITY_BLOCK"

    def has_placement_group(self) -> Value:
        # For a self-managed group, v20 creates a placement group on request but does not use it.
        is_offered = self.is_managed or self.since(21)
        keys = ["enable_efa_support", *["create_placement_group"] * is_offered]
        switches = [
            switch for switch in map(self.inputs.switch, keys) if truth(switch) is not False
        ]
        return next(filter(truth, switches), next(iter(switches), NULL))
