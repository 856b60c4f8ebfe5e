"""Numeric and network functions."""

from __future__ import annotations

import math
from typing import Any

from eksnglint.terraform.functions.registry import plain, seq_of
from eksnglint.terraform.operators import rounded
from eksnglint.values.convert import to_int, to_number, to_str
from eksnglint.values.value import InvalidValue


def _parseint(text: str, base: int) -> int:
    if not text.lstrip("+-").isalnum():
        raise InvalidValue("the text is not a whole number")
    return int(text, base)


def _sum(numbers: list[int | float]) -> int | float:
    if not numbers:
        raise InvalidValue("an empty list has no sum")
    return rounded(sum(numbers))


def _network(prefix: str) -> Any:
    import ipaddress

    if "/" not in prefix:
        raise InvalidValue("a CIDR prefix is needed")
    return ipaddress.ip_network(prefix, strict=False)


def _subnet(network: Any, offset: int, length: int) -> str:
    if length > network.max_prefixlen or not 0 <= offset < network.num_addresses:
        raise InvalidValue("the subnet does not fit in the prefix")
    return f"{network[offset]}/{length}"


def _cidrsubnet(prefix: str, bits: int, position: int) -> str:
    network = _network(prefix)
    return _subnet(network, position * (network.num_addresses >> bits), network.prefixlen + bits)


def _cidrsubnets(prefix: str, *widths: int) -> list[str]:
    network, offset, subnets = _network(prefix), 0, []
    for bits in widths:
        size = network.num_addresses >> bits
        offset = -(-offset // size) * size
        subnets.append(_subnet(network, offset, network.prefixlen + bits))
        offset += size
    return subnets


plain("abs", abs, to_number)
plain("ceil", math.ceil, to_number)
plain("floor", math.floor, to_number)
plain("log", lambda amount, base: math.log(amount) / math.log(base), to_number)
plain("max", lambda *numbers: max(numbers), to_number)
plain("min", lambda *numbers: min(numbers), to_number)
plain("pow", math.pow, to_number)
plain("signum", lambda amount: (amount > 0) - (amount < 0), to_number)
plain("parseint", _parseint, to_str, to_int)
plain("sum", _sum, lambda value: [to_number(item) for item in seq_of(value).items])
plain("cidrhost", lambda prefix, host: str(_network(prefix)[host]), to_str, to_int)
plain("cidrnetmask", lambda prefix: str(_network(prefix).netmask), to_str)
plain("cidrsubnet", _cidrsubnet, to_str, to_int)
plain("cidrsubnets", _cidrsubnets, to_str, to_int)
