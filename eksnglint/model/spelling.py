"""Finds the name that a mistyped one was meant to be."""

import re
from collections.abc import Iterable


def _letters(name: str) -> str:
    return re.sub(r"[-_. ]", "", name).lower()


def _distance(word: str, other: str) -> int:
    """Returns the edit distance between two words, counting a swap of neighbours as one edit."""
    before: list[int] = []
    previous = list(range(len(other) + 1))
    for i, letter in enumerate(word, 1):
        row = [i]
        for j, theirs in enumerate(other, 1):
            cost = min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (letter != theirs))
            if i > 1 and j > 1 and letter == other[j - 2] and theirs == word[i - 2]:
                cost = min(cost, before[j - 2] + 1)
            row.append(cost)
        before, previous = previous, row
    return previous[-1]


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The one known name that differs only by case, separators or a slip of a letter or two."""
    letters = _letters(name)
    allowed = 0 if len(letters) < 4 else 1 if len(letters) < 7 else 2
    close = sorted(
        (distance, candidate)
        for candidate in known
        if abs(len(theirs := _letters(candidate)) - len(letters)) <= allowed
        and len(set(letters).difference(theirs)) <= allowed  # Far cheaper than the distance.
        and (distance := _distance(letters, theirs)) <= allowed
    )
    return close[0][1] if close and (len(close) == 1 or close[0][0] < close[1][0]) else None


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Returns a looser guess than `near_miss`, which is good for a hint but never for a fix."""
    from difflib import get_close_matches

    names = sorted(known)
    containing = [other for other in names if len(name) > 3 and other.endswith(f"_{name}")]
    guesses = containing if len(containing) == 1 else get_close_matches(name, names, 1, 0.75)
    return near_miss(name, names) or next(iter(guesses), None)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    guess = nearest(name, known)
    return f"; did you mean {guess}?" if guess else ""
