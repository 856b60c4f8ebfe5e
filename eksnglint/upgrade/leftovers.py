"""Lists what the user still has to do or know after an upgrade. None of it changes a node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from eksnglint.data import modules
from eksnglint.data import upgrade as facts
from eksnglint.hcl import syntax as ast
from eksnglint.model.constraint import parse_terms, parse_version, satisfies
from eksnglint.model.span import InputError, Notice
from eksnglint.sources.eks_module.inputs import DEFAULTS, ModuleCall
from eksnglint.sources.eks_module.release import Release
from eksnglint.terraform.configuration import Configuration
from eksnglint.upgrade import code
from eksnglint.upgrade.members import COLLECTIONS, OWN_KEYS, Member, every_member
from eksnglint.upgrade.obstacles import at
from eksnglint.values.cursor import Cursor

_HARMLESS = (
    "expect the plan to replace the module's time_sleep, remove the tag terraform-aws-modules "
    "and, if Auto Mode is off, delete the IAM policy for its custom tags"
)
_METRICS_KEY = "ingress_cluster_10251_webhook"
_METRICS_RULE = {
    "type": "ingress",
    "protocol": "tcp",
    "from_port": "10251",
    "to_port": "10251",
    "source_cluster_security_group": "true",
}
_IF_UNSEEN = {
    "access_entries": "v21 accepts each entry's policy_associations only as a map",
    "cluster_addons": "if it has vpc-cni, that needs before_compute = true and a moved block",
}
_PODS_POLICY = "AmazonEKSVPCResourceController"


def of_sighting(call: ModuleCall) -> Iterator[Notice]:
    arguments, release = call.node, call.release
    version = arguments.get("version")
    if len(release.allowed) > 1:
        message = (
            f"the upgrade was verified from {release.label}, the newest release that the "
            "constraint allowed"
        )
        yield at(
            version, f"{message}; if an older one was last applied, apply {release.label} first"
        )
    for member in every_member(call):
        yield from _of_dormant_keys(member)
        yield from _of_idle_variables(member.get, member.table)
        if member.is_managed and member.get("ami_type").unset and member.get("ami_id").unset:
            message = (
                "this group has no ami_type and is assumed to run AL2023, as EKS has no AL2 from "
                "1.33 on"
            )
            yield at(member.own, f"{message}; v21 replaces it if it was created with another type")
    if call.submodule:
        return
    is_auto = arguments.get("cluster_compute_config").get("enabled").boolean().value is True
    if arguments.get("bootstrap_self_managed_addons").boolean().value is not False and not is_auto:
        listed = arguments.get("cluster_addons")
        if missing := [
            addon for addon in ("vpc-cni", "kube-proxy", "coredns") if listed.get(addon).absent
        ]:
            message = f"a new cluster created from this code gets no {', '.join(missing)}"
            yield at(
                listed, f"{message} unless listed in addons; the existing cluster is not affected"
            )
    pods = arguments.get("enable_security_groups_for_pods")
    if (
        pods.boolean().value is not False
        and not is_auto
        and arguments.get("create_iam_role").boolean().value is not False
    ):
        message = f"v21 detaches {_PODS_POLICY} from the cluster's role"
        yield at(
            pods, f"{message}; for security groups for pods, add it to iam_role_additional_policies"
        )
    yield at(arguments, _HARMLESS)
    for name, advice in _IF_UNSEEN.items():
        if (node := arguments.get(name)).wholly_unknown:
            yield at(node, f"{name} is not known, as {node.reason}; {advice}")
    switches = ("create_node_security_group", "node_security_group_enable_recommended_rules")
    if all(arguments.get(name).boolean().value is not False for name in switches):
        yield _of_metrics_rule(arguments)
    yield from _of_idle_variables(arguments.get, "cluster")
    for collection in COLLECTIONS:
        for name in arguments.get(collection.defaults).names():
            if name in OWN_KEYS:
                node = arguments.get(collection.defaults, name)
                yield at(node, f"{name} is left out of the defaults, where v20 never read it")
    if arguments.place.parent and arguments.place.parent.is_declaration:
        message = "this call is verified only for its callers in this repository"
        yield at(arguments, f"{message}; other callers must review their own plans")


def of_switched_off(call: ModuleCall) -> Iterator[Notice]:
    message = "this call is disabled in every known environment, so its upgrade is not verified"
    yield at(call.node, f"{message}; where it is enabled, check it with `eksnglint diff --var`")


def _of_metrics_rule(arguments: Cursor) -> Notice:
    for key, rule in arguments.get("node_security_group_additional_rules").possible_children():
        is_same = all(
            rule.get(name).string().value == expected for name, expected in _METRICS_RULE.items()
        )
        if is_same and key != _METRICS_KEY:
            message = "v21 adds this same rule, and AWS rejects a duplicate, so the apply fails"
            return at(rule, f"{message}; give it the key {_METRICS_KEY}, here and in the state")
    return at(arguments, "v21 lets the control plane reach port 10251 of the nodes")


def of_dependencies(
    configurations: Sequence[Configuration], calls: Sequence[ModuleCall]
) -> Iterator[Notice]:
    """Warns of `depends_on` on or around a call.

    v21 uses data sources in `count`, and Terraform defers those while a dependency has changes.
    """
    around = {
        place.at_key().span.identity
        for call in calls
        if not call.submodule and any(member.table != "addon" for member in every_member(call))
        for place in call.node.place.lineage()
        if place.is_declaration
    }
    for block in _waiting_calls(configurations):
        if block.site.entry.identity in around:
            message = (
                'with v21, a plan that changes these dependencies fails with "Invalid count '
                'argument"'
            )
            where = block.body.attributes["depends_on"].site.entry
            yield Notice.at(where, f"{message}; refer to their outputs, and remove depends_on")


def _waiting_calls(configurations: Sequence[Configuration]) -> Iterator[ast.Block]:
    for module in configurations:
        for name in module.names("module"):
            with suppress(InputError):  # The error was reported when the root was read.
                block = module.block("module", name)
                if block and "depends_on" in block.body.attributes:
                    yield block


def _of_idle_variables(get: Callable[[str], Cursor], table: str) -> Iterator[Notice]:
    """Yields a notice for each removed input that was set from a variable."""
    inputs = facts.inputs(table)
    kept = [
        "cluster_service_ipv4_cidr",
        *(collection.defaults for collection in COLLECTIONS),
    ]  # These inputs survive in another form.
    for name in (gone for gone in (*inputs.removed, *inputs.dispensable) if gone not in kept):
        for site in get(name).place.sites[-1:]:
            if "var." in site.value.text and site.key and name in site.key.text:
                message = (
                    f"v21 has no {name}, so it is removed, and the variable that set it has no "
                    "effect here"
                )
                yield Notice.at(site.entry, message)


def _of_dormant_keys(member: Member) -> Iterator[Notice]:
    if member.table in DEFAULTS:
        release, newest = member.call.release, parse_version(facts.target().version)
        old, new = (modules.inputs(version, member.table) for version in (release.version, newest))
        for name in new.keys() - old.keys():
            if (node := member.get(name)).place.sites and not node.unset:
                yield at(node, f"{release.label} did not read {name}, and v21 does")


def of_other_submodule(block: ast.Block, folder: str, release: Release) -> Notice:
    """Returns the notice for a submodule that declares no nodes, and so cannot be verified."""
    where, name = block.site.entry, folder.rpartition("/")[2]
    if name == "aws-auth":
        return Notice.at(where, "the aws-auth submodule is not in v21, so this call stays on v20")
    cap = facts.target().provider_caps.get(name)
    if cap and not release.precedes(parse_version(cap)):
        message = (
            f"`init` fails until you change this call, as {name} {release.label} does not allow "
            f"version 6 of the aws provider, which v21 needs. Pin a release before {cap}, or move "
            "it to v21 by hand"
        )
    else:
        message = f"the {name} submodule stays on {release.label}; move it to v21 by hand"
    if name == "karpenter":
        gone = [
            argument for argument in facts.inputs(name).removed if argument in block.body.attributes
        ]
        message += f": v21 has no {', '.join(gone)}" if gone else ""
        message += "; it grants only Karpenter v1's permissions, by Pod Identity and not IRSA"
    return Notice.at(where, message)


def of_constraints(configurations: Sequence[Configuration], call: ModuleCall) -> Iterator[Notice]:
    requires = facts.target().requires
    found = [
        constraint
        for module in configurations
        for constraint in _constraints(module)
        if constraint[0] in requires
    ]
    narrow = [(name, written) for name, written in found if not _admits(written, requires[name])]
    for name, written in narrow:
        subject = "Terraform" if name == "terraform" else f"the {name} provider"
        yield Notice.at(
            written.span,
            f"allow {subject} {requires[name]} or later, which v21 needs; `init` fails until then",
        )
    message = f"v21 needs the aws provider {requires['aws']} or later"
    steps = (
        "check how version 6 affects your other resources, run `init -upgrade`, and review the plan"
    )
    yield at(call.node, f"{message}: {steps}")


def _constraints(module: Configuration) -> Iterator[tuple[str, ast.Expr]]:
    for settings in module.every("terraform"):
        if required := settings.body.attributes.get("required_version"):
            yield "terraform", required.value
        for block in settings.body.blocks:
            for name, attribute in (
                block.body.attributes.items() if block.type == "required_providers" else ()
            ):
                entries = (
                    code.entries_of(attribute.value)
                    if isinstance(attribute.value, ast.ObjectOf)
                    else []
                )
                yield name, next((e.value for e in entries if e.name == "version"), attribute.value)


def _admits(constraint: ast.Expr, least: str) -> bool:
    """Whether the constraint allows any release from `least` on."""
    terms = parse_terms(code.plain_string(constraint)) or []
    floor = parse_version(least)
    bounds = [parse_version(text) for _, text in terms]
    candidates = [floor, *bounds, *((major, minor, patch + 1) for major, minor, patch in bounds)]
    return any(candidate >= floor and satisfies(candidate, terms) for candidate in candidates)
