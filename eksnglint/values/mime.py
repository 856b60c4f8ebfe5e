"""Builds the MIME archive that the cloudinit provider renders."""

from collections.abc import Iterable
from itertools import chain, repeat

from eksnglint.model.text import HOLE, Text
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import hole

Part = tuple[str | None, Text]  # A content type, None when unknown, and its content.
_HEADERS = {
    "filename": "Content-Disposition: attachment; filename=",
    "merge_type": "X-Merge-Type: ",
}


def declared_parts(declared: Cursor) -> list[Part]:
    """The provider's `part` blocks, with a hole for any that cannot be seen."""
    parts: list[Part] = [
        (
            part.get("content_type").string().otherwise("text/plain").value,
            part.get("content").text(),
        )
        for part in declared.children()
    ]
    unseen = [hole(declared.value, None)] if declared.value and declared.partial else []
    return [*parts, *((None, text) for text in unseen)]


def further_headers(declared: Cursor) -> list[str]:
    """Returns each part's other MIME headers. No rule reads them, but they change the user data."""
    return [
        "".join(
            f"{header}{value}\n"
            for key, header in _HEADERS.items()
            if (value := part.get(key).text().shown())
        )
        for part in declared.children()
    ]


def multipart(parts: Iterable[Part], boundary: str, headers: Iterable[str] = ()) -> Text:
    pieces: list[Text | str] = [
        f'Content-Type: multipart/mixed; boundary="{boundary}"\nMIME-Version: 1.0\n'
    ]
    for (content_type, content), more in zip(parts, chain(headers, repeat("")), strict=False):
        pieces += [f"\n--{boundary}\nContent-Type: {content_type or HOLE}\n{more}\n", content]
    return Text.join([*pieces, f"\n--{boundary}--\n"])
