"""Tells a plan or state from other files, and reads it under a size limit of its own."""

from __future__ import annotations

import re

from eksnglint.model import limits
from eksnglint.model.span import InputError, Source
from eksnglint.workspace import markers, names
from eksnglint.workspace.store import Store

CONVERT = "convert the plan with `terraform show -json PLAN > plan.json`"
_NEVER_PLANS = (
    *names.CONFIGURATION_SUFFIXES,
    *names.VARIABLE_SUFFIXES,
    *names.HCL_SUFFIXES,
    *markers.SEARCHED_SUFFIXES,
)
_BINARY = r"PK\x03\x04(?s:.{0,40})tf(?:plan|state)"
# hashicorp/setup-terraform wraps the program in a script that prints the command first.
_WRAPPED = "[command]"
_FIRST_KEY = r'[\s\ufeff\ufffd]*(?:\[command\].*\s*)?\{\s*"([@\w]+)"'
# For each first key that a plan or state may have, as written or sorted, the text that confirms it.
_SIGNS = {
    "format_version": r'"terraform_version"',
    "terraform_version": r'"(?:format_version|lineage)"',
    "version": r'"terraform_version"(?s:.{0,200})"lineage"',
    **dict.fromkeys(("applyable", "checks", "complete", "configuration"), r'"root_module"'),
    **dict.fromkeys(("serial", "meta"), r'"encrypted_data"'),
    "@level": r'"(?:terraform|tofu)\.ui"',
}


def is_plan(store: Store, path: str) -> bool:
    """Whether a file is a plan or state. Only files that the user names are tested."""
    if path.endswith(_NEVER_PLANS):
        return False
    start = store.peek(path) or ""
    if path.endswith(".tfstate") or re.match(_BINARY, start):
        return True
    key = re.match(_FIRST_KEY, start)
    return bool(key and key[1] in _SIGNS and re.search(_SIGNS[key[1]], start))


def read(store: Store, path: str) -> Source:
    content = store.read_bytes(path, limits.PLAN_BYTES)
    if len(content) > limits.PLAN_BYTES:
        raise InputError(path, f"plan size is over the limit of {limits.PLAN_BYTES} bytes")
    if content.startswith(b"PK\x03\x04"):
        raise InputError(path, f"is a plan in binary form: {CONVERT}")
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        message = "is UTF-16, as PowerShell's > writes it: use `| Out-File -Encoding utf8`"
        raise InputError(path, message)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(path, f"is not UTF-8 text: {CONVERT}") from None
    if text.startswith(_WRAPPED):
        message = "starts with a line from setup-terraform's wrapper: set terraform_wrapper: false"
        raise InputError(path, message)
    return Source(path, text)
