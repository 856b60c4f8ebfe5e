"""One way in which a chart or a folder reaches a cluster, and what rendering it gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from eksnglint.model.span import Notice, Span
from eksnglint.values.value import Value


class Release(NamedTuple):
    """What Helm is given besides the chart."""

    values: Value
    name: str = ""
    namespace: str = ""
    # `name=123` for each number that is given by --set, as a file would make it a float.
    integers: tuple[str, ...] = ()
    uses_chart_values: bool = True


class Installation(NamedTuple):
    name: str  # Of its environment.
    folder: str  # A chart, a kustomization, or plain manifests.
    where: Span
    release: Release | None = None
    # Fields of a kustomization that is laid over the folder, or over the chart's output.
    overlay: Value | None = None
    variables: Value | None = None  # Those that Flux substitutes.
    cluster: str = ""  # Where it is installed, if the installer says so.
    files: tuple[str, ...] = ()  # Those that it takes values from.


@dataclass
class Rendering:
    documents: list[Value] = field(default_factory=list)
    # Values that reach no template here, such as those for a dependency that is not vendored.
    unused_values: list[Value] = field(default_factory=list)
    unchecked: list[Notice] = field(default_factory=list)
    files: set[str] = field(default_factory=set)  # Those that it was made from, by real path.
    is_open: bool = False  # What is out of view may add what seems to be missing.
