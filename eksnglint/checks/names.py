"""Names of AMI types and instance types that AWS does not have."""

from __future__ import annotations

import re

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.cluster.images import written_ami_type
from eksnglint.data import amis, instances
from eksnglint.model.change import Proposal, SetValue
from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place
from eksnglint.resources.inventory import Inventory

# How AWS has formed every name so far. One of this form may be newer than our table.
_AMI_TYPE_FORM = r"(?!AL2_)[A-Z][A-Z0-9_]*_(?:x86_64|ARM_64)(?:_[A-Z0-9]+)*"
# Words that people confuse or leave out, each with its normal form.
_SAME_WORDS = {"AMD64": "X8664", "AARCH64": "ARM64", "GPU": "NVIDIA", "STANDARD": ""}
_ONE_SLIP = 0.93
_TYPE_KEYS = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")
_WITHOUT_A_DOT = r"([a-z]+\d[a-z]*?)[-_ ]?(\d*x?large|medium|small|micro)"


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper())


def _gist(name: str) -> str:
    return re.sub("|".join(_SAME_WORDS), lambda word: _SAME_WORDS[word[0]], _letters(name))


def ami_type_meant(name: str | None) -> str | None:
    """Returns the AMI type that `name` is a misspelling of, if any."""
    if not name or name == "CUSTOM" or amis.ami_type(name):
        return None
    from difflib import get_close_matches

    known = ["CUSTOM", *(ami_type.name for ami_type in amis.all_ami_types())]
    if same := [type_name for type_name in known if _gist(type_name) == _gist(name)]:
        return same[0]
    # A name with different digits is another release, not a typo.
    digits = re.sub(r"\D", "", name)
    alike = {
        _letters(type_name): type_name
        for type_name in known
        if re.sub(r"\D", "", type_name) == digits
    }
    close = get_close_matches(_letters(name), alike, 1, _ONE_SLIP)
    return alike[close[0]] if close else None


@group_rule("ami-type-unknown")
def ami_type_unknown(group: NodeGroup, inventory: Inventory) -> Faults:
    written = written_ami_type(group, inventory)
    if not (name := written.value) or name == "CUSTOM" or amis.ami_type(name):
        return
    message = f'"{name}" is not an AMI type'
    why = "The name must match exactly, so the plan fails."
    only_picks_format = group.image.custom and not group.request.ami_type.given
    if only_picks_format:
        why = (
            "The module picks the format of the user data by the exact name: v20 falls back to "
            "AL2's script, and v21 fails."
        )
    if meant := ami_type_meant(name):
        is_respelling = _letters(meant) == _letters(name)
        held_back = "" if is_respelling else "you may have meant a different AMI type"
        change = SetValue(written.place, meant)
        proposal = Proposal(f'write "{meant}"', (change,), held_back=held_back)
        fault = Fault(written.place, message, why, proposal.description, proposal)
        # For these types, v20's fallback gives the same user data as the correct name.
        may_be_harmless = only_picks_format and meant.startswith(("AL2_", "CUSTOM"))
        yield fault._replace(severity="warning") if may_be_harmless else fault
    elif not re.fullmatch(_AMI_TYPE_FORM, name):
        remedy = 'use a name from the EKS API, such as "AL2023_x86_64_STANDARD"'
        yield Fault(written.place, message, why, remedy, severity="warning")


def _unknown_size(name: str, place: Place, why: str) -> Fault | None:
    if instances.instance_type(name):
        return None
    tidied = name.lower().strip()
    parts = re.fullmatch(_WITHOUT_A_DOT, tidied)
    family, _, size = (f"{parts[1]}.{parts[2]}" if parts else tidied).partition(".")
    if not (sizes := instances.sizes_of(family)) or (size in sizes and name == f"{family}.{size}"):
        return None
    remedy = (
        f"write {family}.{size}"
        if size in sizes
        else f"the sizes of {family} are {', '.join(sizes)}"
    )
    return Fault(place, f'there is no instance type "{name}"', why, remedy)


@group_rule("unknown-instance-type")
def unknown_instance_type(group: NodeGroup, inventory: Inventory) -> Faults:
    if group.kind != "karpenter":
        types = group.instances.types
        place = types.place if types.value else group.template.instance_type.place
        why = "Creating the group fails, but only after the cluster has been created."
        yield from filter(None, (_unknown_size(name, place, why) for name in group.allowed_types))


@inventory_rule("unknown-instance-type")
def unknown_instance_type_in_pool(inventory: Inventory) -> Faults:
    for pool in inventory.node_pools:
        for term in pool.requirements:
            if term.key.value in _TYPE_KEYS and term.operator == "In":
                why = "Karpenter launches only the other types listed, if there are any."
                # karpenter-requirement-unknown reports a family that is listed as a type.
                families = instances.label_column("karpenter.k8s.aws/instance-family").values()
                for name in (name for name in term.values.value or () if name not in families):
                    if fault := _unknown_size(name, term.values.place, why):
                        yield fault._replace(subject=pool.address)
