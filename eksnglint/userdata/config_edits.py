"""Kubelet thresholds that a script writes into the configuration file with `jq` or `sed`."""

from __future__ import annotations

import re

from eksnglint.model.platform import OS
from eksnglint.model.setting import Site
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.collector import Collector
from eksnglint.userdata.shell_words import Variables
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, mapping, unknown

_AL2_FILE = "/etc/kubernetes/kubelet/kubelet-config.json"
_AL2023_FILE = "/etc/kubernetes/kubelet/config.json"
# bootstrap.sh writes evictionHard and maxPods itself, over what a script has put there.
_THRESHOLD = re.compile(
    r"""(imageGC(?:High|Low)ThresholdPercent)\\?["']?\]?\s*+[=:]\s*+"""
    rf"""(\d{{1,3}}\b(?!\s*[-+*])|\$\{{?\w+\}}?|{HOLE})"""
)
_EDITOR = re.compile(r"\bjq\s|\bsed\s(?=(?:.*\s)?(?:-[a-zA-Z]*i|--in-place))")
_BRANCH = re.compile(r"^\s*+(?:if|case)\b")
_END_OF_BRANCH = re.compile(r"(?:^|;)\s*+(?:fi|esac)\b")
_GUARD = re.compile(r"\bgrep\b[^;&|]*imageGC")
_ONLY_READS = re.compile(
    r"\s*+(?:(?:export )?\w+=[^\s;&|`(]*+|if (?:! )?grep [^;&|]*+(?:; *then)?)\s*+"
)
_MAY_SET_MORE = re.compile(rf"(?i)eviction|max-?pods|{HOLE}")
_LONGEST_LINE, _MOST_EDITS = 1000, 20


def read_threshold_edits(script: Text, os: OS | None, found: Collector) -> str:
    """Records the threshold edits, and returns the rest of the script, which was not understood."""
    lines = list(re.finditer(r"(?m)^.*\S.*$", script.chars))
    is_plain = all(len(line[0]) < _LONGEST_LINE for line in lines)
    if os is None or not is_plain or script.chars.count("imageGC") > _MOST_EDITS:
        return script.chars
    file = _AL2023_FILE if os is OS.AL2023 else _AL2_FILE
    variables = Variables(script)
    # Unwrap `$(...)` so that the commands inside it are seen too.
    commands = [variables.expand(Text(line[0].replace("$(", "("))).chars for line in lines]
    thresholds: dict[str, Value] = {}
    understood: set[int] = set()
    branches: list[str] = []
    for number, (line, command) in enumerate(zip(lines, commands, strict=True)):
        if _BRANCH.search(command):
            branches.append(command)
        following = "".join(commands[number + 1 : number + 2])
        length = _length_of_edit(command, following, file) if "imageGC" in command else 0
        if length and all(map(_GUARD.search, branches)):
            written = _thresholds(script, *line.span())
            thresholds |= written
            is_whole = all(name in written for name in re.findall(r"imageGC\w+", command))
            if is_whole and not _MAY_SET_MORE.search(command):
                understood.update(range(number, number + length))
        if branches and _END_OF_BRANCH.search(command):
            branches.pop()
    # nodeadm applies a NodeConfig's fields on top of the file.
    for option in found.kubelet.options if os is OS.AL2023 else ():
        thresholds.pop(option.name, None)
    config = Cursor(mapping(thresholds), "script", found.input_of(script))
    found.kubelet.add_config(config.get, "kubelet-config", replaces_eviction=False)
    if not understood:
        return script.chars
    rest = (command for number, command in enumerate(commands) if number not in understood)
    return "\n".join(command for command in rest if not _ONLY_READS.fullmatch(command))


def _length_of_edit(command: str, following: str, file: str) -> int:
    """Returns how many lines an edit of `file` takes, or 0 if the file may not change.

    An edit takes two lines when the next one moves the output of `jq` into place.
    """
    if not (editor := _EDITOR.search(command)) or file not in command[editor.end() :]:
        return 0
    before, after = command[: editor.start()], command[editor.end() :]
    # Skip a conditional edit, unless it only tests whether the setting is already there.
    if re.search(r"&&|\|\|", before) and not _GUARD.search(before):
        return 0
    path = rf"""\s*["']?{re.escape(file)}"""
    # Without a substitution around it, the shell empties the file before jq reads it.
    is_captured = "(" in before and re.search(rf">{path}", after)
    moves = re.compile(rf"\b(?:(?:mv|cp)(?: -f)? \S+|sponge|cat \S+ >){path}")
    if editor[0].startswith("sed") or is_captured or moves.search(after):
        return 1
    return 2 if moves.match(following.strip()) else 0


def _thresholds(script: Text, start: int, end: int) -> dict[str, Value]:
    """Returns the thresholds that a line sets.

    The last match wins, as it is `sed`'s replacement.
    """
    variables, found = Variables(script.slice(0, start)), {}
    for match in _THRESHOLD.finditer(script.chars, start, end):
        amount = variables.expand(script.slice(*match.span(2))).chars
        is_number = re.fullmatch(r"[0-9]{1,3}", amount)
        value = Value(int(amount)) if is_number else unknown("a script computes it")
        if span := script.locate(*match.span()):
            found[match[1]] = value.via(Site(span, None, span, "computed"))
    return found
