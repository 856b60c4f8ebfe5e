"""Rebuild kubernetes.json: support dates, first images and compatible components by version."""

import argparse
import re
import subprocess
from typing import Any

import yaml
from table import write_table
from upstream import Checkout, checkout

CALENDAR = "products/amazon-eks.md"
KARPENTER_MATRIX = "hack/docs/compatibilitymatrix_gen/compatibility.yaml"
CHART_TAG = "cluster-autoscaler-chart-"
CHART_FILES = (
    "cluster-autoscaler/charts/cluster-autoscaler/Chart.yaml",
    "charts/cluster-autoscaler/Chart.yaml",
)
IMAGE_NAMES = {"al2023": r"amazon-eks-node-al2023-\w+-\w+", "al2": "amazon-eks-node"}
# From the EKS user guide's release notes, and Kubernetes' version skew policy.
MILESTONES = {
    "three_minors_of_skew": "1.25",
    "cgroup_v1_refused": "1.35",
    "containerd_1_refused": "1.36",
}
# amazon-eks-ami pull request 2000.
PAUSE_IMAGE_IS_LOCAL_FROM = "v20241115"


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def support_dates(calendar: Checkout) -> dict[str, str]:
    releases = yaml.safe_load(calendar.read(CALENDAR).split("---\n")[1])["releases"]
    return {release["releaseCycle"]: release["eol"].isoformat() for release in reversed(releases)}


def ami_releases(ami: Checkout) -> list[tuple[str, str]]:
    """Each release with its notes, oldest first."""
    parts = re.split(r"(?m)^#+ AMI Release (v\d{8}).*$", ami.read("CHANGELOG.md"))
    return sorted(zip(parts[1::2], parts[2::2], strict=True))


def first_amazon_linux(releases: list[tuple[str, str]], version: str) -> dict[str, str]:
    first: dict[str, str] = {}
    for release, notes in releases:
        for system, name in IMAGE_NAMES.items():
            if re.search(rf"{name}-{re.escape(version)}-v\d{{8}}", notes):
                first.setdefault(system, release)
    return first


def first_with_containerd_2(releases: list[tuple[str, str]], version: str) -> str | None:
    """AL2 never had it, so any such row is AL2023's."""
    section = rf"(?s)<b>Kubernetes {re.escape(version)}</b>(.*?)</details>"
    for release, notes in releases:
        found = re.search(section, notes)
        if found and re.search(r"<td>containerd</td>\s*<td[^>]*>2\.", found[1]):
            return release
    return None


def first_bottlerocket(website: Checkout, version: str) -> dict[str, str]:
    folders = sorted((website.path / "data/variants").glob("*.x"), key=lambda f: numbers(f.name))
    having = [folder for folder in folders if (folder / f"aws-k8s-{version}.toml").exists()]
    # What the oldest documented release has may be older still.
    if not having or having[0] == folders[0]:
        return {}
    return {"bottlerocket": having[0].name.replace(".x", ".0")}


def oldest_karpenter(karpenter: Checkout, version: str) -> str | None:
    # The base loader keeps 1.30 from becoming the number 1.3.
    rows = yaml.load(karpenter.read(KARPENTER_MATRIX), yaml.BaseLoader)["compatibility"]
    fitting = [row for row in rows if numbers(row["maxK8sVersion"]) >= numbers(version)]
    if not fitting or fitting[0] is rows[0]:
        return None
    return str(fitting[0]["appVersion"]).replace(".x", ".0")


def autoscaler_charts(autoscaler: Checkout) -> dict[str, str]:
    """The minor version of the image that each release of the chart installs."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(autoscaler.path), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    charts = {}
    for tag in sorted(git("tag", "--list", f"{CHART_TAG}9.*").split(), key=numbers):
        chart = "".join(git("show", f"{tag}:{name}") for name in CHART_FILES)
        if image := re.search(r"(?m)^appVersion: \D*(\d+\.\d+)", chart):
            charts[tag.removeprefix(CHART_TAG)] = image[1]
    return charts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calendar", type=checkout, help="endoflife-date/endoflife.date")
    parser.add_argument("ami", type=checkout, help="awslabs/amazon-eks-ami")
    parser.add_argument("website", type=checkout, help="Bottlerocket's project website")
    parser.add_argument("karpenter", type=checkout, help="aws/karpenter-provider-aws")
    parser.add_argument("autoscaler", type=checkout, help="kubernetes/autoscaler, with its tags")
    given = parser.parse_args()
    releases = ami_releases(given.ami)
    versions: dict[str, Any] = {
        version: {
            "support_ends": date,
            "first_images": first_amazon_linux(releases, version)
            | first_bottlerocket(given.website, version),
            "containerd_2_from": first_with_containerd_2(releases, version),
            "oldest_karpenter": oldest_karpenter(given.karpenter, version),
        }
        for version, date in support_dates(given.calendar).items()
    }
    write_table(
        "kubernetes",
        f"endoflife-date/endoflife.date {given.calendar.revision}: {CALENDAR}, which copies the EKS"
        f" release calendar; awslabs/amazon-eks-ami {given.ami.revision}: CHANGELOG.md;"
        f" bottlerocket-os/bottlerocket-project-website {given.website.revision}: data/variants;"
        f" aws/karpenter-provider-aws {given.karpenter.revision}: {KARPENTER_MATRIX};"
        f" kubernetes/autoscaler {given.autoscaler.revision}: the chart's tags;"
        " the EKS user guide's release notes; Kubernetes' version skew policy",
        given.calendar.date,
        {
            "versions": versions,
            "milestones": MILESTONES,
            "pause_image_is_local_from": PAUSE_IMAGE_IS_LOCAL_FROM,
            "autoscaler_charts": autoscaler_charts(given.autoscaler),
        },
    )


if __name__ == "__main__":
    main()
