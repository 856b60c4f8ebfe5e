"""What a call of the module makes beside its groups: the cluster, and what belongs to all of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from eksnglint.data import modules
from eksnglint.groups.security_groups import CLUSTER_TAG
from eksnglint.model.platform import Launcher, Tool
from eksnglint.resources.grants import MadeSecurityGroup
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
    names,
    or_default,
    supplied,
    truth,
)
from eksnglint.resources.resource import Declaration, Lifecycle, Resource
from eksnglint.resources.table import CLUSTER
from eksnglint.sources.eks_module import security_group_rules
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.values.convert import to_str
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Map, Value, is_empty, mapping, string

_CREATOR_IS_ADMIN = ("access_config", "bootstrap_cluster_creator_admin_permissions")
_ADDON_ARGUMENTS = ("addon_version", "configuration_values", "service_account_role_arn",
    "pod_identity_association")  # fmt: skip


class CallResources:
    """The resources that a call's groups share.

    Each is made on first use, because the call's own arguments may refer to its outputs.
    """

    def __init__(self, call: ModuleCall) -> None:
        self.call, self._traits = call, call.traits
        self._accepted = modules.inputs(call.release.version, "arguments")
        self._declaration = Declaration(call.address, call.node.place)
        self._declaration.launcher = Launcher(Tool.MODULE, call.release.label)

    def sent(self, name: str, otherwise: object = None) -> Value:
        """Returns an argument by its newest name, or `otherwise` if it is unset or not accepted."""
        node = self.call.input(name)
        if node.name not in self._accepted:
            node = Cursor(None, node.name, self.call.node.place)
        return or_default(node, otherwise)

    def _made(self, type: str, name: str, arguments: Arguments, title: str = "") -> Made:
        address = f"{self.call.address}.{type}.{name}"
        return Made(type, address, self._declaration, arguments, title, doubts=self.call.doubts)

    def _names(self, subject: str, suffix: str) -> Arguments:
        name = first(self.sent(f"{subject}_name"), joined(self.sent("name"), suffix))
        uses_prefix = self.sent(f"{subject}_use_name_prefix", True)
        return names(name, uses_prefix, self.sent("prefix_separator", "-"))

    @cached_property
    def cluster(self) -> Made:
        place, sent = self.call.node.place, self.sent
        is_v19 = self.call.release.version >= (19, 0, 0)
        log_types = None if self._traits.has_worker_groups else ["api", "audit", "authenticator"]
        arguments: Arguments = {
            "name": lambda: sent("name"),
            "region": lambda: sent("region"),
            "version": lambda: sent("kubernetes_version"),
            "role_arn": self._role_arn,
            "enabled_cluster_log_types": lambda: sent("enabled_log_types", log_types),
            "bootstrap_self_managed_addons": self._installs_default_addons,
            "vpc_config": block(
                place,
                {
                    "subnet_ids": lambda: first(
                        sent("control_plane_subnet_ids"), sent("subnet_ids")
                    ),
                    "security_group_ids": lambda: end_to_end(
                        [sent("additional_security_group_ids"), self.cluster_security_group_id()]
                    ),
                    "endpoint_private_access": lambda: sent("endpoint_private_access", is_v19),
                    "endpoint_public_access": lambda: sent("endpoint_public_access", not is_v19),
                    "public_access_cidrs": lambda: sent(
                        "endpoint_public_access_cidrs", ["0.0.0.0/0"]
                    ),
                },
            ),
            "kubernetes_network_config": block(
                place,
                {
                    "ip_family": lambda: sent("ip_family"),
                    "service_ipv4_cidr": lambda: sent("service_ipv4_cidr"),
                },
            ),
            "access_config": self._access_config,
            "compute_config": self._compute_config,
            "encryption_config": self._encryption_config,
            "outpost_config": lambda: sent("outpost_config"),
            "remote_network_config": lambda: sent("remote_network_config"),
            "tags": lambda: merged(sent("tags"), sent("cluster_tags")),
        }
        cluster = self._declaration.cluster = self._made(
            CLUSTER, "this[0]", arguments, "the cluster"
        )
        is_fixed = not self._traits.installs_default_addons
        cluster.lifecycle = Lifecycle(
            (_CREATOR_IS_ADMIN, *[("bootstrap_self_managed_addons",)] * is_fixed)
        )
        return cluster

    def _role_arn(self) -> Value:
        if self._traits.has_worker_groups:
            return computed(
                "the cluster's role",
                self.sent("cluster_iam_role_name"),
                self.sent("manage_cluster_iam_resources", True),
            )
        return choice(
            self.sent("create_iam_role", True),
            lambda: self.cluster_role.attribute("arn"),
            lambda: self.sent("iam_role_arn"),
        )

    def _installs_default_addons(self) -> Value:
        if not self._traits.installs_default_addons:
            return Value(False)
        is_auto_mode = truth(supplied(self.call.input("compute_config").get("enabled")))
        return self.sent("bootstrap_self_managed_addons", False if is_auto_mode else None)

    def _access_config(self) -> Value:
        if "authentication_mode" not in self._accepted:
            return NULL
        mode = self.sent("authentication_mode", "API_AND_CONFIG_MAP")
        arguments = {"authentication_mode": mode, _CREATOR_IS_ADMIN[1]: Value(False)}
        return block(self.call.node.place, arguments)

    def _compute_config(self) -> Value:
        config = Cursor(self.sent("compute_config"), "compute_config", None)
        if not isinstance(config.data, Map) or config.unset:
            return supplied(config)
        given_role = supplied(config.get("node_role_arn"))

        def own_role() -> Value:
            creates = self.sent("create_node_iam_role", True)
            return choice(creates, lambda: self.node_role.attribute("arn"), lambda: given_role)

        def role() -> Value:
            if config.get("node_pools").unset:
                return NULL
            # From v21 the module's own role wins over one that is given.
            return (
                own_role() if self._traits.declares_group_types else first(given_role, own_role())
            )

        arguments: Arguments = {
            "enabled": supplied(config.get("enabled")),
            "node_pools": supplied(config.get("node_pools")),
            "node_role_arn": role,
        }
        return block(config.place, arguments)

    def _encryption_config(self) -> Value:
        node = self.call.input("encryption_config")
        is_on = self.call.release.version >= (19, 0, 0) if node.absent else not node.unset
        is_on |= self._traits.declares_group_types and node.data is not None
        if node.unknown or not is_on:
            return supplied(node) if node.unknown else NULL
        return default({"resources": ["secrets"]}, node.place)._replace(sites=node.place.sites)

    def _role(self, name: str, subject: str, suffix: str, title: str) -> Made:
        arguments = {
            **self._names(subject, suffix),
            "path": self.sent(f"{subject}_path"),
            "tags": lambda: merged(self.sent("tags"), self.sent(f"{subject}_tags")),
        }
        return self._made("aws_iam_role", name, arguments, title)

    @cached_property
    def cluster_role(self) -> Made:
        return self._role("this[0]", "iam_role", "-cluster", "the cluster's role")

    @cached_property
    def node_role(self) -> Made:
        """The IAM role for Auto Mode's nodes."""
        subject, title = "node_iam_role", "the module's role for Auto Mode"
        name = first(self.sent(f"{subject}_name"), joined(self.sent("name"), "-eks-auto"))
        arguments: Arguments = {
            **names(name, self.sent(f"{subject}_use_name_prefix", True)),
            "path": self.sent(f"{subject}_path"),
        }
        return self._made("aws_iam_role", "eks_auto[0]", arguments, title)

    @cached_property
    def workers_role(self) -> Made:
        """The IAM role that all groups share in v17."""
        name = self.sent("workers_role_name")
        arguments = {
            "name": name,
            "name_prefix": self.sent("name") if is_empty(name) else NULL,
            "path": self.sent("iam_path", "/"),
        }
        return self._made("aws_iam_role", "workers[0]", arguments, "the module's role")

    def _security_group(self, name: str, subject: str, description: str) -> Made:
        def tags() -> Value:
            own = {
                "Name": first(self.sent(f"{subject}_name"), joined(self.sent("name"), f"-{name}"))
            }
            owned = self._cluster_tag() if name == "node" else NULL
            return merged(self.sent("tags"), mapping(own), owned, self.sent(f"{subject}_tags"))

        arguments = {
            **self._names(subject, f"-{name}"),
            "description": self.sent(f"{subject}_description", description),
            "vpc_id": lambda: self.sent("vpc_id"),
            "tags": tags,
        }
        title = f"the {name} security group"
        type, doubts = "aws_security_group", self.call.doubts
        address = f"{self.call.address}.{type}.{name}[0]"
        group = MadeSecurityGroup(type, address, self._declaration, arguments, title, None, doubts)
        group.grants = cache(
            lambda: security_group_rules.built_in(self.call, name, self._other_id(name))
        )
        return group

    def _other_id(self, name: str) -> Value:
        """Returns the cluster security group's ID for "node", and vice versa."""
        return self.cluster_security_group_id() if name == "node" else self.node_security_group_id()

    def _cluster_tag(self) -> Value:
        key = joined(CLUSTER_TAG, self.sent("name"))
        return mapping({to_str(key): string("owned")})

    @cached_property
    def node_security_group(self) -> Made:
        if self._traits.has_worker_groups:
            arguments = {"name_prefix": self.sent("name"), "vpc_id": self.sent("vpc_id")}
            return self._made("aws_security_group", "workers[0]", arguments, "the workers' group")
        return self._security_group("node", "node_security_group", "EKS node shared security group")

    @cached_property
    def cluster_security_group(self) -> Made:
        return self._security_group("cluster", "security_group", "EKS cluster security group")

    def _makes_node_security_group(self) -> Value:
        is_v17 = self._traits.has_worker_groups
        return self.sent(
            "worker_create_security_group" if is_v17 else "create_node_security_group", True
        )

    def node_security_group_id(self) -> Value:
        def given() -> Value:
            if self._traits.has_worker_groups:
                return self.sent("worker_security_group_id")
            is_passed_on = self.call.release.version >= (18, 5, 1)
            return self.sent("node_security_group_id") if is_passed_on else NULL

        creates = self._makes_node_security_group()
        return choice(creates, lambda: self.node_security_group.attribute("id"), given)

    def cluster_security_group_id(self) -> Value:
        return choice(
            self.sent("create_security_group", True),
            lambda: self.cluster_security_group.attribute("id"),
            lambda: self.sent("security_group_id"),
        )

    def filled_in(self, attribute: str) -> Value:
        """An attribute of the cluster that EKS always gives a value."""
        known = computed(f"{self.cluster.address}.{attribute}")
        return known.made_by("attribute", self.cluster, attribute)._replace(owner=self.cluster)

    def primary_security_group_id(self) -> Value:
        return self.filled_in("vpc_config[0].cluster_security_group_id")

    def _addons(self) -> Iterator[Resource]:
        for key, addon in self.call.input("addons").possible_children() or self._unseen("addons"):
            is_early = addon.get("before_compute").boolean().value
            arguments = {name: supplied(addon.get(name)) for name in _ADDON_ARGUMENTS}
            arguments["addon_name"] = first(supplied(addon.get("name")), _key(key, addon))
            name = f'{"before_compute" if is_early else "this"}["{key or "*"}"]'
            yield from self._member("aws_eks_addon", name, addon, arguments)

    def _access_entries(self) -> Iterator[Resource]:
        entries = self.call.input("access_entries")
        for key, entry in entries.possible_children() or self._unseen("access_entries"):
            arguments = {
                "principal_arn": supplied(entry.get("principal_arn")),
                "type": or_default(entry.get("type"), "STANDARD"),
            }
            yield from self._member(
                "aws_eks_access_entry", f'this["{key or "*"}"]', entry, arguments
            )

    def _unseen(self, name: str) -> list[tuple[str | None, Cursor]]:
        collection = self.call.input(name)
        return [(None, collection)] if collection.unknown else []

    def _member(
        self, type: str, name: str, written: Cursor, arguments: Arguments
    ) -> Iterator[Made]:
        if written.data is not None:
            declaration = Declaration(self.call.address, written.place)
            declaration.cluster = self.cluster
            yield Made(type, f"{self.call.address}.{type}.{name}", declaration, arguments)

    def of_type(self, type: str) -> Iterator[Resource]:
        def is_made(switch: Value) -> bool:
            return truth(switch) is not False

        if type == CLUSTER:
            yield self.cluster
        elif type == "aws_eks_addon":
            yield from self._addons()
        elif type == "aws_eks_access_entry":
            yield from self._access_entries()
        elif type == "aws_security_group":
            yield from [self.node_security_group] * is_made(self._makes_node_security_group())
            if (
                is_made(self.sent("create_security_group", True))
                and not self._traits.has_worker_groups
            ):
                yield self.cluster_security_group
        elif type == "aws_security_group_rule":
            yield from self._security_group_rules()
        elif type == "aws_iam_role" and self._traits.has_worker_groups:
            yield from [self.workers_role] * is_made(self.sent("manage_worker_iam_resources", True))
        elif type == "aws_iam_role":
            yield from [self.cluster_role] * is_made(self.sent("create_iam_role", True))
            yield from [self.node_role] * is_made(self._makes_node_role())

    def _security_group_rules(self) -> Iterator[Resource]:
        for group in self.of_type("aws_security_group"):
            name = "node" if group is self.node_security_group else "cluster"
            yield from security_group_rules.additional(self.call, name, group, self._other_id(name))

    def _makes_node_role(self) -> Value:
        is_on = supplied(self.call.input("compute_config").get("enabled"))
        is_wanted = choice(
            self.sent("create_auto_mode_iam_resources"), lambda: Value(True), lambda: is_on
        )
        return choice(is_wanted, lambda: self.sent("create_node_iam_role", True))

    def output(self, name: str) -> Value | None:
        """Returns the value of a module output, or None if that output is not modelled."""
        is_v19 = self.call.release.version >= (19, 0, 0)
        outputs: dict[str, Callable[[], Value]] = {
            "cluster_name": lambda: self.cluster.attribute("name"),
            "cluster_version": lambda: self.cluster.attribute("version"),
            "cluster_arn": lambda: self.filled_in("arn"),
            "cluster_endpoint": lambda: self.filled_in("endpoint"),
            "cluster_certificate_authority_data": lambda: self.filled_in("certificate_authority"),
            "cluster_service_cidr": lambda: self.filled_in("service_cidr"),
            "cluster_ip_family": lambda: self.filled_in("ip_family"),
            "cluster_oidc_issuer_url": lambda: self.filled_in("issuer"),
            "cluster_primary_security_group_id": self.primary_security_group_id,
            "cluster_security_group_id": self.cluster_security_group_id,
            "worker_security_group_id": self.node_security_group_id,
            "worker_iam_role_arn": lambda: self.workers_role.attribute("arn"),
            "worker_iam_role_name": lambda: self.workers_role.attribute("name"),
            "node_security_group_id": lambda: choice(
                self._makes_node_security_group(), lambda: self.node_security_group.attribute("id")
            ),
            "node_iam_role_arn": lambda: self.node_role.attribute("arn"),
            "node_iam_role_name": lambda: self.node_role.attribute("name"),
        }
        if not is_v19:
            outputs["cluster_id"] = outputs["cluster_name"]
        return outputs[name]()._replace(supplied=None) if name in outputs else None


def _key(key: str | None, member: Cursor) -> Value:
    return string(key) if key else computed("its key", member.value)
