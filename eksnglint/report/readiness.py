"""The closing lines of `check --kubernetes`: whether each cluster is ready."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from eksnglint.model.finding import Readiness
from eksnglint.report.wording import Line, count

_STYLES = {"ready": "bold green", "blocked": "bold red", "unknown": "bold yellow"}


def name_of(cluster: Readiness) -> str:
    root = "" if cluster.root == "." else cluster.root
    name = ": ".join(filter(None, (root, cluster.address))) or "this folder"
    return f"{name} ({cluster.environment})" if cluster.environment else name


def verdict(cluster: Readiness) -> str:
    move = f"{cluster.version or '?'} -> {cluster.target or '?'}"
    words = {
        "ready": "ready",
        "blocked": f"blocked by {count(len(cluster.blockers), 'finding')}",
        "unknown": "cannot tell",
    }
    return f"{move}: {words[cluster.status]}"


def reasons(cluster: Readiness) -> list[str]:
    return [
        *(f"{finding.path}:{finding.line}: {finding.message}" for finding in cluster.blockers),
        *(f"not known: {doubt}" for doubt in cluster.doubts),
    ]


def lines(clusters: Sequence[Readiness]) -> list[Line]:
    rows: list[Line] = []
    for cluster in clusters:
        rows.append(
            [(f"{name_of(cluster)}, ", "bold"), (verdict(cluster), _STYLES[cluster.status])]
        )
        rows += [[(f"  {reason}", "")] for reason in reasons(cluster)]
    return rows


def plain_readiness(cluster: Readiness) -> dict[str, Any]:
    return {
        "root": cluster.root,
        "environment": cluster.environment or None,
        "address": cluster.address or None,
        "version": cluster.version,
        "target": cluster.target,
        "status": cluster.status,
        "blockers": [
            {name: getattr(finding, name) for name in ("rule", "path", "line", "message")}
            for finding in cluster.blockers
        ],
        "unknown": list(cluster.doubts),
    }
