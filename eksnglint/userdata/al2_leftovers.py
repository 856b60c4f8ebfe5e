"""Steps of a script that need what only AL2 has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.model.boot import Al2Habit, Al2Use
from eksnglint.model.text import Text
from eksnglint.userdata.collector import Collector

_AL2_ONLY: tuple[tuple[Al2Habit, str], ...] = (
    ("extras", "amazon-linux-extras"),
    ("bootstrap", "/etc/eks/bootstrap.sh"),
    ("kubelet-config", "/etc/kubernetes/kubelet/kubelet-config.json"),
)
# Text that can mention these without needing them: a comment, a message or a removal.
_ONLY_NAMES = r"""(?m)[ \t]#[^\n"']*+$|^[ \t]*+(?:echo|printf|logger|rm -r?f)[ \t][^\n;&|>`(]*+$"""
_TEST = (
    r"(?:(?:\[|\btest)\s++(?:!\s++)?-[efxrsw]|\bcommand -v|\bwhich|\btype|\bhash|\brpm -q)"
    r"""\s++["']?(?:(?:/usr)?/s?bin/)?"""
)
_TELLS_SYSTEMS_APART = (
    r"os-release|system-release|\bnodeadm\b|%\{?amzn|uname -r.{0,200}amzn"
    rf"|{_TEST}(?:dnf\b|/etc/kubernetes/kubelet/config\.json)"
)
_INSTALL = r"(?:sudo )?(?:dnf|yum)\b"
_CONTAINERD_CONFIG = r"""\s*+["']?/etc/containerd/config\.toml"""
_IMAGE_STORE = r"""["']?/var/lib/containerd/?["']?"""


class _Habit(NamedTuple):
    """Regular expressions that recognise a script step which a newer image breaks."""

    step: str
    needs: str  # What else the script must do for the step to matter.
    unless: str  # A sign that the script copes with a newer image.


_RUNTIME_HABITS: dict[Al2Habit, _Habit] = {
    "containerd-1": _Habit(
        r"""\[plugins\.\\?["']io\.containerd\.grpc\.v1\.cri\\?["']\.(?:registry|containerd|cni)""",
        rf"(?:>>|\btee\s++(?:-a|--append)){_CONTAINERD_CONFIG}",
        # A whole file in the old format is migrated as containerd loads it.
        rf"io\.containerd\.cri\.v1|containerd (?:config|--version)"
        rf"|(?:(?<!>)>|\btee){_CONTAINERD_CONFIG}",
    ),
    "cgroup-v1": _Habit(
        r"systemd\.unified_cgroup_hierarchy=(?:0|false)",
        r"\bgrubby\b|\bgrub2-mkconfig\b|set-kernel-arg",
        r"(?i)--remove-args|fail-?cgroupv1",
    ),
    "empty-image-store": _Habit(
        rf"(?m)\brm -\w++ {_IMAGE_STORE}/?\*?(?=\s|$)|\bmount\b.{{0,200}}\s{_IMAGE_STORE}[ \t]*+$",
        r"\bmkfs\b|\brm -\w++ \S?/var/lib/containerd",
        r"\b(?:cp|rsync|mv|tar|ctr|nerdctl)\s|pause",
    ),
}


def al2_uses(script: Text, found: Collector) -> list[Al2Use]:
    return [*_missing_files(script, found), *_runtime_habits(script, found)]


def _runtime_habits(script: Text, found: Collector) -> Iterator[Al2Use]:
    chars = script.chars
    if "containerd" not in chars and "cgroup" not in chars:
        return
    for what, habit in _RUNTIME_HABITS.items():
        step = re.search(habit.step, chars)
        if not step or not re.search(habit.needs, chars):
            continue
        if not re.search(habit.unless, chars) and not re.search(_TELLS_SYSTEMS_APART, chars):
            yield Al2Use(what, found.place(script.locate(*step.span()), "script"))


def _missing_files(script: Text, found: Collector) -> list[Al2Use]:
    """Returns the script's unguarded uses of AL2-only files, in the order that they appear."""
    if not any(word in script.chars for _, word in _AL2_ONLY):
        return []
    if re.search(_TELLS_SYSTEMS_APART, script.chars):
        return []
    script = script.substitute(_ONLY_NAMES, "")
    starts = sorted((script.chars.find(word), what, word) for what, word in _AL2_ONLY)
    used = [(start, what, word) for start, what, word in starts if start >= 0]
    guarded = {word for _, _, word in used if _is_guarded(word, script.chars)}
    # A test that opens a branch or ends the script may guard the other uses too.
    if guarded and re.search(r"\b(?:if|exit)\b", script.chars):
        return []
    return [
        Al2Use(what, found.place(script.locate(start, start + len(word)), word))
        for start, what, word in used
        if word not in guarded
    ]


def _is_guarded(word: str, chars: str) -> bool:
    """Whether the script tests for `word`, or uses it as an alternative to dnf or yum."""
    word = re.escape(word)
    holders = re.findall(rf"""\b(\w++)=["']?{word}""", chars)
    names = "|".join([word, *(rf"\$\{{?{name}\b" for name in holders)])
    patterns = (
        rf"{_TEST}(?:{names})",
        rf"{word}.{{0,200}}\|\|\s*+{_INSTALL}",
        rf"{_INSTALL}.{{0,200}}\|\|\s*+(?:sudo )?{word}",
        rf"\bif (?:! )?{_INSTALL}(?s:.{{0,400}}?){word}",
    )
    return bool(re.search("|".join(patterns), chars))
