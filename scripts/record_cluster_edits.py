"""Records which edits in fixtures/clusters replace a cluster, or switch Auto Mode off.

One cluster for each edit is applied to a stand-in for AWS on loopback, and the edits are planned.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

sys.path.append(str(Path(__file__).with_name("oracles")))

from module_copies import ModuleCopies
from real_terraform import Root, add_arguments, enter_private_network, mock_aws

FOLDER = Path(__file__).parents[1] / "fixtures" / "clusters"
NETWORK = """
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_subnet" "b" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.2.0/24"
}
"""


def cluster(name: str, body: str) -> str:
    required = [
        f'name = "{name}"',
        'role_arn = "arn:aws:iam::123456789012:role/cluster"',
        "vpc_config { subnet_ids = [aws_subnet.a.id] }",
    ]
    missing = [line for line in required if not body.startswith(line.split()[0])]
    return "\n".join([f'resource "aws_eks_cluster" "{name}" {{', *missing, body, "}\n"])


def configurations() -> tuple[str, str]:
    """The root before and after all the edits."""
    edits = yaml.safe_load((FOLDER / "edits.yaml").read_text())
    before, after = (
        NETWORK + "".join(cluster(name, bodies[side]) for name, bodies in edits.items())
        for side in (0, 1)
    )
    return before, after


def event_of(change: dict[str, Any]) -> str | None:
    if "delete" in change["actions"]:
        return "replace"
    was_on, is_on = (
        any(block["enabled"] for block in change[side].get("compute_config", ()))
        for side in ("before", "after")
    )
    return "auto-mode-off" if was_on and not is_on else None


def events(provider: int, options: argparse.Namespace, scratch: Path) -> dict[str, str]:
    copies = ModuleCopies(scratch / "modules", options.eks, options.kms)
    root, case = Root(scratch, copies, options.providers), scratch / "case"
    before, after = configurations()
    case.mkdir()
    with mock_aws(shlex.split(options.mock), scratch):
        (case / "main.tf").write_text(before)
        root.stage(case, provider)
        root.apply(parallelism=4)  # The stand-in takes few connections at once.
        (case / "main.tf").write_text(after)
        root.stage(case, provider)
        changes = root.plan()["resource_changes"]
    return {change["name"]: event for change in changes if (event := event_of(change["change"]))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("mock", help="the command that starts the stand-in")
    options = parser.parse_args()
    enter_private_network()
    recorded = {}
    for provider in (5, 6):
        with tempfile.TemporaryDirectory() as scratch:
            recorded[f"provider {provider}"] = events(provider, options, Path(scratch))
    (FOLDER / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
