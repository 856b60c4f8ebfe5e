"""A shell command's words, with the script's own variables filled in."""

from __future__ import annotations

import re
from typing import NamedTuple

from eksnglint.model.text import HOLE, Text

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_QUOTED = rf""""(?:{_SUBSTITUTION}|[^"\\]|\\.)*+"?|'[^']*+'?"""
_COMMAND = re.compile(rf"""(?:{_SUBSTITUTION}|{_QUOTED}|\\.|(?<!\s)#|[^\n;&|#])*+""")
_ASSIGNMENT = rf"""(?<![^\s;&|])(\w++)(\+?)=((?:{_SUBSTITUTION}|{_QUOTED}|[^\s;&|])*+)"""
_EXPANSION = rf"\$\{{(\w+)\}}|\$(\w+)|\$\{{[^{{}}]*+\}}|{_SUBSTITUTION}|\$[(@*{{]"
_BRANCHES = r"\b(?:if|case|for|while)\s|&&|\|\||\(\)"
# Variables that repeat each other grow exponentially.
_LONGEST_VALUE, _MOST_PIECES = 16_384, 100


class Word(NamedTuple):
    text: Text
    may_split: bool  # It has a hole outside quotes, which may stand for several words.


class Variables:
    """What a script has assigned so far. A value that depends on a branch is a hole."""

    def __init__(self, script: Text) -> None:
        self._values: dict[str, Text] = {}
        self._exported = set(re.findall(r"\bexport[ \t]+(\w+)", script.chars))
        branches = re.search(_BRANCHES, script.chars)
        for match in re.finditer(_ASSIGNMENT, script.chars):
            name, written = match[1], script.slice(*match.span(3))
            earlier = self._values.get(name)
            value = _unquoted(self.expand(written))
            if earlier and branches and match.start() > branches.start():
                appends = match[2] or re.search(rf"\$\{{?{name}\b", written.chars)
                value = Text.join([earlier, f" {HOLE}"]) if appends else Text(HOLE)
            elif match[2]:
                value = Text.join([earlier or HOLE, value])
            is_small = len(value.chars) < _LONGEST_VALUE and len(value.pieces) < _MOST_PIECES
            is_array = written.chars.startswith("(")
            self._values[name] = value if is_small and not is_array else Text(HOLE)

    def exported(self, name: str) -> Text | None:
        return self._values.get(name) if name in self._exported else None

    def words(self, script: Text, start: int) -> list[Word]:
        """Returns the words from `start` to the end of the command, with variables expanded."""
        command = _COMMAND.match(script.chars, start)
        assert command
        line = self.expand(script.slice(start, command.end()))
        return [
            Word(_unquoted(line.slice(*word.span())), HOLE in re.sub(_QUOTED, "", word[0]))
            for word in re.finditer(rf"(?:{_QUOTED}|\\.|\S)++", line.chars)
        ]

    def expand(self, text: Text) -> Text:
        parts: list[Text | str] = []
        done, room = 0, _LONGEST_VALUE
        for match in re.finditer(_EXPANSION, text.chars):
            value = self._values.get(match[1] or match[2] or "", Text(HOLE))
            room -= len(value.chars)
            parts += [text.slice(done, match.start()), value if room > 0 else HOLE]
            done = match.end()
        return Text.join([*parts, text.slice(done)])


def _unquoted(word: Text) -> Text:
    """Removes all quotes, even inner ones, as systemd strips those from kubelet arguments."""
    return word.substitute(r"""["'\\]+""", "")
