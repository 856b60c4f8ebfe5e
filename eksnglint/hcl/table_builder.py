"""Has Lark compile python-hcl2's grammar, and writes the result out as plain data for `lalr`."""

from __future__ import annotations

import json
from typing import Any

import regex
from lark import Lark
from lark.parsers.lalr_analysis import Shift


def lark_parser() -> Lark:
    return Lark.open_from_package("hcl2", "hcl2.lark", parser="lalr", propagate_positions=True)


def build_tables() -> bytes:
    """Compiles the tables, which takes seconds. They are JSON, as Lark's pickle could run code."""
    lark: Any = lark_parser()
    table, by_state = lark.parser.parser.parser.parse_table, lark.parser.lexer.lexers
    lexers = list(dict.fromkeys(by_state.values()))
    rules = {rule: number for number, rule in enumerate(lark.rules)}

    def row(state: int) -> str:
        """Encodes a state: its lexer, then each symbol with its next state or inverted rule."""
        steps = table.states[state].items()
        actions = (
            f"{symbol} {to if verb is Shift else ~rules[to]}" for symbol, (verb, to) in steps
        )
        return " ".join([str(lexers.index(by_state[state])), *actions])

    tables = {
        "terminals": {
            terminal.name: _terminal(terminal.pattern.to_regexp()) for terminal in lark.terminals
        },
        "ignored": lark.lexer_conf.ignore,
        "lexers": [_lexer(lexer) for lexer in lexers],
        "rules": [_rule(rule) for rule in rules],
        "states": [row(state) for state in range(len(table.states))],
        "start": table.start_states["start"],
        "end": table.end_states["start"],
    }
    return json.dumps(tables, separators=(",", ":")).encode()


def _terminal(pattern: str) -> list[str]:
    """Returns a terminal's pattern, and the ASCII characters that a match can start with."""
    starts = (
        character
        for character in map(chr, range(128))
        if regex.match(pattern, character, partial=True)
    )
    return [pattern, "".join(starts)]


def _lexer(lexer: Any) -> list[Any]:
    """Returns a lexer's terminals in the order that they are tried, and its keywords."""
    order = [terminal.name for terminal in lexer.scanner.terminals]
    keywords = {
        name: {terminal.pattern.value: terminal.name for terminal in unless.scanner.terminals}
        for name, unless in lexer.callback.items()
    }
    return [order, keywords]


def _rule(rule: Any) -> list[Any]:
    """Returns a rule's symbol, length and node name, which is empty if its only child is used."""
    symbol, size = str(rule.origin.name), len(rule.expansion)
    is_its_child = size == 1 and not rule.alias and (rule.options.expand1 or symbol == "expr_term")
    return [symbol, size, "" if is_its_child else str(rule.alias or symbol)]
