"""Finds inputs that v21 lacks or reads differently, which comparing nodes may not show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from eksnglint.data import upgrade as facts
from eksnglint.model.span import Notice, Source, Span
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.upgrade import shapes
from eksnglint.upgrade.calls import Call
from eksnglint.upgrade.members import CNI, COLLECTIONS, Member, every_member
from eksnglint.values.cursor import Cursor

_NO_NODES = ("addon", "fargate")


def at(node: Cursor, message: str) -> Notice:
    return Notice.at(node.place.in_own_code().at_key().span, message)


def of_sighting(call: ModuleCall, written: Sequence[Call]) -> Iterator[Notice]:
    """Yields the obstacles to upgrading a call. `written` is where its arguments can be edited."""
    yield from _out_of_reach(call, written)
    for member in every_member(call):
        yield from _of_member(member)
    if call.submodule:
        return
    if _is_in_use(efa := call.node.get("enable_efa_support")):
        yield at(efa, "v21 removes the EFA rules from the shared node security group")
    for provider in call.node.get("cluster_identity_providers").children():
        if provider.get("issuer_url").absent:
            yield at(
                provider,
                "v21 needs an issuer_url here; set it to the URL that the cluster uses now",
            )
    yield from _of_auto_mode(call)


def _is_in_use(node: Cursor) -> bool:
    return not node.unset and node.boolean().value is not False


def _out_of_reach(call: ModuleCall, written: Sequence[Call]) -> Iterator[Notice]:
    table, arguments = facts.inputs(written[0].table), call.node
    if arguments.partial and not written[0].block:
        yield at(arguments, f"not all of its inputs are known, as {arguments.reason}")
    for name in arguments.names():
        node = arguments.get(name)
        is_here = any(
            (entry := call.entry(name)) and entry.site.entry.identity == site.entry.identity
            for call in written
            for site in node.place.sites[-1:]
        )
        needs_edit = name in (*table.renamed, *table.removed) or shapes.of_value(
            table, name, "", [node]
        )
        if not is_here and (
            needs_edit or any(name == collection.argument for collection in COLLECTIONS)
        ):
            yield at(
                node,
                (
                    f"{name} is set outside the call, where others may read it; move it into the "
                    "call"
                ),
            )
        overridden = [
            old for old, new in table.renamed.items() if new == name and old in arguments.names()
        ]
        if name in (*table.added, *table.renamed.values()) and (is_here or not overridden):
            yield at(node, f"v20 does not read {name}, and v21 would; remove or rename it")
    for collection in COLLECTIONS:
        holders = [
            {id(call) for call in written if call.entry(name)}
            for name in (collection.argument, collection.defaults or "-")
        ]
        if all(holders) and len(holders[0] | holders[1]) > 1:
            message = f"{collection.defaults} and {collection.argument} are in different files"
            yield at(arguments.get(collection.defaults), f"{message}; put them in the same file")


def _of_member(member: Member) -> Iterator[Notice]:
    for name in facts.inputs(member.table).removed:
        is_off = name == "schedules" and member.get("create_schedule").boolean().value is False
        if _is_in_use(node := member.get(name)) and node.place.sites and not is_off:
            yield at(node, f"v21 has no {name}; do without it, or declare it outside the module")
    if member.blanks("launch_template_description"):
        node = member.get("launch_template_description")
        yield at(
            node, "v21 replaces an empty description with its default, which would roll the nodes"
        )
    image_type = member.get("ami_type").string()
    if image_type.unknown and not image_type.asked and image_type.place.sites:
        yield at(
            member.get("ami_type"),
            f"ami_type may be null, which v21 treats as AL2023: {image_type.reason}",
        )
    for statement in member.get("iam_role_policy_statements").children():
        if not (node := statement.get("condition")).unset and not node.wholly_unknown:
            yield at(node, "v20 does not read condition, and v21 would; remove or rename it")


def _of_auto_mode(call: ModuleCall) -> Iterator[Notice]:
    compute = call.node.get("cluster_compute_config")
    pools, role = compute.get("node_pools"), compute.get("node_role_arn")
    if compute.get("enabled").boolean().value is not True:
        if not pools.unset:
            yield at(pools, "v20 ignores node_pools while Auto Mode is off, and v21 sends them")
    elif pools.unset:
        if pools.data is not None and not compute.place.sites[-1].value.holds(pools.place.span):
            yield at(pools, "if node_pools is empty, v21 still sends a node role; remove the key")
    elif not role.unset and call.node.get("create_node_iam_role").boolean().value is not False:
        yield at(
            role, "v21 would use its own role instead of this one; set create_node_iam_role = false"
        )


def reads_of_outputs(call: Call, texts: Sequence[Source]) -> Iterator[Notice]:
    """Yields each use of an output that v21 removes. `texts` are the calling module's files."""
    if call.block:
        own = rf"\bmodule\.{re.escape(call.block.labels[0])}"
        groups = rf"(?:values\()?{own}\.\w+_node_groups\b\)?"
        output = rf"\.(?P<name>{'|'.join(facts.target().removed_outputs)})(?![\w-])"
        in_the_block = r"(?:.|\n(?!\})){0,1000}?"
        for way in (
            rf"(?:{groups}|{own})(?:\.[\w*-]+|\[[^\]\n]*\])*?",
            rf"\b(?P<member>\w+)\s+in\s+{groups}{in_the_block}\b(?P=member)",
            rf"\bfor_each\s*=\s*{groups}{in_the_block}\beach\.value",
        ):
            for span, name in _matches(way + output, texts):
                yield Notice.at(span, f"v21 has no output {name}")


