"""Compares the module adapter with our evaluator run on the module's real source.

Each case is shown twice: as written, which the adapter answers from its tables, and with the real
module as a local one, which makes its groups plain `aws_eks_node_group` resources.
"""

import argparse
import fnmatch
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from click.testing import CliRunner
from module_copies import MARKER, ModuleCopies, major, set_version, split_address, version_in

from eksnglint import cli

PLANS = Path(__file__).resolve().parents[2] / "fixtures" / "plans"
FIELDS = (
    "ami_type",
    "custom_launch_template",
    "disk_size",
    "min_size",
    "max_size",
    "desired_size",
    "capacity_type",
    "instance_types",
    "block_devices",
    "imds_hop_limit",
    "imds_tokens",
    "user_data",
)
Group = dict[str, Any]


class Verdict(NamedTuple):
    differences: list[str]
    # False if evaluating the source left a field unknown, so that it could not be compared.
    is_complete: bool


def managed_groups(project: Path) -> dict[str, Group]:
    arguments = ["show", "--show-user-data", "--format", "json", str(project)]
    shown = json.loads(CliRunner().invoke(cli.main, arguments, catch_exceptions=False).stdout)
    if shown["errors"]:
        sys.exit(f"a case cannot be read: {shown['errors']}")
    return {name_of(group): group for group in shown["groups"] if group["kind"] == "managed"}


def name_of(group: Group) -> str:
    address, key = split_address(group["address"])
    return " ".join(filter(None, [address, key or group["key"], group["environment"]]))


def comparable(group: Group, field: str) -> Any:
    if field in group["unknown"]:
        return "unknown"
    if field == "user_data":
        # The adapter abridges the module's own text, so only the user's part can be compared.
        return MARKER.findall(group[field] or "")
    return sorted(group[field], key=str) if field == "block_devices" else group[field]


def judge(adapted: Group | None, real: Group | None) -> Verdict:
    if adapted is None or real is None:
        return Verdict([f"only the {'adapter' if adapted else 'source'} makes this group"], True)
    decided = [field for field in FIELDS if field not in real["unknown"]]
    differences = []
    for field in decided:
        said, found = comparable(adapted, field), comparable(real, field)
        if said != found:
            differences.append(f"{field}: the adapter says {said}, the source {found}")
    return Verdict(differences, is_complete=len(decided) == len(FIELDS))


def compare(case: Path, version: str, copies: ModuleCopies, project: Path) -> dict[str, Verdict]:
    """Each group's verdict, when the case calls this release."""
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(case, project)
    set_version(project, version)
    adapted = managed_groups(project)
    copies.localise(project)
    real = managed_groups(project)
    return {name: judge(adapted.get(name), real.get(name)) for name in adapted | real}


def versions_to_try(case: Path, releases: list[str] | None) -> list[str]:
    if (own := version_in(case)) is None:
        return []
    return [own] if releases is None else [one for one in releases if major(one) == major(own)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eks", type=Path, help="a git checkout of terraform-aws-eks, with its tags")
    parser.add_argument("cases", nargs="*", type=Path, default=sorted(PLANS.iterdir()))
    parser.add_argument(
        "--releases",
        metavar="PATTERN",
        help="such as '21.0.*': try each case on every matching release of its major version",
    )
    options = parser.parse_args()
    verdicts: list[Verdict] = []
    versions_by_difference: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        # The linter follows local modules only inside the project's repository.
        subprocess.run(["git", "init", "--quiet", scratch], check=True)
        copies = ModuleCopies(Path(scratch, "modules"), options.eks)
        releases = fnmatch.filter(copies.releases(), options.releases) if options.releases else None
        for case in options.cases:
            for version in versions_to_try(case, releases):
                for name, verdict in compare(case, version, copies, Path(scratch, "root")).items():
                    verdicts.append(verdict)
                    for difference in verdict.differences:
                        line = f"{case.name}: {name}: {difference}"
                        versions_by_difference.setdefault(line, []).append(version)
    for line, versions in versions_by_difference.items():
        print(f"{line}\n  in {', '.join(versions)}")
    differing = sum(bool(one.differences) for one in verdicts)
    matched = sum(one.is_complete and not one.differences for one in verdicts)
    print(
        f"{matched} of {len(verdicts)} managed groups match, {differing} differ, and "
        f"{len(verdicts) - matched - differing} have a field that the source leaves unknown"
    )
    return 0 if matched and not differing else 1


if __name__ == "__main__":
    sys.exit(main())
