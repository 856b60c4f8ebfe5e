"""Words that cannot be secrets: numbers, AWS identifiers, and the words of our own data files."""

import os
import re
from functools import cache

from eksnglint.data import catalogue
from eksnglint.model.mask import WORD

_PLAIN = (
    r"[-+*#&!?.$%~@^]{0,4}|-?v?\d{1,6}(?:\.\d{1,4}){0,2}(?:-20\d{6})?(?:[%hms]|[KMGT]i?)?"
    r"|[a-z][a-z\d-]{1,11}\.(?:\d{0,3}x?large|nano|micro|small|medium|metal[\w-]{0,6})"
    r"|(?:AL2|AL2023|BOTTLEROCKET|WINDOWS)_\w{1,30}|(?:ami|sg|subnet|vpc|lt)-[0-9a-f]{8,17}"
    r"|(?:xvd|sd)[a-z]{1,2}\d?|[a-z]{2}(?:-[a-z]{3,9}){1,2}-\d[a-z]?"
    r"|[a-zA-Z]|--[a-z][a-z-]*"  # A letter, or the name of a flag.
    r"|prod(?:uction)?|stag(?:e|ing)|dev(?:elopment)?|test|qa|uat|sandbox"
)


def words_in(text: str) -> set[str]:
    """Each word, and each part of one such as `settings.kubernetes`."""
    words = set(re.findall(WORD, text))
    return words.union(*(word.strip("-$").split(".") for word in words))


def is_known(word: str) -> bool:
    if re.fullmatch(_PLAIN, word):
        return True
    parts = word.strip("-$").split(".")
    return word in _our_words() or all(part in _our_words() for part in parts)


@cache
def _our_words() -> set[str]:
    folder, texts = os.path.dirname(__file__), catalogue.pages()
    for name in os.listdir(folder):
        if name.endswith(".json"):
            with open(os.path.join(folder, name), "rb") as file:
                texts.append(file.read())
    return words_in(b"\n".join(texts).decode())
