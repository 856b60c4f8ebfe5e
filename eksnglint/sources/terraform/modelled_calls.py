"""Recognises the small public modules that have a model."""

from __future__ import annotations

import re

from eksnglint.resources.modelled import ModelledCall
from eksnglint.resources.resource import Resource
from eksnglint.sources.karpenter_module.call import KarpenterCall
from eksnglint.sources.vpc_module.endpoints import EndpointsCall
from eksnglint.sources.vpc_module.vpc import VpcCall
from eksnglint.workspace import addresses

# Every resource type that these models make.
TYPES = frozenset({"aws_subnet", "aws_route_table", "aws_route_table_association",
    "aws_vpc_endpoint", "aws_iam_role", "aws_eks_access_entry"})  # fmt: skip
_UPSTREAM = r"(?:^|/)terraform-aws-modules/(?:(vpc|eks)/aws|terraform-aws-(vpc|eks))$"
_VPC, _ENDPOINTS, _KARPENTER = _MODULES = (
    "vpc/",
    "vpc/modules/vpc-endpoints",
    "eks/modules/karpenter",
)


def _module(source: str) -> str:
    address = addresses.parse(source)
    found = re.search(_UPSTREAM, address.identity)
    return f"{found[1] or found[2]}/{address.folder}" if found else ""


def recognises(source: str) -> bool:
    return "terraform-aws-modules" in source and _module(source) in _MODULES


def model_of(source: str, call: Resource) -> ModelledCall | None:
    """Returns the model for a call, or None if the call is switched off."""
    module, version = _module(source), call.node.get("version").string()
    if call.node.get("create_vpc" if module == _VPC else "create").boolean().value is False:
        return None
    constraint = addresses.parse(source).ref or (None if version.unknown else version.value or "")
    if module == _VPC:
        return VpcCall(call, constraint)
    return EndpointsCall(call) if module == _ENDPOINTS else KarpenterCall(call, constraint)
