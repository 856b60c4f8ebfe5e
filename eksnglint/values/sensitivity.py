"""What one job has read that must not be printed.

Three kinds of text are sensitive: a value that is declared so, which is also never evaluated;
user data; and a value that git does not hold. The last is tracked by its words, so it stays
sensitive as a map's key and inside text that is parsed again.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from eksnglint.data import vocabulary
from eksnglint.hcl.scanner import mask_file
from eksnglint.model.mask import WORD, Mask
from eksnglint.model.secrets import redact, redacted_slice
from eksnglint.model.span import InputError, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.values.value import LazyItems, Map, Seq, Value
from eksnglint.workspace.names import HCL_SUFFIXES


class Sensitivity:
    def __init__(
        self, sources: Callable[[], Iterable[Source]] = tuple, mask: Mask | None = None
    ) -> None:
        """`sources` gives the files that the job has read so far."""
        self.mask = mask or Mask(set())
        self._sources = sources
        self._declared: defaultdict[Source, set[Span]] = defaultdict(set)
        self._user_data: defaultdict[Source, set[Span]] = defaultdict(set)

    def declare(self, span: Span) -> None:
        """Marks the text of a value that Terraform treats as sensitive."""
        self._declared[span.source].add(span)

    def is_declared(self, span: Span) -> bool:
        return any(declared.holds(span) for declared in self._declared[span.source])

    def mark_user_data(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self._user_data[span.source].add(span)

    def admit(self, value: Value, name: str = "") -> None:
        """Masks the words of a value that is not in git. `name` is the key that it is set under."""
        for key, text in _texts_in(value, name):
            line = f'{key} = "{text}"'
            is_named_as_secret = len(text) > 3 and "\n" not in text and redact(line) != line
            self._admit_words(text, always=is_named_as_secret)

    def follow(self, arguments: Sequence[Value], result: Value) -> None:
        """Masks the text that a function computes from a sensitive value."""
        made: list[str] = []
        for text in _new_texts_in(result):
            ends = [*(piece.offset for piece in text.pieces[1:]), len(text.chars)]
            made += [text.chars] if not text.pieces else []
            for (start, span, is_verbatim), end in zip(text.pieces, ends, strict=False):
                if is_verbatim and span and span.source.is_private:
                    self._admit_words(text.chars[start:end])
                elif not is_verbatim:
                    made.append(text.chars[start:end])
        given = (text for argument in arguments for _, text in _texts_in(argument, ""))
        if made and any(map(self.mask.covers, given)):
            self._admit_words(" ".join(made))

    def _admit_words(self, text: str, always: bool = False) -> None:
        words = set(re.findall(WORD, text.replace(HOLE, " "))) - self.mask.words
        if not always:
            words = {word for word in words if not vocabulary.is_known(word)}
            for source in self._sources() if words else ():
                words -= set() if source.is_private else _words_of(source)
        self.mask.add(words)

    def excerpt(self, source: Source, start: int, end: int, said: Container[str] = ()) -> str:
        """Returns part of a file, with a star for each character that must not be printed.

        In user data and in files that are not in git, only code, well-known words and the words in
        `said` are shown.
        """
        declared = [(span.start, span.end) for span in self._declared[source]]
        characters = list(redacted_slice(source, start, end, declared))
        guarded = [Span(source, start, end)] if source.is_private else self._user_data[source]
        for span in [span for span in guarded if span.start < end and start < span.end]:
            stretch = source.text, max(span.start, start), min(span.end, end)
            for word in re.compile(WORD).finditer(*stretch):
                is_shown = word[0] in said or vocabulary.is_known(word[0])
                if not is_shown and not _is_code(Span(source, *word.span())):
                    characters[word.start() - start : word.end() - start] = "*" * len(word[0])
        return "".join(characters)

    def replacement(self, replaced: Span, text: str) -> str:
        """Returns a span's replacement text, masking the words that are masked in the old text."""
        shown = set(re.findall(WORD, self.excerpt(*replaced)))
        hidden = set(re.findall(WORD, replaced.text)) - shown

        def starred(word: re.Match[str]) -> str:
            return "*" * len(word[0]) if word[0] in hidden or self.mask.covers(word[0]) else word[0]

        return re.sub(WORD, starred, redact(text))

    def secret_lines(self, source: Source, said: Container[str] = ()) -> set[str]:
        """Returns the stripped lines that contain anything sensitive."""
        shown = self.excerpt(source, 0, len(source.text), said)
        pairs = zip(source.text.split("\n"), shown.split("\n"), strict=True)
        # Lines with only brackets are left out: they reveal nothing, and appear everywhere.
        return {line.strip() for line, stars in pairs if line != stars and re.search(r"\w", line)}


@lru_cache(maxsize=256)
def _words_of(source: Source) -> set[str]:
    return vocabulary.words_in(f"{source.path} {source.text}")


@lru_cache(maxsize=16)
def _code_of(source: Source) -> str:
    """The text of an HCL file without its strings and comments, at the same offsets."""
    with suppress(InputError):
        if source.path.endswith(HCL_SUFFIXES):
            return mask_file(source)[0]
    return ""


def _is_code(word: Span) -> bool:
    return not word.text[0].isdigit() and _code_of(word.source)[word.start : word.end] == word.text


def _members(value: Value) -> Iterator[tuple[str | None, Value]]:
    data = value.data
    if isinstance(data, Seq):
        yield from ((None, member) for member in data.items)
    elif isinstance(data, Map) and not (value.owner and isinstance(data.items, LazyItems)):
        yield from data.items.items()


def _texts_in(value: Value, name: str) -> Iterator[tuple[str, str]]:
    """Each string and number, with the nearest key above it."""
    if isinstance(value.data, Text):
        yield name, value.data.chars
    elif isinstance(value.data, int) and not isinstance(value.data, bool):
        yield name, str(value.data)
    for key, member in _members(value):
        yield from _texts_in(member, key or name)


def _new_texts_in(result: Value) -> Iterator[Text]:
    """Yields the text that a function created. Values that it only passed on have sites."""
    if not result.sites:
        if isinstance(result.data, Text):
            yield result.data
        for _, member in _members(result):
            yield from _new_texts_in(member)
