"""Numbers, and Kubernetes quantities and versions."""

import re

Minor = tuple[int, int]  # A version such as Kubernetes' 1.33.

GIB = 2**30
_UNITS = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_UNITS |= {"Ki": 2**10, "Mi": 2**20, "Gi": GIB, "Ti": 2**40}


def parse_number(text: str) -> int | float:
    """Parses a number. A very long integer, which Python refuses, becomes a float or infinity."""
    return int(text) if len(text) <= 300 and text.lstrip("+-").isdecimal() else float(text)


def parse_bytes(quantity: str) -> float | None:
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?)([A-Za-z]*)", quantity.strip())
    return float(match[1]) * _UNITS[match[2]] if match and match[2] in _UNITS else None


def parse_percent(text: str) -> float | None:
    match = re.fullmatch(r"(\d{1,3}(?:\.\d+)?)%", text.strip())
    return float(match[1]) if match else None


def parse_minor_version(text: str | None) -> Minor | None:
    match = re.match(r"v?(\d{1,4})\.(\d{1,4})(?!\d)", text or "")
    return (int(match[1]), int(match[2])) if match else None


def parse_release(text: str | None) -> tuple[int, int, int] | None:
    """Parses an exact version, such as v1.5.2 or 1.39.0-4b5e8f. Returns None for a range."""
    match = re.fullmatch(r"v?(\d{1,4})\.(\d{1,4})\.(\d{1,4})(?:[-+][\w.-]+)?", text or "")
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
