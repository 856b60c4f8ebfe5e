"""What a change to each setting does to nodes, and what the things a group refers to depend on."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from eksnglint.data.tables import load
from eksnglint.model.effect import Effect


class TypeFacts(NamedTuple):
    # The settings that have each effect. A dotted path includes everything below it.
    effects: Mapping[Effect, Sequence[str]] = {}
    otherwise: Effect = "unknown"
    why: Mapping[str, str] = {}  # By setting, or else by effect.
    kept: Sequence[str] = ()  # Deleting one of these from the code leaves the old value.
    implied: Mapping[str, Any] = {}  # What a kept setting is if it was never given.
    unset: Mapping[str, Any] = {}  # Values that are the same as leaving a setting out.
    # The table and name of the API schema, whose defaults also count as unset.
    schema: Sequence[str] = ()
    counts_when_empty: Sequence[str] = ()  # Settings for which empty differs from unset.
    durations: Sequence[str] = ()  # Settings for which "1h" equals "60m".
    sets: Sequence[str] = ()  # Lists whose order does not count. `*` stands for all.

    def effect_of(self, path: Sequence[str]) -> Effect:
        starts = {".".join(path[: length + 1]) for length in range(len(path))}
        found = (effect for effect, names in self.effects.items() if starts.intersection(names))
        return next(found, self.otherwise)


@cache
def facts_of(type: str) -> TypeFacts:
    return TypeFacts(**load("changes")["types"][type])


def name_of(path: Sequence[str]) -> str:
    """What a report calls a setting."""
    dotted = ".".join(path)
    for pattern, name in load("changes")["names"].items():
        if found := re.fullmatch(pattern, dotted):
            return found.expand(name)
    return dotted


def replacing_arguments(resource_type: str) -> list[str] | None:
    """The dotted paths of the arguments that replace a resource, if they are known."""
    found: list[str] | None = load("changes")["replaced_by"].get(resource_type)
    return found


def unset_arguments() -> Mapping[str, Any]:
    """Returns, for arguments that replace a resource, the values that equal being unset."""
    found: Mapping[str, Any] = load("changes")["same_as_unset"]
    return found


def inputs_behind(source: str, output: str) -> list[str] | str | None:
    """The inputs that decide a well-known module's output, or the one that it merely repeats.

    Each is a dotted path, or several with `|` between them, of which the first that is set counts.
    """
    address = re.sub(r"\?.*?(?=//|$)", "", source)
    for module, outputs in load("changes")["module_outputs"].items():
        for pattern, inputs in outputs.items() if re.search(f"{module}$", address) else ():
            if found := re.fullmatch(pattern, output):
                is_repeated = isinstance(inputs, str)
                return found.expand(inputs) if is_repeated else list(map(found.expand, inputs))
    return None
