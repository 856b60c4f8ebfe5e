"""The ways to write a kubelet setting, so that advice uses the one the author does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from eksnglint.model.setting import Place

Notation = Literal["flags", "kubelet-config", "bottlerocket"]


class Speller(NamedTuple):
    notations: Mapping[Place, Notation]
    quotes_numbers: bool

    def gc_thresholds(self, like: Place, high: int, low: int) -> str:
        match self.notations.get(like):
            case "flags":
                return f"--image-gc-high-threshold={high} --image-gc-low-threshold={low}"
            case "bottlerocket":
                equals, quote = _equals(like), '"' if self.quotes_numbers else ""
                return (
                    f"image-gc-high-threshold-percent{equals}{quote}{high}{quote} and "
                    f"image-gc-low-threshold-percent{equals}{quote}{low}{quote}"
                )
        return f"imageGCHighThresholdPercent: {high} and imageGCLowThresholdPercent: {low}"

    def hard_eviction(self, like: Place, signal: str, threshold: str) -> str:
        match self.notations.get(like):
            case "flags":
                return f"{signal}<{threshold}"
            case "bottlerocket":
                return f'"{signal}"{_equals(like)}"{threshold}"'
        return f"{signal}: {threshold}"

    def grace_period(self, like: Place, signal: str, period: str) -> str:
        match self.notations.get(like):
            case "flags":
                return f"--eviction-soft-grace-period={signal}={period}"
            case "bottlerocket":
                table = "[settings.kubernetes.eviction-soft-grace-period]"
                return f'"{signal}" = "{period}" under {table}'
        return f"{signal}: {period} under evictionSoftGracePeriod"


def _equals(place: Place) -> str:
    """Returns ": " for YAML, in which eksctl takes Bottlerocket's settings, and " = " for TOML."""
    return ": " if place.sites and place.sites[0].syntax == "yaml" else " = "
