"""What all groups of the module have in common, whatever its release."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from eksnglint.data import modules
from eksnglint.model import dropped
from eksnglint.model.dropped import Dropped
from eksnglint.model.platform import Launcher, Tool
from eksnglint.model.setting import Place
from eksnglint.model.span import InputError
from eksnglint.resources.made import Arguments, Made, joined, supplied, truth
from eksnglint.resources.resource import Declaration, Lifecycle, Resource, UnsentInput
from eksnglint.resources.table import MANAGED, SCALING_GROUP, ResourceTable
from eksnglint.sources.eks_module.cluster import CallResources
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.values.convert import to_str
from eksnglint.values.value import Input, LazyItems, Map, Seq, Value, mapping, string

_LIFECYCLE = Lifecycle((("scaling_config", "desired_size"), ("desired_capacity",)), True)
_MODULE_ARGUMENTS = ("source", "version")
# The prefixes of the tags that mark a resource as owned by a cluster.
OWNERS = ("kubernetes.io/cluster/", "k8s.io/cluster/")
_WHY_IGNORED: dict[type, str] = {
    dropped.SizeUnderTemplate: "it is ignored when a launch template is used",
    dropped.TemplateOff: "it needs a launch template, and the module creates none",
    dropped.NotRendered: "the module leaves it out of this kind of user data",
    dropped.ReleaseNotPinned: "the module does not pass it to AWS",
}


class ModuleGroup(Declaration):
    """One entry in a call's node groups, or a call of a node group submodule."""

    def __init__(self, inputs: GroupInputs, shared: CallResources | None) -> None:
        super().__init__(inputs.call.address, inputs.group.place, inputs.key)
        self.inputs, self.shared = inputs, shared
        self.call, self.cluster = inputs.call.node.place, shared.cluster if shared else None
        self.is_key_unknown = inputs.key is None and not inputs.call.submodule
        self.is_managed = inputs.kind == "managed"
        self.launcher = Launcher(Tool.MODULE, inputs.call.release.label)
        self.unread_keys: list[Dropped] = []  # Keys that the release does not have.
        self.ignored: list[Dropped] = []  # Keys that it has, but ignores for this group.

    @cached_property
    def resource(self) -> Resource:
        """The `aws_eks_node_group` or `aws_autoscaling_group`."""
        raise NotImplementedError

    def resources(self) -> Iterator[Resource]:
        """Yields the group's launch template, if the module may build one."""
        return iter(())

    def further_resources(self, type: str) -> Iterator[Resource]:
        """Yields the group's resources that are costly to work out, such as its role."""
        return iter(())

    def of_call(self, name: str, otherwise: object = None) -> Value:
        """Returns an argument of the whole module call, or null for a submodule."""
        return self.shared.sent(name, otherwise) if self.shared else Value(None)

    @property
    def key_value(self) -> Value:
        key = None if self.inputs.call.submodule else self.key or "*"
        return Value(None) if key is None else string(key)

    def made(self, type: str, address: str, arguments: Arguments, title: str = "") -> Made:
        makes_nodes = type in (MANAGED, SCALING_GROUP)
        lifecycle = _LIFECYCLE if makes_nodes else None
        made = Made(type, address, self, arguments, title, lifecycle, self._doubts)
        made.sure = not (makes_nodes and (self.is_key_unknown or self._doubts()))
        return made

    def looked_up(self, type: str, search: Arguments, title: str) -> Made:
        lookup = self.made(type, title, search)
        lookup.mode = "data"
        return lookup

    def _doubts(self) -> list[Input]:
        inputs = self.inputs
        switches = [inputs.switch("create"), inputs.switch("create_autoscaling_group")]
        doubts: list[Input] = [switch for switch in switches if truth(switch) is None]
        basis = inputs.group.value.basis if inputs.group.value else None
        doubts += [basis] if basis and basis.operation == "guard" else []
        return [*doubts, *inputs.call.doubts()]

    def sends(self, name: str) -> bool:
        """Whether an input reaches an argument of the group or of its launch template."""
        if name not in self.inputs.sent_keys:
            for resource in (self.resource, *self.resources()):
                work_out(resource.arguments)
        return name in self.inputs.sent_keys

    def unsent_inputs(self) -> Iterator[UnsentInput]:
        inputs, release = self.inputs, self.inputs.call.release
        reasons = {
            dropped.setting.name: _WHY_IGNORED.get(type(dropped.reason)) for dropped in self.ignored
        }
        modelled = modules.inputs(release.version, inputs.table_name)
        unread = f"module {release.label} does not read it" if release.keys_are_known else ""
        for name in inputs.written_names():
            node = inputs.node(name) if name in inputs.table else inputs.group.get(name)
            node = inputs.defaults.get(name) if node.absent and inputs.defaults else node
            is_meta = inputs.call.submodule and name in _MODULE_ARGUMENTS
            if is_meta or node.value is None or self.sends(name) or name in inputs.deciding_keys:
                continue
            why = reasons.get(name) or "it is sent to neither the group nor its launch template"
            if name not in modelled:
                why = "" if name in inputs.table else unread
            yield UnsentInput(name, node.value, why)
        for path, node in inputs.unread_nested_keys.items():
            yield UnsentInput(path, supplied(node), unread)
        for path, node in inputs.unmodelled_nested_keys.items():
            yield UnsentInput(path, supplied(node), "")
        yield from self._newer_arguments()
        if release.is_newer:
            yield UnsentInput("module version", string(release.label), "")

    def _newer_arguments(self) -> Iterator[UnsentInput]:
        """Yields the call's arguments that may belong to a release newer than our data."""
        call = self.inputs.call
        for name in call.node.names() if call.release.may_be_newer and self.shared else ():
            is_known = name in _MODULE_ARGUMENTS or modules.releases_reading(name, "arguments")
            may_be_read = (
                name in call.release.inputs("arguments") or not call.release.keys_are_known
            )
            if may_be_read and not is_known:
                yield UnsentInput(name, supplied(call.node.get(name)), "")

    def used_inputs(self) -> frozenset[str]:
        return frozenset(self.inputs.sent_keys | self.inputs.deciding_keys)

    def release(self) -> tuple[str, Place]:
        arguments = self.inputs.call.node
        chosen = arguments.get("source" if arguments.get("version").absent else "version")
        return f"module {self.inputs.call.release.label}", chosen.place


def ownership_tags(cluster_name: Value, prefixes: Iterable[str]) -> Value:
    return mapping({to_str(joined(prefix, cluster_name)): string("owned") for prefix in prefixes})


def inputs_of(resource: Resource | None) -> GroupInputs | None:
    """Returns the inputs of a group that the module makes, or None for any other resource."""
    declaration = resource.declaration if resource else None
    return declaration.inputs if isinstance(declaration, ModuleGroup) else None


def calls_in(table: ResourceTable) -> list[ModuleCall]:
    return [call for call in table.of_type(ModuleCall.type) if isinstance(call, ModuleCall)]


def work_out(arguments: Value) -> None:
    """Evaluates every argument, so that the inputs behind each are recorded as sent."""
    if isinstance(arguments.data, Map) and isinstance(arguments.data.items, LazyItems):
        for name in arguments.data.items if arguments.supplied else ():
            # No rule reads this argument, so an error in it is not reported.
            with suppress(InputError):
                work_out(arguments.data.items[name])
    elif isinstance(arguments.data, Seq):
        for nested in arguments.data.items:
            work_out(nested)