def addresses_of_cni(call: ModuleCall, written: Call, texts: Sequence[Source]) -> Iterator[Notice]:
    """Yields each `import` or `moved` block that would conflict with the move of vpc-cni."""
    if written.block and any(
        member.table == "addon" and member.extras() for member in every_member(call)
    ):
        own = rf"module\.{re.escape(written.block.labels[0])}(?:\[[^\]]*\])?"
        for span, _ in _matches(rf'\bto\s*=\s*({own}\.aws_eks_addon\.this\["{CNI}"\])', texts):
            message = f"{CNI} has to move from this address; apply this block, then remove it"
            yield Notice.at(span, message)


def reads_of_variables(call: Call, texts: Sequence[Source]) -> Iterator[Notice]:
    """Yields each use of a renamed or removed variable in files that Terragrunt adds to the
    module.
    """
    table = facts.inputs(call.table)
    names = "|".join([*table.renamed, *table.removed, *table.dispensable])
    for span, name in _matches(rf"\bvar\.({names})(?![\w-])", texts):
        heir = f"calls it {table.renamed[name]}" if name in table.renamed else "has none"
        yield Notice.at(span, f"this reads the module's variable {name}, and v21 {heir}")


def reads_of_inputs(included: Call, texts: Sequence[Source], of: str = "") -> Iterator[Notice]:
    """Yields each read of a renamed input, in an included file or in the unit named by `of`."""
    renamed = facts.inputs(included.table).renamed
    if names := "|".join(entry.name for entry in included.entries if entry.name in renamed):
        for span, name in _matches(rf"\b{re.escape(of)}inputs\.({names})(?![\w-])", texts):
            yield Notice.at(span, f"this reads {name}, which has to become {renamed[name]}")


def unseen_members(call: ModuleCall) -> Iterator[Notice]:
    for member in every_member(call):
        for node in (member.own, member.defaults) if member.table not in _NO_NODES else ():
            if node and node.wholly_unknown:
                yield at(node, f"the groups or defaults here are not known, as {node.reason}")


def unknowns(call: ModuleCall) -> Iterator[Notice]:
    """Yields the unknown values that have to be converted, to explain a failed verification."""
    for member in every_member(call):
        names = ["ami_id", "metadata_options", *shapes.reshapes(facts.inputs(member.table))]
        for node in map(member.get, names) if member.table not in _NO_NODES else ():
            if node.wholly_unknown and not node.string().surely_asked:
                yield at(node, f"{node.name} is not known, as {node.reason}")


def changed_meanings(call: ModuleCall) -> Iterator[Notice]:
    """Yields the keys that only one of the releases reads, to explain a failed verification."""
    for member in every_member(call):
        for name in () if call.submodule else facts.inputs(member.table).renamed.values():
            if not (node := member.get(name)).unset and not node.wholly_unknown:
                yield at(node, f"v20 does not read {name}, and v21 would; remove or rename it")
        strategy = member.get("placement_group_strategy")
        if strategy.string().value not in (None, "cluster"):
            yield at(strategy, f"v21 has no {strategy.name}; declare the placement group yourself")


def _matches(pattern: str, texts: Sequence[Source]) -> Iterator[tuple[Span, str]]:
    for source in texts:
        for found in re.finditer(pattern, source.text):
            line = source.text[source.line_start(found.start()) : found.start()]
            if not line.lstrip().startswith(("#", "//")):
                yield Span(source, *found.span()), found[found.lastindex or 0]
