"""The pod ports on which the control plane calls well-known charts and add-ons."""

from typing import NamedTuple

from eksnglint.data.tables import load


class ChartPort(NamedTuple):
    port: int
    port_key: str = ""  # The dotted path of the chart value that changes the port.
    switch: str = ""  # The path of the value that turns the webhook or API service off.
    before: tuple[str, int] | None = None  # A version of the chart, and the port until then.


def of_charts() -> dict[str, ChartPort]:
    return {name: ChartPort(**facts) for name, facts in load("ports")["charts"].items()}


def of_addons() -> dict[str, int]:
    ports: dict[str, int] = load("ports")["addons"]
    return ports
