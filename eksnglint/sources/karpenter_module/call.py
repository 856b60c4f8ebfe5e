"""The two roles that a call of the submodule makes, and the nodes' access entry."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from eksnglint.model.constraint import reaches_major
from eksnglint.resources.made import Arguments, choice, first, joined, names, truth
from eksnglint.resources.modelled import ModelledCall
from eksnglint.resources.resource import Resource
from eksnglint.values.convert import from_plain
from eksnglint.values.value import Value


class KarpenterCall(ModelledCall):
    def __init__(self, call: Resource, constraint: str | None) -> None:
        super().__init__(call)
        # v20 renamed the node role's inputs, and reused the old names for the controller's role.
        self._is_v20 = reaches_major(constraint, 20)
        self._subject = "node_iam_role" if self._is_v20 else "iam_role"

    def behind(self, output: str) -> Resource | None:
        subject, _, attribute = output.rpartition("_")
        if attribute not in ("name", "arn") or self._is_v20 is None:
            return None
        if subject == ("iam_role" if self._is_v20 else "irsa"):
            return self._controller_role
        is_of_nodes = subject == ("node_iam_role" if self._is_v20 else "role")
        return self._node_role if is_of_nodes and truth(self._makes_node_role()) else None

    def of_type(self, type: str) -> Iterator[Resource]:
        if type == "aws_iam_role" and self._is_v20 is not None:
            yield from [] if truth(self._makes_node_role()) is False else [self._node_role]
        elif type == "aws_eks_access_entry" and self._is_v20 is not False:
            if truth(self.sent("create_access_entry", True)) is False:
                return
            arguments: Arguments = {
                "principal_arn": lambda: choice(
                    self._makes_node_role(),
                    lambda: self._node_role.attribute("arn"),
                    lambda: self.sent("node_iam_role_arn"),
                ),
                "type": lambda: self.sent("access_entry_type", "EC2_LINUX"),
            }
            yield self.made(type, "node[0]", arguments, f"the access entry of {self.address}")

    def only_passable_role(self) -> Resource | None:
        """Returns the node role if the controller's policy lets it pass no other role."""
        widened = ("iam_policy_statements", "iam_role_policies")
        if not (self._is_v20 and all(self.node.get(name).unset for name in widened)):
            return None
        makes_both = truth(self.sent("create_iam_role", True)) and truth(self._makes_node_role())
        return self._node_role if makes_both else None

    def _makes_node_role(self) -> Value:
        return self.sent(f"create_{self._subject}", True)

    @cached_property
    def _node_role(self) -> Resource:
        built_in = joined("Karpenter-", self.sent("cluster_name"))
        name = first(self.sent(f"{self._subject}_name"), built_in)
        arguments: Arguments = {
            **names(name, self.sent(f"{self._subject}_use_name_prefix", True)),
            "assume_role_policy": _trusting("ec2.amazonaws.com"),
        }
        return self.made("aws_iam_role", "node[0]", arguments, f"the node role of {self.address}")

    @cached_property
    def _controller_role(self) -> Resource:
        arguments = {"assume_role_policy": _trusting("pods.eks.amazonaws.com")}
        title = f"the controller's role of {self.address}"
        return self.made("aws_iam_role", "controller[0]", arguments, title)


def _trusting(service: str) -> Value:
    return from_plain({"Statement": [{"Effect": "Allow", "Principal": {"Service": service}}]})
