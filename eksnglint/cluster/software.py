"""Finds the charts and public modules of one job by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable

BLUEPRINTS_ADDONS = "eks-blueprints-addons"


def charts(table: ResourceTable, name: str) -> Iterator[Resource]:
    """Yields each `helm_release` of this chart."""
    chart = re.compile(rf"(?:^|/){re.escape(name)}(?:-v?[\d.]+\.tgz)?$")
    releases = table.of_type("helm_release")
    return (release for release in releases if chart.search(release.node.get("chart").text().chars))


def calls(table: ResourceTable, *sources: str) -> Iterator[Resource]:
    """Yields each call of a remote module whose source contains one of `sources`."""
    for call in table.of_type("module"):
        if any(source in call.node.get("source").text().chars for source in sources):
            yield call
