"""Shell user data: the call of bootstrap.sh, and signs of what else a script does."""

from __future__ import annotations

import re

from eksnglint.model.boot import InstanceStore
from eksnglint.model.platform import OS
from eksnglint.model.setting import Site
from eksnglint.model.text import HOLE, LINE_WITH_LEADING_HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.userdata.shell_words import Variables
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, mapping, unknown

_KUBELET_MAX_PODS = 110
_COMMENT = r"(?m)^[ \t]*+#.*$"
_CALL = (
    r"(?m)(?:^|[;&|]|\b(?:then|else|do)\b)[ \t]*+"
    r"(?:(?:sudo|exec|env|(?:/usr)?(?:/bin/)?(?:ba)?sh|-\w+|\w+=[^\s;&|]*+)[ \t]++){0,8}+"
    r"""(["']?/etc/eks/bootstrap\.sh["']?)(?![\w.])"""
)
_RUNS_UNSEEN_CODE = r"nodeadm|\|\s*+(?:sudo\s++)?(?:ba)?sh\b|aws s3 cp"
# A script that touches these can give the kubelet any setting.
_REWRITES_KUBELET = (
    r"kubelet-config\.json|/etc/kubernetes/kubelet|kubelet\.service|/etc/eks/kubelet"
    r"|\b(?:sed|patch|awk|perl)\b[^\n]{0,400}bootstrap\.sh"
)
_JOINS = (
    r"(?i)bootstrap|nodeadm|kubeadm|kubelet\b|join|\.(?:sh|py)\b|ansible|chef|puppet|salt-"
    r"|(?m:^[ \t]*+(?:sudo )?(?:\.[/ ]|source |eval |/opt/|/usr/local/))"
)
# Commands that may name a joining step, but cannot run one.
_ONLY_EDITS = r"(?m)^[ \t]*+(?:sed|cat|echo|export|mkdir|chmod)[ \t][^\n;&|]*+$"
_DISKS = r"(?i)nvme|mdadm|\blvm|[pv][vg]create|local[-_]disks|instance.storage|/dev/md"
_MOVES_KUBELET = re.compile(
    r"(?m)^.*(?:\b(?:mount|ln|fstab)\b.*/var/lib/kubelet|/var/lib/kubelet.*fstab)(?!/(?:plugins|pods/)).*$"
    r"|^[ \t]*(?:\S*/)?setup-local-disks\s+raid(?!.*--no-bind-kubelet).*$"
)
_MAX_PODS_EXPORT = (
    r"""\b(?:export )?(?:KUBELET_EXTRA_ARGS=[^\n]{0,500}--max-pods|USE_MAX_PODS=\\?["']?false)"""
)
_EDITOR = r"\b(?:sed|awk|perl|jq)\b"
_SETS_LIMIT = re.compile(r"KUBELET_|max-pods|maxPods|MAX_PODS")


def read_script(script: Text, os: OS | None, found: Collector) -> None:
    script = script.substitute(_COMMENT, "").substitute(r"\\\n", " ")
    chars = script.chars
    if re.search(LINE_WITH_LEADING_HOLE, chars) or re.search(_RUNS_UNSEEN_CODE, chars):
        found.complete = False
    found.may_join |= bool(re.search(_JOINS, re.sub(_ONLY_EDITS, "", chars)))
    unread = chars
    if "imageGC" in chars:
        from eksnglint.userdata.config_edits import read_threshold_edits

        unread = read_threshold_edits(script, os, found)
    found.kubelet.has_unknowns |= bool(re.search(_REWRITES_KUBELET, unread))
    if os is OS.AL2023:
        from eksnglint.userdata.al2_leftovers import al2_uses

        found.al2_uses += al2_uses(script, found)
    calls = list(re.finditer(_CALL, chars))
    # A script that also mentions nodeadm is assumed to choose between the two by image.
    if calls and "nodeadm" not in chars:
        found.bootstrap_call = found.place(script.locate(*calls[0].span(1)), "bootstrap.sh")
    if len(calls) > 1:  # A condition picks one of the calls, so no setting is sure to apply.
        found.complete = False
    elif calls and os is not OS.AL2023:  # On AL2023 bootstrap.sh is a stub.
        _read_call(script, calls[0].end(), found)
    export = re.search(_MAX_PODS_EXPORT, chars)
    if export and not calls and not _overrides_arguments(chars):
        found.max_pods_export = found.place(script.locate(*export.span()), "--max-pods")
    if re.search(_DISKS, chars):
        found.store = found.store._replace(mentioned=True)
        if moved := next(filter(None, map(_MOVES_KUBELET.search, _short_lines(chars))), None):
            at = chars.find(moved[0].strip())
            place = found.place(script.locate(at, at + len(moved[0].strip())), "script")
            builds = "mdadm" in chars or "mkfs" in chars
            holds_images = "containerd" in chars or "setup-local-disks" in chars
            found.store = InstanceStore(found.store.built_in, place, holds_images, True, builds)


def _short_lines(chars: str) -> list[str]:
    """Drops very long lines, on which patterns with two wildcards would take quadratic time."""
    return [line for line in chars.splitlines() if len(line) < 1000]


def _overrides_arguments(chars: str) -> bool:
    """Whether an edit takes effect after bootstrap.sh has parsed the arguments from EKS."""
    edits = [line for line in chars.splitlines() if re.search(_EDITOR, line)]
    # `set -o errexit` is at the top of bootstrap.sh, so a value inserted there is overwritten.
    is_late = any("bootstrap.sh" in line and "set -o" not in line for line in edits)
    return is_late or "kubelet.service" in chars or any(map(_SETS_LIMIT.search, edits))


def _read_call(script: Text, start: int, found: Collector) -> None:
    variables = Variables(script.slice(0, start))
    words = iter(variables.words(script, start))
    flags = variables.exported("KUBELET_EXTRA_ARGS")
    uses_max_pods = variables.exported("USE_MAX_PODS")
    positional = []
    for word in words:
        option = word.text.chars
        if not option.startswith("--") or "=" in option:
            positional.append(word)
        elif (value := next(words, None)) and option == "--kubelet-extra-args":
            flags = value.text  # The last one wins.
        elif value and option == "--use-max-pods":
            uses_max_pods = value.text
        elif value and option == "--local-disks":
            place = found.place(word.text.locate(0, len(option)), option)
            found.store = found.store._replace(
                built_in=place if value.text.chars.startswith("raid") else None,
                holds_images=True,
                mentioned=True,
            )
    # One positional argument is the cluster's name. Any further unknown word may be more options.
    if len(positional) > 1 and any(word.may_split for word in positional):
        found.complete = False
    if flags:
        found.kubelet.add_flags(flags, found.place)
    if uses_max_pods and uses_max_pods.chars != "true":
        _leave_max_pods_to_the_kubelet(uses_max_pods, found)


def _leave_max_pods_to_the_kubelet(switch: Text, found: Collector) -> None:
    """Records the kubelet's default pod limit, as bootstrap.sh sets none. A flag still wins."""
    if span := switch.locate(0, len(switch.chars)):
        is_sure = found.complete and not found.kubelet.has_unknowns and HOLE not in switch.chars
        limit = Value(_KUBELET_MAX_PODS) if is_sure else unknown("a script may set it")
        fields = mapping({"maxPods": limit.via(Site(span, None, span, "computed"))})
        config = Cursor(fields, "bootstrap.sh", found.input_holding(span))
        found.kubelet.add_config(config.get, "kubelet-config", replaces_eviction=False)
