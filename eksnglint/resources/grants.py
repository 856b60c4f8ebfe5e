"""A security group to which its module or tool adds rules that the user did not write."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from eksnglint.resources.made import Made
from eksnglint.values.value import Value

Direction = Literal["ingress", "egress"]


class Grant(NamedTuple):
    """A built-in rule. Most connections need no other, so it is plain data that is quick to
    check.
    """

    direction: Direction
    protocol: Literal["tcp", "udp", "all"]
    ports: range
    peer: Literal["self", "anywhere"] | Value  # A `Value` is the id of a security group.


class MadeSecurityGroup(Made):
    grants: Callable[[], Iterable[Grant]] = tuple
