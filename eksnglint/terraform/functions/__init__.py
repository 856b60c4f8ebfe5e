"""Terraform's pure functions. Importing a topic registers its functions."""

from eksnglint.terraform.functions import (  # noqa: F401
    encoding,
    files,
    formatting,
    lists,
    maps,
    numbers,
    patterns,
    strings,
    types,
)
from eksnglint.terraform.functions.registry import FUNCTIONS

__all__ = ["FUNCTIONS"]
