"""Says of each cluster whether it is ready for the version that `--kubernetes` names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.checks.images import pinned_release
from eksnglint.config.settings import Config, Options
from eksnglint.data import amis, kubelet, kubernetes
from eksnglint.engine import lint
from eksnglint.engine.target_version import TargetReader, VersionMove, version_today
from eksnglint.model.finding import Finding, GroupName, Readiness
from eksnglint.model.group import NodeGroup
from eksnglint.model.merge import merge
from eksnglint.model.outcome import Outcome
from eksnglint.model.platform import OS, Tool
from eksnglint.model.quantity import Minor, dotted
from eksnglint.model.span import display_path
from eksnglint.workspace.job import Job

# Findings of these rules block an upgrade even if they exist today. Other findings block it only if
# the new version causes them.
_VERSION_RULES = (
    "ami-release-version-mismatch",
    "ami-unsupported-version",
    "component-version-mismatch",
    "kubelet-flag-removed",
    "version-skew",
)
# A root with tags or a role for Karpenter uses it, even if something else installs it.
_SIGNS_OF_KARPENTER = r"karpenter\.sh/|//modules/karpenter"


def show(job: Job, config: Config, options: Options) -> Outcome:
    reader = TargetReader(job, config, options, tries_other_files=options.all_environments)
    return lint.show(job, config, options, reader=reader)


def check(job: Job, config: Config, options: Options) -> Outcome:
    options = options._replace(builds_fixes=False)
    found_today = set(map(_identity, lint.lint(job, config, options).findings))
    reader = TargetReader(job, config, options, tries_other_files=True)
    outcome = lint.lint(job, config, options, reader=reader)
    blockers = [
        finding
        for finding in outcome.findings
        if finding.rule in _VERSION_RULES
        or (finding.severity != "note" and _identity(finding) not in found_today)
    ]
    gaps = [f"{rule} is not run" for rule in _VERSION_RULES if rule not in options.rules(config)]
    if outcome.errors:
        gaps.append("some of its files could not be read")
    may_have_karpenter = any(
        re.search(_SIGNS_OF_KARPENTER, source.text)
        for source in reader.files.sources()
        if not source.is_fetched
    )
    for move in reader.moves:
        today, target = version_today(move.today), move.judged.version
        is_alone = sum(other.environment == move.environment for other in reader.moves) == 1
        doubts = [*_doubts(move, may_have_karpenter), *gaps]
        if move.has_unchecked:
            doubts.append("some of its configuration is listed as unchecked")
        outcome.readiness.append(
            Readiness(
                display_path(job.folder),
                move.environment,
                move.judged.address,
                today and dotted(today),
                target and dotted(target),
                tuple(merge(finding for finding in blockers if _concerns(finding, move, is_alone))),
                tuple(dict.fromkeys(doubts)),
            )
        )
    return outcome


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.path, finding.line, finding.groups, finding.environments


def _concerns(finding: Finding, move: VersionMove, is_alone: bool) -> bool:
    if finding.environments != ((move.environment,) if move.environment else ()):
        return False
    plane = move.judged
    names = {GroupName(group.address, group.key) for group in plane.groups}
    names.add(GroupName(plane.address, None))
    return is_alone or not names.isdisjoint(finding.groups or [GroupName("", None)])


def _doubts(move: VersionMove, may_have_karpenter: bool) -> Iterator[str]:
    plane, target = move.judged, move.judged.version
    if target is None:
        yield "its Kubernetes version is not known"
        return
    if target > kubernetes.newest():
        yield f"the newest Kubernetes version that eksnglint knows is {dotted(kubernetes.newest())}"
    if not plane.address:
        yield "its control plane is declared elsewhere"
    for name, _, version in plane.components:
        if version is None:
            yield f"the version of {name} is not known"
    if may_have_karpenter and all(component.name != "Karpenter" for component in plane.components):
        yield "the version of Karpenter, if something outside this root installs it"
    today = {(group.address, group.key): group for group in move.today.groups}
    for group in plane.groups:
        before = today.get((group.address, group.key), group)
        subject = GroupName(group.address, group.key)
        yield from (f"{subject}: {doubt}" for doubt in _group_doubts(before, group, target))


def _group_doubts(before: NodeGroup, group: NodeGroup, target: Minor) -> Iterator[str]:
    if group.launcher.tool is Tool.AUTO_MODE:
        return
    image, version = group.image, group.kubelet_version or target
    if image.custom is not False and not image.built_for.given:
        needs = [f"a kubelet for {dotted(target)}"]
        needs += ["cgroup v2"] if kubernetes.has_reached(target, "cgroup_v1_refused") else []
        needs += ["containerd 2"] if kubernetes.has_reached(target, "containerd_1_refused") else []
        yield f"whether its image has {' and '.join(needs)}"
        return
    last_al2 = amis.last_kubernetes_version(OS.AL2)
    was_default = before.image.type.unset and before.os in (OS.AL2, OS.AMAZON_LINUX)
    if was_default and not image.type.value and last_al2 and version > last_al2:
        yield "it names no AMI type, so it may have been created on AL2, which has no such image"
    release = pinned_release(group)
    if release.unknown or (release.given and not kubernetes.first_image(group.os, version)):
        yield f"whether its pinned release has an image for {dotted(version)}"
    if not group.boot.complete and kubelet.removes_flags(before.kubelet_version, version):
        yield f"whether its user data passes a flag that kubelet {dotted(version)} has removed"
