"""Compares our model of the EKS module with our evaluator run on the module's real source.

Each case is read twice: as written, which the model answers, and with the real module as a local
one, which makes plain resources. The two are compared argument by argument.
"""

import argparse
import fnmatch
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import module_resources
import module_samples
from module_copies import ModuleCopies, major, set_version, version_in
from module_resources import Project

from eksnglint.changes.compare import compare
from eksnglint.data import modules
from eksnglint.model.constraint import parse_version

PLANS = Path(__file__).resolve().parents[2] / "fixtures" / "plans"

# Differences that are meant, by a pattern for how each begins.
MEANT = (
    # A template with no monitoring block launches the same instances.
    r"\w+: template\.monitoring: the model says {'enabled': 'false'}, the source None",
    # The group has the same region, and a change of it replaces the group.
    r"\w+: template\.region: the model says None",
    # The module takes this key and does not send it. The model errs towards a roll.
    r"aws_autoscaling_group: template\.instance_requirements\.network_bandwidth_gbps: ",
    # No rule reads these, and they do not reach nodes.
    r"aws_eks_cluster: tags\.terraform-aws-modules: the model says None",
    r"aws_eks_cluster: tags: the model says None, the source {'terraform-aws-modules': 'eks'}",
    r"aws_eks_cluster: kubernetes_network_config: .* None, the source {'ip_family': 'ipv4'}",
    r"aws_eks_cluster: kubernetes_network_config\.(elastic_load_balancing|service_ipv6_cidr): ",
    # v17. An IOPS of 0 is not sent, and a launch configuration is modelled as a template.
    r"\w+: template\.block_device_mappings\..*iops: the model says None, the source 0",
    r"aws_autoscaling_group: launch_configuration\.\w+: the model says None",
    r"aws_autoscaling_group: (launch_)?template: the model says .*, the source (None|{})$",
    r"aws_eks_cluster: role_arn: the model says \(unknown\), the source .*aws_iam_role\.cluster",
    # v17's own script has the user's parts in another order, and a template file is not rendered.
    r"aws_eks_node_group: template\.user_data: .* the source text MARK_kubelet_extra_args MARK_pre",
    r"aws_autoscaling_group: template\.user_data: the model says text, the source text MARK_temp",
    # Such as the security group of a self-managed group in v21, which is not attached to it.
    r"aws_(eks_access_entry|iam_role|security_group)\.\w+: only the source makes it",
)


class Oracle:
    def __init__(self, scratch: Path, eks: Path) -> None:
        self.copies, self._project = ModuleCopies(scratch / "modules", eks), scratch / "root"
        self.counts: Counter[str] = Counter()
        self.faults: dict[str, dict[str, list[str]]] = {}  # The cases of each, by release.

    def _note(self, kind: str, fault: str, version: str, case: str) -> None:
        if any(re.match(pattern, fault) for pattern in MEANT):
            self.counts["meant"] += 1
            return
        self.counts[kind] += 1
        self.faults.setdefault(fault, {}).setdefault(version, []).append(case)

    def _read_both(self) -> tuple[Project, Project]:
        modelled = module_resources.read(self._project)
        self.copies.localise(self._project)
        return modelled, module_resources.read(self._project)

    def _write(self, calls: list[str]) -> None:
        shutil.rmtree(self._project, ignore_errors=True)
        module_samples.write(self._project, calls)

    def _read_calls(self, calls: list[str]) -> tuple[Project, Project]:
        self._write(calls)
        return self._read_both()

    def _compare(
        self, modelled: Project, real: Project, version: str, case_of: Callable[[str], str]
    ) -> None:
        for address in modelled.resources | real.resources:
            ours, theirs = modelled.resources.get(address), real.resources.get(address)
            self.counts["resources"] += 1
            if ours is None or theirs is None:
                kind = re.sub(r"^.*?(?=aws_)|\[.*", "", address)
                fault = f"{kind}: only the {'model' if ours else 'source'} makes it"
                self._note("different", fault, version, case_of(address))
                continue
            for argument in module_resources.compare(ours, theirs):
                if argument.verdict != "different":
                    self.counts[argument.verdict] += 1
                else:
                    said = f"the model says {argument.modelled}, the source {argument.real}"
                    said = re.sub(r"\bg\d+\b|(?<=\[)\d+(?=\])|call_\d+", "*", said)
                    fault = f"{ours.type}: {argument.path}: {said}"
                    self._note("different", fault, version, case_of(address))

    def try_case(self, case: Path, version: str) -> None:
        shutil.rmtree(self._project, ignore_errors=True)
        shutil.copytree(case, self._project)
        set_version(self._project, version)
        self._compare(*self._read_both(), version, lambda address: case.name)

    def try_keys(self, version: str) -> None:
        """Sets every key of a group, and every argument of a call."""
        release = parse_version(version)
        samples = list(module_samples.samples(release))
        call = module_samples.call("eks", release, samples, {})
        self._compare(*self._read_calls([call]), version, partial(_title_of, samples))
        groups = module_samples.plain_groups(release)
        calls = [
            module_samples.call(f"call_{position}", release, groups, arguments)
            for position, arguments in enumerate(module_samples.argument_samples(release))
        ]
        self._compare(*self._read_calls(calls), version, lambda address: address.split(".")[1])

    def try_idle_keys(self, version: str) -> None:
        """The keys of which `diff` says `none` must change nothing in the source's groups."""
        release = parse_version(version)
        full = list(module_samples.with_every_key(release))
        self._write([module_samples.call("eks", release, full, {})])
        (reading,) = module_resources.read(self._project).readings
        idle = {
            sample.surrounding.name: set(group.written)
            for sample, address in zip(full, module_samples.addresses(full), strict=True)
            for group in reading.groups
            if address in group.resource
        }
        self.counts["idle"] += sum(map(len, idle.values()))
        after = [
            sample._replace(title=", ".join(sorted(idle[sample.surrounding.name])))
            for sample in full
        ]
        before = [
            sample._replace(keys=_without(sample.keys, idle[sample.surrounding.name]))
            for sample in full
        ]
        old, new = (
            self._read_calls([module_samples.call("eks", release, side, {})])[1]
            for side in (before, after)
        )
        for address, fields in _changed_groups(old, new).items():
            fault = f"diff says none, but the source changes {fields}"
            self._note("missed", fault, version, _title_of(after, address))

    def report(self) -> None:
        for fault, cases_by_version in sorted(self.faults.items()):
            cases = [*dict.fromkeys(case for cases in cases_by_version.values() for case in cases)]
            more = f" and {len(cases) - 3} more" if len(cases) > 3 else ""
            print(f"{fault}\n  in {', '.join(cases_by_version)}: {'; '.join(cases[:3])}{more}")
        counts = self.counts
        print(
            f"In {counts['resources']} resources, {counts['same']} arguments match and "
            f"{counts['different']} differ. {counts['meant']} more differences are meant, and "
            f"the source leaves {counts['undecided']} arguments unknown."
        )
        if counts["idle"]:
            print(
                f"{counts['idle']} keys are said to do nothing. "
                f"They change {counts['missed']} groups."
            )


