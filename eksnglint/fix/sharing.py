"""Finds other code in a job's own files that an edit would affect.

Each public method returns an objection, or "" if nothing else is affected.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from eksnglint.model.group import NodeGroup
from eksnglint.model.setting import Place
from eksnglint.model.span import Span
from eksnglint.terraform.graph import Graph, Use
from eksnglint.values.usage import Usage

# Resources that launch instances from a template.
_LAUNCHERS = ("aws_instance", "aws_spot_instance_request", "aws_spot_fleet_request",
    "aws_ec2_fleet", "aws_batch_compute_environment", "aws_autoscaling_group")  # fmt: skip


class Sharing:
    def __init__(self, graph: Graph, declarations: Iterable[Span], usage: Usage) -> None:
        """`declarations` are the module calls and groups whose use of a value is modelled."""
        self._graph, self._usage, self._declarations = graph, usage, set(declarations)

    def of_entry(self, entry: Span, key: str) -> str:
        """Objects if any expression outside the entry may read a key of this name from a map."""
        reads = (read.span for read in self._graph.reads_of(key))
        read = next((span for span in reads if not entry.holds(span)), None)
        return f"{read.path}:{read.line} may read {key} too" if read else ""

    def of_keys(self, place: Place, keys: Iterable[str], group: NodeGroup | None) -> str:
        """Objects if another use of the same local or variable reads one of the changing keys."""
        outer = group.place.lineage() if group else []
        steps = [step for step in place.lineage() if not any(step is place for place in outer)]
        way = [site.entry for step in steps for site in step.sites]
        for reference, use in self._uses(place.sites[0].value) if place.sites else ():
            if any(entry.holds(use.span) for entry in way):
                continue
            folder = os.path.dirname(use.span.source.path)
            for read in (read for key in keys for read in self._graph.reads_of(key, folder)):
                if read.is_sure and read.holder == use.holder:
                    return f"{use.span.path}:{use.span.line} reads {read.key} from {reference} too"
        return ""

    def by_alias(self, place: Place) -> str:
        """Objects if the place is in a YAML anchor that is also used outside node groups."""
        for site in (site for step in place.lineage() for site in step.sites):
            if site.syntax == "yaml" and (anchor := re.match(r"&([\w-]+)", site.value.text)):
                source = site.value.source
                for alias in re.finditer(rf"(?<![\w*])\*{anchor[1]}(?![\w-])", source.text):
                    use = Span(source, *alias.span())
                    if not any(declaration.holds(use) for declaration in self._declarations):
                        return f"{use.path}:{use.line} uses the anchor {anchor[1]} too"
        return ""

    def of_value(self, written: Span, place: Place) -> str:
        """Objects if the value is in a local or variable that is also used outside node groups."""
        way = [site.entry for step in place.lineage() for site in step.sites]
        for reference, use in self._uses(written):
            if not any(span.holds(use.span) for span in (*way, *self._declarations)):
                return f"{use.span.path}:{use.span.line} uses {reference} too"
        return ""

    def of_template(self, place: Place) -> str:
        """Objects if the launch template also launches instances that are not nodes.

        Those instances are not linted, and a change to their template may replace them.
        """
        for step in place.lineage():
            if step.sites and (template := re.search(r"\baws_launch_template\.[\w-]+", step.name)):
                folder = os.path.dirname(step.sites[-1].entry.source.path)
                for use in self._graph.uses_of(template[0], folder):
                    is_of_nodes = any(span.holds(use.span) for span in self._declarations)
                    if (
                        use.holder[0] == "resource"
                        and use.holder[1] in _LAUNCHERS
                        and not is_of_nodes
                    ):
                        return (
                            f"{use.span.path}:{use.span.line} also launches instances from "
                            f"{template[0]}"
                        )
        return ""

    def _uses(self, written: Span) -> Iterator[tuple[str, Use]]:
        """Yields the uses of each local or variable whose value contains `written`."""
        for reference, declaration, _ in self._usage.definitions(written):
            for use in self._graph.uses_of(reference, os.path.dirname(declaration.source.path)):
                yield reference, use
