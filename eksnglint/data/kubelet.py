"""The flags and labels that stop a kubelet from starting."""

from functools import cache

from eksnglint.data.tables import load


def removed_in(flag: str) -> tuple[int, int] | None:
    """The first Kubernetes version known to reject a flag, given without its leading dashes."""
    version = load("kubelet")["removed"].get(flag)
    return (version[0], version[1]) if version else None


def removes_flags(before: tuple[int, int] | None, after: tuple[int, int]) -> bool:
    """Whether an upgrade between two versions makes the kubelet reject any flag."""
    removals = map(tuple, load("kubelet")["removed"].values())
    return any((before or (0, 0)) < version <= after for version in removals)


def control_plane_advice(name: str) -> str | None:
    """What to do on EKS instead of a control-plane option, given as a flag or in camelCase."""
    folded = _fold(name)
    if advice := _advice("control_plane").get(folded):
        return advice
    by_prefix = _advice("control_plane_prefixes")
    return next((text for prefix, text in by_prefix.items() if folded.startswith(prefix)), None)


def may_self_label(key: str) -> bool:
    """Whether the kubelet accepts this key in --node-labels."""
    table = load("kubelet")
    return (
        not _within(key, table["reserved_namespaces"])
        or _within(key, table["allowed_namespaces"])
        or key in table["allowed_labels"]
    )


@cache
def _advice(section: str) -> dict[str, str]:
    return {_fold(flag): text for flag, text in load("kubelet")[section].items()}


def _fold(name: str) -> str:
    # Acronyms make camelCase ambiguous (podGc, podGC), so compare the letters alone.
    return name.replace("-", "").replace("_", "").lower()


def _within(key: str, namespaces: list[str]) -> bool:
    prefix, slash, _ = key.partition("/")
    return bool(slash) and any(f".{prefix}".endswith(f".{name}") for name in namespaces)
