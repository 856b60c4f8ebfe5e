"""Describes what blocks an upgrade, once the old and the new code have been compared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from eksnglint.data.changes import name_of
from eksnglint.fix.side_effects import SideEffects
from eksnglint.model.effect import FieldChange, GroupChange
from eksnglint.model.finding import Finding
from eksnglint.model.span import Notice

_WOULD = {
    "in-place": "would change in place",
    "new-nodes": "would change for new nodes",
    "roll": "would roll",
    "replace": "would be replaced",
    "create": "would be created",
    "delete": "would be deleted",
    "unknown": "cannot be verified as unchanged",
}
_NO_TYPE = (
    "has no ami_type, and v21 would give it AL2023; only the live cluster knows what it runs, so "
    "set ami_type to the value from `aws eks describe-nodegroup`, and run again"
)
_FILLED_IN = (
    "v21 always sends http_endpoint, http_tokens and http_put_response_hop_limit, so the nodes "
    "must roll once: set all three while on v20, and apply that first"
)


def objections(side_effects: SideEffects, introduced: Iterable[Finding]) -> Iterator[Notice]:
    """Yields the objections to upgrading one root, with line numbers in the new code."""
    for error in side_effects.unreadable:
        yield error._replace(message=f"the upgraded code cannot be read: {error.message}")
    if side_effects.unreadable:
        return
    environments: dict[tuple[str, int, str, str], list[str]] = {}
    for change in side_effects.changes:
        subject = change.address if change.key is None else f'group "{change.key}"'
        for harm in _harms(change):
            found = environments.setdefault((change.path, change.line, subject, harm), [])
            found += filter(None, [change.environment])
    for (path, line, subject, harm), names in environments.items():
        where = f" ({', '.join(names)})" if names else ""
        yield Notice(path, line, f"{subject}{where} {harm}")
    for finding in introduced:
        if finding.severity == "error":
            message = f"under v21 this would be an error, {finding.rule}: {finding.message}"
            yield Notice(finding.path, finding.line, message)


def _harms(change: GroupChange) -> list[str]:
    harms = [_harm(field) for field in change.fields if field.effect != "none"]
    return harms or [_WOULD[change.effect]]


def _harm(field: FieldChange) -> str:
    if field.name == name_of(["ami_type"]):
        return _NO_TYPE
    values = f" {field.before or 'unset'} -> {field.after or 'unset'}"
    what = field.name + values * bool(field.before or field.after)
    why = _FILLED_IN if field.name in _metadata_names() else field.why
    return f"{_WOULD[field.effect]}: {what}; {why}".rstrip("; ")


def _metadata_names() -> list[str]:
    keys = ("http_endpoint", "http_tokens", "http_put_response_hop_limit")
    return [name_of(["metadata_options", key]) for key in keys]
