"""Masks the words from files that git does not track, before a result reaches the user."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from eksnglint.model.effect import Effect
from eksnglint.model.fact import Record

T = TypeVar("T")

SENSITIVE = "(sensitive)"
WORD = r"""[^\s"'`=:,;\[\]{}()<>/\\|]+"""
# A shorter secret would match inside other words by chance, so it is masked only as a whole word.
_FOUND_INSIDE_WORDS_FROM = 4
_SHORTEST_SECRET_NUMBER = 6  # A shorter one is as likely to be a line or a size.
# These hold our own terms, the names of files, or text that must stay exact.
_UNMASKED_FIELDS = frozenset(
    {"path", "root", "files", "rule", "severity", "kind", "status", "patch", "policies", "event"}
)


class Mask:
    def __init__(self, words: set[str]) -> None:
        """`words` is kept rather than copied, so `add` changes it too."""
        self.words = words
        self._verdicts: dict[str, bool] = {}

    def add(self, words: Iterable[str]) -> None:
        if fresh := set(words) - self.words:
            self.words |= fresh
            self._verdicts.clear()

    def covers(self, text: str) -> bool:
        return bool(self.words) and any(map(self._hides, re.findall(WORD, text)))

    def text(self, text: str) -> str:
        if not self.covers(text):
            return text
        return re.sub(WORD, lambda word: SENSITIVE if self._hides(word[0]) else word[0], text)

    def over(self, result: T) -> T:
        """A copy of some plain data, with every text in it masked."""
        masked: T = self._over(result) if self.words else result
        return masked

    def _over(self, data: Any) -> Any:
        if isinstance(data, str):
            return data if data in get_args(Effect) else self.text(data)
        if hasattr(data, "_asdict"):
            return data._replace(**self._over_fields(data._asdict()))
        if isinstance(data, Record):
            return Record(self._over_fields(data))
        if isinstance(data, tuple | list):
            return type(data)(map(self._over, data))
        if isinstance(data, dict):
            return {self._over(key): self._over(part) for key, part in data.items()}
        is_long_number = isinstance(data, int) and len(str(data)) >= _SHORTEST_SECRET_NUMBER
        return None if is_long_number and str(data) in self.words else data

    def _over_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            name: part if name in _UNMASKED_FIELDS else self._over(part)
            for name, part in fields.items()
        }

    def _hides(self, word: str) -> bool:
        if word not in self._verdicts:
            # A long value that was cut short may end in the first half of a secret.
            self._verdicts[word] = (
                word.rstrip(".") in self.words
                or word in self.words
                or (word.endswith("...") and word != "...")
                or any(
                    secret in word
                    for secret in self.words
                    if len(secret) >= _FOUND_INSIDE_WORDS_FROM
                )
            )
        return self._verdicts[word]