def _without(keys: module_samples.Keys, names: set[str]) -> module_samples.Keys:
    return {name: value for name, value in keys.items() if name not in names}


def _title_of(samples: list[module_samples.Sample], address: str) -> str:
    for sample, part in zip(samples, module_samples.addresses(samples), strict=True):
        if part in address:
            return f"{sample.surrounding.name} ({sample.title})"
    return "the call"


def _changed_groups(before: Project, after: Project) -> dict[str, str]:
    """The fields that have an effect, by each group's address in the state."""
    (old,), (new,) = before.readings, after.readings
    addresses = {(group.address, group.key): group.resource for group in (*old.groups, *new.groups)}
    return {
        addresses[change.address, change.key]: ", ".join(
            [field.name for field in change.fields if field.effect != "none"] or [change.effect]
        )
        for change in compare(old, new)
        if change.effect != "none" and (change.address, change.key) in addresses
    }


def versions_to_try(case: Path, releases: list[str] | None) -> list[str]:
    if (own := version_in(case)) is None:
        return []
    return [own] if releases is None else [one for one in releases if major(one) == major(own)]


def last_of_each_major() -> list[str]:
    last = {release[0]: ".".join(map(str, release)) for release in modules.releases()}
    return list(last.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eks", type=Path, help="a git checkout of terraform-aws-eks, with its tags")
    parser.add_argument("cases", nargs="*", type=Path, default=sorted(PLANS.iterdir()))
    parser.add_argument(
        "--releases",
        metavar="PATTERN",
        help="such as '21.0.*': try each case on every matching release of its major version",
    )
    parser.add_argument(
        "--keys",
        action="store_true",
        help="in place of the cases, use calls that set every key in data/modules.json",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # The linter follows local modules only inside the project's repository.
        subprocess.run(["git", "init", "--quiet", scratch], check=True)
        oracle = Oracle(Path(scratch), options.eks)
        releases = None
        if options.releases:
            releases = fnmatch.filter(oracle.copies.releases(), options.releases)
        if options.keys:
            for version in last_of_each_major() if releases is None else releases:
                oracle.try_keys(version)
                oracle.try_idle_keys(version)
        else:
            for case in options.cases:
                for version in versions_to_try(case, releases):
                    oracle.try_case(case, version)
    oracle.report()
    return 0 if oracle.counts["same"] and not oracle.faults else 1


if __name__ == "__main__":
    sys.exit(main())
