"""Answers the rules' questions about the cluster, each from the declarations that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from eksnglint.model import picture as model
from eksnglint.model.group import NodeGroup
from eksnglint.model.inventory import Inventory, Mention
from eksnglint.model.platform import Tool
from eksnglint.model.setting import UNSET, Place, Setting
from eksnglint.model.storage import BlockDevice
from eksnglint.model.versions import ControlPlane
from eksnglint.sources.cluster import access, egress, lifecycle, versions
from eksnglint.sources.cluster.declarations import Declarations, Found
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.workspace.index import Index


class ClusterPicture(model.Picture):
    def __init__(self, inventory: Inventory, index: Index, manifests: Sequence[Manifest]) -> None:
        self._found = Declarations(inventory, index, manifests)
        self._cnis: dict[int, model.Cni | None] = {}

    @cached_property
    def _control_planes(self) -> list[ControlPlane]:
        return versions.control_planes(self._found)

    def control_planes(self) -> list[ControlPlane]:
        return self._control_planes

    def karpenter_reserving_no_interface(self) -> Place | None:
        from eksnglint.sources.cluster import addons

        return addons.karpenter_reserving_no_interface(self._found)

    def public_endpoint(self, group: NodeGroup) -> model.PublicEndpoint | None:
        plane = self._found.control_plane(group)
        return access.public_endpoint(plane) if plane else None

    def uses_access_entries(self, group: NodeGroup) -> bool:
        plane = self._found.control_plane(group)
        return plane is not None and access.uses_access_entries(plane)

    def may_have_access_entry(self, type: str) -> bool:
        types = access.access_entry_types(self._found)
        is_declared = any(one.unknown or one.value == type for one in types)
        return is_declared or self._found.inventory.mentions(Mention.OTHER_ACCESS_ENTRIES)

    def auto_mode_roles(self) -> list[model.AutoModeRole]:
        classes = [one for one in self._found.manifests if one.kind == "NodeClass"]
        named = [one.spec.get("role").string().value for one in classes]
        calls = (call for call in self._found.calls if access.may_use_its_role(call, named))
        return [*filter(None, map(access.auto_mode_role, calls))]

    def cni(self, group: NodeGroup) -> model.Cni | None:
        from eksnglint.sources.cluster import addons

        plane = self._found.control_plane(group)
        if plane is None and len(self._found.control_planes) > 1:
            return None
        if id(plane) not in self._cnis:
            self._cnis[id(plane)] = addons.cni(self._found, plane)
        return self._cnis[id(plane)]

    def withheld_cni_policy(self, group: NodeGroup) -> Setting[bool]:
        inputs = self._found.inputs_of(group)
        return access.withheld_cni_policy(inputs) if inputs else UNSET

    def load_balancer_controllers(self) -> list[model.Controller]:
        from eksnglint.sources.cluster import addons

        return list(addons.load_balancer_controllers(self._found))

    def tainting_cilium(self) -> Place | None:
        from eksnglint.sources.cluster import addons

        return addons.tainting_cilium(self._found)

    def closed_key(self, device: BlockDevice) -> model.ClosedKey | None:
        if not device.kms_key_maker:
            return None
        from eksnglint.sources.cluster import keys

        return keys.closed_key(self._found, device.kms_key_maker)

    @cached_property
    def _doubtful_vpcs(self) -> dict[str, Found]:
        return egress.doubtful_vpcs(self._found)

    def closed_subnets(self, group: NodeGroup) -> model.ClosedSubnets | None:
        vpcs = self._doubtful_vpcs
        return egress.closed_subnets(self._found, group, vpcs) if vpcs else None

    def deferrals(self) -> list[model.Deferral]:
        return list(lifecycle.deferrals(self._found))

    def tracked_size(self, group: NodeGroup) -> model.TrackedSize | None:
        resource = self._found.resource_of(group)
        return lifecycle.tracked_size(group, resource) if resource else None

    def ami_type(self, group: NodeGroup) -> Setting[str]:
        inputs = self._found.inputs_of(group)
        if inputs and inputs.traits.ami_type_picks_format:
            return inputs.node("ami_type").string()
        return group.request.ami_type if group.launcher.tool is not Tool.EKSCTL else UNSET

    def max_pods(self, group: NodeGroup) -> model.MaxPods | None:
        from eksnglint.sources.cluster import addons, pods

        mentions = self._found.inventory.mentions

        def uses_prefixes() -> bool | None:
            if cni := self.cni(group):
                return cni.uses_prefixes
            if mentions(Mention.PREFIX_DELEGATION):
                return None
            return addons.is_ipv6(self._found.control_plane(group))

        limit = pods.max_pods(group, uses_prefixes)
        return None if limit and limit.whose and mentions(Mention.RESERVED_INTERFACES) else limit
