"""Renders a chart with the real Helm."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from eksnglint.model.setting import Presence
from eksnglint.model.span import Notice, Source, Span, display_path
from eksnglint.render import inputs, probes
from eksnglint.render.actions import (
    Marks,
    Stretch,
    actions_in,
    actions_reached,
    fields_in,
    keyword_of,
)
from eksnglint.render.chart import WRAPPED_OUTPUT, Chart
from eksnglint.render.helm_trace import Output, ValueIndex
from eksnglint.render.installation import Release, Rendering
from eksnglint.render.merging import at, merged, put
from eksnglint.render.programs import HELM, Refused, Unrendered
from eksnglint.render.stand_ins import StandIns, as_json
from eksnglint.values.convert import to_plain
from eksnglint.values.value import Map, Value, is_empty, mapping, reason_of, unknown
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files

# What a chart may ask the cluster for, before it renders a class or pool.
_API_VERSIONS = ("karpenter.sh/v1", "karpenter.sh/v1/NodePool", "karpenter.k8s.aws/v1",
    "karpenter.k8s.aws/v1/EC2NodeClass", "eks.amazonaws.com/v1")  # fmt: skip
_NAME = r"[a-z0-9](?:[a-z0-9-]{0,51}[a-z0-9])?"
_REFUSES = r"\b(?:fail|required)\s"
GIVE_VALUES = "list the values files that it is installed with in `values-files` of .eksnglint.yaml"
# Words of Helm's complaints, each with the cause and the remedy as we may print them.
_CAUSES = {
    "unknown flag": "this Helm is too old: install 3.16 or later",
    "parse error": "a template has a syntax error: run `helm template` to see it",
    "no template": "it includes a template that is not here: run `helm dependency build`",
    "nil pointer": f"a value that it needs is missing: {GIVE_VALUES}",
    "execution error": f"the chart rejects the values that were found: {GIVE_VALUES}",
    "": "a template fails with the values that were found: run `helm template` to see the error",
}


def render(folder: str, release: Release | None, files: Files, rendering: Rendering) -> list[Value]:
    """The objects that may matter. Without a release, nothing in view installs the chart."""
    chart = Chart(folder, files)
    rendering.files.update(chart.files())
    if not (node_templates := chart.node_templates()):
        return []
    where = inputs.start_of(inputs.read(node_templates[0], files))
    attempts = _Render(chart, release, files, where)
    rendering.is_open |= release is None
    release = release or Release(mapping({}))
    defaults = chart.subchart_values()
    defaults = merged(defaults, chart.own_values()) if release.uses_chart_values else defaults
    values = merged(defaults, release.values)
    rendering.unused_values += filter(
        None, (at(values, [key]) for key in chart.keys_of_absent_dependencies())
    )
    documents = attempts.first_that_works(defaults)
    if not any(markers.has_signs_of_nodes(str(to_plain(document))) for document in documents):
        message = (
            f"renders no node class or NodePool with the values that were found: {GIVE_VALUES}"
        )
        rendering.unchecked.append(Notice.at(where, message))
    for path in node_templates:
        for action in actions_in(inputs.read(path, files)):
            if keyword_of(action) != "/*" and re.search(r"(?<![\w.\"])lookup\s", action.text):
                rendering.is_open = True
                message = "looks something up in the cluster, and is checked as if that were absent"
                rendering.unchecked.append(Notice.at(action, message))
    return documents


class _Render:
    def __init__(self, chart: Chart, release: Release | None, files: Files, where: Span) -> None:
        self._chart, self._files, self._where = chart, files, where
        self._release, self._is_open = release or Release(mapping({})), release is None
        self._templates = list(chart.templates())

    def first_that_works(self, defaults: Value) -> list[Value]:
        """A template of something else may fail, for want of a value that no node needs."""
        values = merged(defaults, self._release.values)
        with suppress(Refused):
            return self._probed(values, _may_bear_on_nodes)
        try:
            return self._probed(values, self._names_nodes)
        except Refused as refusal:
            failure = self._failure(refusal.complaint)
        shaped = merged(defaults, self._release.values, keeps_shapes=True)
        with suppress(Refused):
            given = self._with_blanks_unknown(shaped) if self._is_open else shaped
            return self._probed(given, self._names_nodes)
        with suppress(Refused):  # One may include another by its path.
            return self._probed(values, lambda template: True)
        raise failure

    def _names_nodes(self, template: str) -> bool:
        """It does so itself, or includes a named template of a file that does."""
        helpers = (source.text for source in self._of_nodes)
        names = (name for text in helpers for name in re.findall(r'define +("[^"]+")', text))
        return inputs.may_declare_nodes(template) or any(name in template for name in names)

    @cached_property
    def _of_nodes(self) -> list[Source]:
        return [source for source in self._templates if inputs.may_declare_nodes(source.text)]

    def _with_blanks_unknown(self, values: Value) -> Value:
        printed = (
            chain[1:]
            for action in actions_reached(self._of_nodes, self._templates)
            if keyword_of(action) not in ("range", "with") and "default" not in action.text
            for chain in fields_in(action)
            if chain[0] == "Values" and chain[1:]
        )
        for path in sorted(set(printed), key=len, reverse=True):
            given = at(values, path)
            if given is None or (is_empty(given) and not isinstance(given.data, Map)):
                reason = f".Values.{'.'.join(path)} is set only when the chart is installed"
                values = put(values, path, unknown(reason, Presence.LIKELY).made_by("chart", *path))
        return values

    def _probed(self, values: Value, is_run: Callable[[str], bool]) -> list[Value]:
        reached = actions_reached(self._of_nodes, self._templates)
        others = {action for source in self._templates for action in actions_in(source)}
        shared = {chain[-1] for action in others.difference(reached) for chain in fields_in(action)}
        marks, stand_ins, index = Marks(), StandIns(), ValueIndex(values, shared)
        staged, plain = self._chart.staged(marks, is_run), stand_ins.plain(values)
        helpers = [source for source in self._templates if "define" in source.text]

        def documents(given: Any, *options: str) -> list[Value]:
            output = self._run({**staged, "values.json": as_json(given)}, options)
            return [
                document
                for stretches in self._outputs(output, marks)
                if inputs.may_declare_nodes("".join(stretch.chars for stretch in stretches))
                for document in Output(
                    stretches, index, stand_ins, helpers, self._is_open
                ).documents(self._where)
            ]

        found, causes = documents(plain), stand_ins.unknowns
        code = [action.text for action in reached]
        for substitute in probes.substitutes(code) if found and causes else ():
            # Some functions refuse `false`, and others a blank.
            for tried in (False, "") if substitute is False else (substitute,):
                with suppress(Refused, Unrendered):  # Then it is no value that they can have.
                    probed = documents(probes.substituted(plain, tried))
                    found = list(probes.agreed(found, probed, reason_of(causes[0]), causes))
                    break
        for words, option, reason in probes.OF_THE_SETTING if found else ():
            if any(re.search(words, action) for action in code):
                with suppress(Refused, Unrendered):
                    found = list(probes.agreed(found, documents(plain, option), reason, ()))
        return found

    def _run(self, staged: dict[str, bytes], options: Sequence[str]) -> str:
        release = self._release
        name = release.name if re.fullmatch(_NAME, release.name) else "release-name"
        namespace = release.namespace if re.fullmatch(_NAME, release.namespace) else "default"
        arguments = [name, "./chart", f"--namespace={namespace}", "--values=values.json", *options]
        # A schema may refer to another by its URL.
        arguments += ["--skip-schema-validation", f"--api-versions={','.join(_API_VERSIONS)}"]
        arguments += [f"--set={setting}" for setting in release.integers]
        return HELM.run(arguments, staged, self._files, self._where)

    def _outputs(self, printed: str, marks: Marks) -> Iterator[list[Stretch]]:
        for encoded in re.findall(WRAPPED_OUTPUT, printed):
            yield list(marks.stretches(b64decode(encoded).decode(errors="replace")))
        # The templates of a packed dependency have no lines to point at.
        packed = re.sub(WRAPPED_OUTPUT, "", printed)
        yield [Stretch(packed, inputs.start_of(self._chart.description), True)]

    def _failure(self, complaint: str) -> Unrendered:
        where = self._where
        for name, line in re.findall(r"([^\s(\"]+/templates/[^\s:]+):(\d{1,7})", complaint):
            if path := self._chart.template_at(name):
                source = inputs.read(path, self._files)
                start = source.line_starts[min(max(int(line), 1), len(source.line_starts)) - 1]
                where = Span(source, start, source.line_end(start))
                # For these two, Helm names the template, but not the line.
                refusals = [a for a in actions_in(source) if re.search(_REFUSES, a.text)]
                is_theirs = "execution error" in complaint and len(refusals) == 1
                where = refusals[0] if is_theirs else where
        cause = next(text for words, text in _CAUSES.items() if words in complaint)
        chart = display_path(self._chart.folder) or "."
        return Unrendered(where, f"Helm cannot render {chart}, so it is not checked, as {cause}")


def _may_bear_on_nodes(template: str) -> bool:
    """Unless each of its documents spells out another kind, and it changes no value."""
    parts = (
        re.sub(r"(?s)\{\{-?\s*(?:if|else|end|range|with|/\*).*?\}\}", "", part)
        for part in re.split(r"(?m)^---", template)
    )
    is_unclear = any(
        "{{" in part and not re.search(r"""(?m)^kind: *["']?\w""", part) for part in parts
    )
    changes_values = re.search(r"\b(?:set|unset|merge\w*) +\$?\.Values", template)
    return is_unclear or bool(changes_values) or inputs.may_declare_nodes(template)
