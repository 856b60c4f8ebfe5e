"""Runs the parser tables that Lark has built.

Importing Lark and loading its own form of them took half of a small run.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

# (rule or token name, start, end, children): python-hcl2's positioned tree, as plain tuples.
Tree = tuple[str, int, int, tuple[Any, ...]]
# What a symbol adds to its parent's children, and the text that it covers. Empty ones start at -1.
_Item = tuple[list[Tree], int, int]
# A terminal's name, its pattern, and the names of the matches that are keywords.
_Terminal = tuple[str, re.Pattern[str], dict[str, str] | None]

_NOISE = frozenset({"new_line_or_comment", "COMMA", "EQ", "COLON", "DOT", "QMARK", "LPAR", "RPAR",
    "LBRACE", "RBRACE", "LSQB", "RSQB", "FOR", "IN", "IF", "FOR_OBJECT_ARROW", "ATTR_SPLAT",
    "FULL_SPLAT_START", "COLONS"})  # fmt: skip
_LEAVES = frozenset({"identifier", "keyword", "literal_value", "int_lit", "float_lit", "string",
    "binary_operator"})  # fmt: skip
_END = "$END"


class GrammarError(Exception):
    def __init__(self, offset: int, length: int) -> None:
        self.offset, self.length = offset, length


class Machine:
    def __init__(self, tables: bytes) -> None:
        self._tables = json.loads(tables)
        # Few of the states and terminals are ever needed, so each is unpacked on first use.
        self._actions = cache(self._unpack_actions)
        self._may_start = cache(self._terminals_for)
        self._after_handing_up = cache(self._hand_up)

    def parse(self, text: str) -> Tree:
        rules, last = self._tables["rules"], self._tables["end"]
        states: list[int] = [self._tables["start"]]
        items: list[_Item] = []
        actions, after_handing_up = self._actions, self._after_handing_up
        for name, start, end in self._tokens(text, states):
            while (action := actions(states[-1]).get(name)) is not None and action < 0:
                symbol, size, node = rules[~action]
                if not node:
                    states[-1] = after_handing_up(states[-2], states[-1], name)
                    continue
                first = len(items) - size
                items[first:] = [_reduced(node, items[first:])]
                states[first + 1 :] = [actions(states[first])[symbol]]
                if name == _END and states[-1] == last:
                    body: Tree = items[0][0][0][3][0]
                    return body
            if action is None:
                raise GrammarError(start, end - start)
            states.append(action)
            items.append(([] if name in _NOISE else [(name, start, end, ())], start, end))
        raise GrammarError(len(text), 0)

    def _hand_up(self, below: int, top: int, token: str) -> int:
        """Returns the state after the rules that build no node, one for each precedence level."""
        while (action := self._actions(top).get(token, 0)) < 0:
            symbol, _, node = self._tables["rules"][~action]
            if node:
                break
            top = self._actions(below)[symbol]
        return top

    def _unpack_actions(self, state: int) -> dict[str, int]:
        _, *words = self._tables["states"][state].split()
        return dict(zip(words[::2], map(int, words[1::2]), strict=True))

    def _tokens(self, text: str, states: list[int]) -> Iterator[tuple[str, int, int]]:
        """Yields the tokens. Which terminals can match depends on the parser's current state."""
        ignored, may_start, length = self._tables["ignored"], self._may_start, len(text)
        start = at = 0
        while at < length:
            for name, pattern, keywords in may_start(states[-1], text[at]):
                if match := pattern.match(text, at):
                    end = match.end()
                    if name not in ignored:
                        start = at
                        yield keywords.get(match[0], name) if keywords else name, at, end
                    at = end
                    break
            else:
                raise GrammarError(at, 1)
        yield _END, start, start

    def _terminals_for(self, state: int, character: str) -> list[_Terminal]:
        lexer = int(self._tables["states"][state].partition(" ")[0])
        order, keywords = self._tables["lexers"][lexer]
        terminals = self._tables["terminals"]
        return [
            (name, re.compile(terminals[name][0]), keywords.get(name))
            for name in order
            if character in terminals[name][1] or not character.isascii()
        ]


def _reduced(name: str, parts: list[_Item]) -> _Item:
    children, start, end = parts[0] if parts else ([], -1, 0)
    for more, part_start, part_end in parts[1:]:
        children += more  # In place, so that long lists take linear time.
        if part_start >= 0:
            start, end = part_start if start < 0 else start, part_end
    if name in _NOISE:
        return [], start, end
    if name[0] == "_":  # A helper rule has no node of its own.
        return children, start, end
    node = name, start if start > 0 else 0, end, () if name in _LEAVES else tuple(children)
    return [node], start, end
