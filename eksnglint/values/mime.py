"""Builds the MIME archive that the cloudinit provider renders."""

from collections.abc import Iterable

from eksnglint.model.text import HOLE, Text


def multipart(parts: Iterable[tuple[str | None, Text]], boundary: str) -> Text:
    """Each part is a content type, None when unknown, and its content."""
    pieces: list[Text | str] = [
        f'Content-Type: multipart/mixed; boundary="{boundary}"\nMIME-Version: 1.0\n'
    ]
    for content_type, content in parts:
        pieces += [f"\n--{boundary}\nContent-Type: {content_type or HOLE}\n\n", content]
    return Text.join([*pieces, f"\n--{boundary}--\n"])
