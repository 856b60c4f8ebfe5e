"""Shell user data: the call of bootstrap.sh, and signs of what else a script does."""

from __future__ import annotations

import re
import shlex

from eksnglint.model.boot import InstanceStore
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.collector import Collector

_COMMENT = re.compile(r"(?m)^[ \t]*#.*$")
_CALL = re.compile(
    r"(?m)(?:^|[;&|]|\bthen\b|\bdo\b)[ \t]*(?:(?:sudo|exec|bash|sh|/bin/bash|-\w+|\w+=\S*)[ \t]+)*+"
    r"(/etc/eks/bootstrap\.sh)(?![\w.])"
)
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*(?:export[ \t]+)?(\w+)=("[^"]*"|'[^']*'|\S*)""")
_COMMAND = re.compile(r"""(?:\$\([^()]*\)|[^"'\n;&|#]|"(?:[^"\\]|\\.)*"|'[^']*')*+""")
_EXPANSION = re.compile(r"\$\{(\w+)\}|\$(\w+)|\$\{[^{}]*\}|\$\([^()]*\)|`[^`]*`")
_WHOLE_LINE_HOLE = re.compile(rf"(?m)^[ \t]*{HOLE}")
# A script that touches these can set anything.
_REWRITES_KUBELET = re.compile(
    r"kubelet-config\.json|/etc/kubernetes/kubelet|kubelet\.service|/etc/eks/kubelet|nodeadm"
    r"|(?:sed|source|patch)\b[^\n]{0,400}bootstrap\.sh|\|\s*(?:ba)?sh\b|aws s3 cp"
)
_JOINS = re.compile(r"(?i)bootstrap|nodeadm|kubeadm|kubelet\b|\.sh\b|ansible|chef|puppet")
_DISKS = re.compile(r"(?i)nvme|mdadm|\blvm|[pv][vg]create|local[-_]disks|instance.storage|/dev/md")
_MOVES_KUBELET = re.compile(
    r"(?m)^.*(?:\b(?:mount|ln|fstab)\b.*/var/lib/kubelet|/var/lib/kubelet.*fstab)(?!/(?:plugins|pods/)).*$"
    r"|^[ \t]*(?:\S*/)?setup-local-disks\s+raid.*$"
)
_MAX_PODS_EXPORT = re.compile(
    r"(?:export\s+)?(?:KUBELET_EXTRA_ARGS=[^\n]{0,2000}--max-pods|USE_MAX_PODS=)"
)
_APPENDS_ARGUMENTS = re.compile(
    r"(?m)^.*\b(?:sed|awk|perl|jq)\b.*(?:KUBELET_|max-pods|maxPods|MAX_PODS).*$"
)


def read_script(script: Text, found: Collector) -> None:
    script = script.substitute(_COMMENT, "").substitute(re.compile(r"\\\n"), " ")
    chars = script.chars
    if _WHOLE_LINE_HOLE.search(chars) or _REWRITES_KUBELET.search(chars):
        found.complete = False
    found.may_join |= bool(_JOINS.search(chars))
    calls = list(_CALL.finditer(chars))
    for call in calls:
        found.bootstrap_call = found.place(script.locate(*call.span(1)), "bootstrap.sh")
        # Of several calls, a condition picks one: no setting is sure to apply.
        if len(calls) == 1:
            _read_call(script, call.end(), found)
        else:
            found.complete = False
    export = _MAX_PODS_EXPORT.search(chars)
    if export and not calls and not _APPENDS_ARGUMENTS.search(chars):
        found.max_pods_export = found.place(script.locate(*export.span()), "--max-pods")
    if _DISKS.search(chars):
        found.store = found.store._replace(mentioned=True)
        if moved := next(filter(None, map(_MOVES_KUBELET.search, _short_lines(chars))), None):
            at = chars.find(moved[0].strip())
            place = found.place(script.locate(at, at + len(moved[0].strip())), "script")
            builds = "mdadm" in chars or "mkfs" in chars
            holds_images = "containerd" in chars or "setup-local-disks" in chars
            found.store = InstanceStore(found.store.built_in, place, holds_images, True, builds)


def _short_lines(chars: str) -> list[str]:
    """Patterns with two wildcards would take quadratic time on a very long line."""
    return [line for line in chars.splitlines() if len(line) < 1000]


def _read_call(script: Text, start: int, found: Collector) -> None:
    command = _COMMAND.match(script.chars, start)
    assert command
    arguments = _expand(script.slice(start, command.end()), script.slice(0, start))
    try:
        words = shlex.split(arguments.chars)
    except ValueError:
        found.complete = False
        return
    at = 0
    for position, word in enumerate(words):
        before = words[position - 1] if position else ""
        if before == "--kubelet-extra-args":
            at = (
                arguments.chars.index(before, at) + len(before)
                if before in arguments.chars[at:]
                else at
            )
            found.kubelet.add_flags(_as_written(word, arguments, at), found.place)
        elif before == "--local-disks":
            place = found.place(_as_written(before, arguments, 0).locate(0, len(before)), before)
            found.store = found.store._replace(
                built_in=place if word.startswith("raid") else None,
                holds_images=True,
                mentioned=True,
            )
        elif HOLE in word and position and not before.startswith("--"):
            found.complete = False


def _expand(arguments: Text, earlier: Text) -> Text:
    """Fill in variables that the script sets exactly once. Anything else becomes a hole."""
    assigned: dict[str, Text | None] = {}
    for match in _ASSIGNMENT.finditer(earlier.chars):
        quote = match[2][:1] in ("'", '"')
        value = earlier.slice(match.start(2) + quote, match.end(2) - quote)
        changes_later = f"{match[1]}+=" in earlier.chars or match[1] in assigned
        assigned[match[1]] = None if changes_later else value.substitute(_EXPANSION, HOLE)
    parts: list[Text | str] = []
    done = 0
    for match in _EXPANSION.finditer(arguments.chars):
        known = assigned.get(match[1] or match[2] or "")
        parts += [arguments.slice(done, match.start()), HOLE if known is None else known]
        done = match.end()
    return Text.join([*parts, arguments.slice(done)])


def _as_written(word: str, arguments: Text, start: int) -> Text:
    """A word that `shlex` unquoted, with each of its parts traced back to the script."""
    parts: list[Text | str] = []
    for part in re.findall(r"\s+|[^\s=,]+|[=,]", word):
        at = arguments.chars.find(part, start)
        if at < 0 or part.isspace():
            parts.append(Text.computed(part, arguments.locate(start, start + 1)))
        else:
            parts.append(arguments.slice(at, start := at + len(part)))
    return Text.join(parts)
