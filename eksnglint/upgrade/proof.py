"""Says why a comparison of the old code with the new does not prove an upgrade harmless."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.data.changes import name_of
from eksnglint.model.effect import DiffResult, FieldChange, GroupChange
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


def objections(compared: DiffResult, root: str) -> Iterator[Notice]:
    """Those about the groups of one root. Lines are those of the new code."""
    if compared.errors:  # Nothing else can be told then.
        lead = "the upgraded code cannot be read"
        yield from (one._replace(message=f"{lead}: {one.message}") for one in compared.errors)
        return
    environments: dict[tuple[str, int, str, str], list[str]] = {}
    for change in (one for one in compared.changes if one.root == root):
        subject = change.address if change.key is None else f'group "{change.key}"'
        for harm in _harms(change):
            found = environments.setdefault((change.path, change.line, subject, harm), [])
            found += filter(None, [change.environment])
    for (path, line, subject, harm), names in environments.items():
        where = f" ({', '.join(names)})" if names else ""
        yield Notice(path, line, f"{subject}{where} {harm}")
    for finding in compared.findings:
        if finding.severity == "error":
            message = f"under v21 this would be an error, {finding.rule}: {finding.message}"
            yield Notice(finding.path, finding.line, message)


def _harms(change: GroupChange) -> list[str]:
    harms = [_harm(one) for one in change.fields if one.effect != "none"]
    return harms if harms or change.effect == "none" else [_WOULD[change.effect]]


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
