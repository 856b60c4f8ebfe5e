"""The security group that EKS makes for each cluster, which no configuration declares."""

from __future__ import annotations

from eksnglint.groups.security_groups import CLUSTER_TAG
from eksnglint.resources.grants import Grant, MadeSecurityGroup
from eksnglint.resources.made import joined, supplied
from eksnglint.resources.referents import Referents
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import CLUSTER
from eksnglint.values.value import NULL, Value, mapping, string, unknown

_GRANTS = (Grant("ingress", "all", range(0), "self"), Grant("egress", "all", range(0), "anywhere"))


def primary_group(cluster: Resource) -> Resource:
    def tags() -> Value:
        name = cluster.node.get("name")
        own = {
            "aws:eks:cluster-name": supplied(name),
            "Name": joined("eks-cluster-sg-", supplied(name), "-", unknown("EKS picks it")),
        }
        # The module copies the cluster's tags to it, unless it is told not to.
        copied = cluster.node.get("tags")
        maybe = [(key, tag.value or NULL) for key, tag in copied.possible_children()]
        if known := name.string().value:
            own[CLUSTER_TAG + known] = string("owned")
        if copied.unknown or not known:
            maybe.append((None, unknown("the cluster's name or tags are unknown")))
        return mapping(own, maybe)

    address, title = f"{cluster.address}.primary_security_group", "the primary security group"
    group = MadeSecurityGroup(
        "aws_security_group", address, cluster.declaration, {"tags": tags}, title
    )
    group.grants = lambda: _GRANTS
    return group


def with_primary(found: Referents) -> Referents:
    """Replaces each cluster with its primary security group, which its attribute refers to."""
    sure, possible = (
        tuple(
            primary_group(resource) if resource.type == CLUSTER else resource
            for resource in resources
        )
        for resources in (found.sure, found.possible)
    )
    return found._replace(sure=sure, possible=possible)
