"""What a node runs, and what launches it."""

from __future__ import annotations

from enum import Enum, StrEnum
from typing import Literal, NamedTuple

Kind = Literal["managed", "self-managed", "karpenter"]
Role = Literal["os", "data", "extra"]  # The role of a volume.


class OS(StrEnum):
    AL2 = "al2"
    AL2023 = "al2023"
    # Either AL2 or AL2023: EKS picks by the cluster's version when the group is created.
    AMAZON_LINUX = "amazon-linux"
    BOTTLEROCKET = "bottlerocket"
    WINDOWS = "windows"
    UBUNTU = "ubuntu"

    @property
    def label(self) -> str:
        return self.name if self in (OS.AL2, OS.AL2023) else self.name.replace("_", " ").title()

    @staticmethod
    def named(name: str | None) -> OS | None:
        return next((os for os in OS if os.value == name), None)


ANY_AMAZON_LINUX = (OS.AL2, OS.AL2023, OS.AMAZON_LINUX)


class Tool(Enum):
    MODULE = "module"
    NODE_GROUP = "aws_eks_node_group"
    AUTOSCALING_GROUP = "aws_autoscaling_group"
    AUTO_MODE = "EKS Auto Mode"
    KARPENTER = "Karpenter"
    EKSCTL = "eksctl"


class Launcher(NamedTuple):
    """What turns a declaration into nodes."""

    tool: Tool
    version: str = ""  # The module's release, or the object's API version.

    def __str__(self) -> str:
        return f"{self.tool.value} {self.version}".strip()
