"""Terraform loses a sensitive mark where a provider renders user data or adds default tags.

This puts it back.
"""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from eksnglint.model import limits
from eksnglint.terraform.plan import Plan, PlanEntry, either, is_marked, mark_at

RENDERERS = ("cloudinit_config", "template_cloudinit_config", "template_file")
SPLITTERS = ("kubectl_file_documents", "kubectl_path_documents")
# Attributes that we decode or parse, each with the attribute that output would quote.
_TEXTS = {name: name for name in ("user_data", "user_data_base64", "values")} | {
    "yaml_body": "yaml_body_parsed"
}
# A shorter secret would match unrelated text by chance.
_SHORTEST_SECRET = 4


def with_marks_restored(plan: Plan) -> list[PlanEntry]:
    resources = plan.resources
    found = set(_strings(plan.sensitive_variables, True))
    renderers = (entry for entry in resources if entry.type in RENDERERS + SPLITTERS)
    sides = [side for entry in renderers for side in (entry.before, entry.after) if side]
    for side in sides:
        found.update(_strings(side.values, side.sensitive))
        found.update(_strings(side.values.get("documents"), is_marked(side.sensitive)))
    # Secrets are matched word by word, because a template may indent them.
    secrets = [secret.split() for secret in found if len(secret.strip()) >= _SHORTEST_SECRET]
    has_secrets = bool(found) or any(is_marked(side.sensitive) for side in sides)
    return [_restored(entry, secrets, has_secrets) for entry in resources]


def _strings(data: Any, marks: Any) -> Iterator[str]:
    if isinstance(data, str) and marks is True:
        yield data
    elif isinstance(data, dict | list) and is_marked(marks):
        for step, member in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _strings(member, mark_at(marks, step))


def _restored(resource: PlanEntry, secrets: list[list[str]], has_secrets: bool) -> PlanEntry:
    marks: dict[str, Any] = {}
    for side in filter(None, (resource.before, resource.after)):
        tag_marks = either(mark_at(side.sensitive, "tags"), _secret_tags(side.values, secrets))
        marks["tags_all"] = either(marks.get("tags_all"), tag_marks)
        for name, shown_from in _TEXTS.items() if has_secrets else ():
            texts = [*_strings(side.values.get(name), True)]
            texts += [decoded(text) for text in texts]
            # If the new text is unknown, the old text may hold an old secret that we cannot
            # recognise.
            is_replaced = name.startswith("user_data") and mark_at(side.unknown, name) is True
            if is_replaced or any(_holds_any(text, secrets) for text in texts):
                marks[shown_from] = True
    before, after = (
        side and side._replace(sensitive=either(side.sensitive, marks))
        for side in (resource.before, resource.after)
    )
    return resource._replace(before=before, after=after)


def _secret_tags(values: dict[str, Any], secrets: list[list[str]]) -> dict[str, bool]:
    tags = values.get("tags_all")
    entries = tags.items() if isinstance(tags, dict) else ()
    return {key: True for key, value in entries if _holds_any(str(value), secrets)}


def _holds_any(text: str, secrets: list[list[str]]) -> bool:
    return any(all(word in text for word in secret) for secret in secrets)


def decoded(user_data: str) -> str:
    """Returns user data decoded from base64 and gzip, or unchanged if it is not encoded."""
    with suppress(ValueError, zlib.error):
        content = base64.b64decode("".join(user_data.split()), validate=True)
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(wbits=31).decompress(content, limits.STRING_CHARACTERS)
        return content.decode()
    return user_data
