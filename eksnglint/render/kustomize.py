"""Builds a kustomization with the real Kustomize."""

from __future__ import annotations

import re
from collections.abc import Sequence

from eksnglint.model.span import Span
from eksnglint.model.text import Text
from eksnglint.render import inputs
from eksnglint.render.installation import Installation, Rendering
from eksnglint.render.kustomize_stage import Inflate, Stage
from eksnglint.render.kustomize_trace import traced
from eksnglint.render.programs import KUSTOMIZE, Refused, Unrendered
from eksnglint.render.stand_ins import by_offsets
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Value
from eksnglint.values.yaml_reader import read_documents
from eksnglint.workspace.files import Files

# Words of Kustomize's complaints, each with the cause as we may print it.
_CAUSES = {
    "already registered id": "an object is listed twice",
    "failed to find unique target": "a patch is for an object that is not there",
    "no resource matches": "a patch is for an object that is not there",
    "operation does not apply": "a patch is for a path that is not there",
    "nothing selected by": "a replacement has no source",
    "unable to find field": "a replacement is for a field that is not there",
    "MalformedYAML": "a file is not valid YAML",
    "missing metadata.name": "an object has no name",
}


def build(
    installation: Installation,
    beneath: Sequence[str | Value],
    files: Files,
    rendering: Rendering,
    inflate: Inflate,
) -> list[Value]:
    """The objects that may matter, once the installation's overlay is laid over what is beneath."""
    stage, where = Stage(files, rendering, inflate), installation.where
    overlay = Cursor(installation.overlay, "", None)
    top = stage.add_listing(overlay, installation.folder, where, beneath)
    notices = list(stage.notices())
    rendering.unchecked += notices
    if not any(isinstance(part, Value) for part in stage.tagged):
        return []
    try:
        output = KUSTOMIZE.run([top], stage.staged, files, where)
    except Refused as refusal:
        if notices:
            return []
        raise _failure(refusal.complaint, stage, where) from None
    found: list[Value] = []
    for part in inputs.split(Text(output)):
        if re.search(r"(?m)^(?:eksnglint-\d+:|kind: ConfigMap$)", part.chars):
            documents = read_documents(*by_offsets(stage.stand_ins.holes_in(part)))
            found += [traced(o, stage, where) for o in documents if isinstance(o.data, Map)]
    # What was left out may turn on a patch or a kustomization, but not on another object's file.
    objects = (part for part in stage.tagged if isinstance(part, Value) and part.sites)
    rendering.files -= {part.sites[0].entry.source.path for part in objects}
    return found


def _failure(complaint: str, stage: Stage, where: Span) -> Unrendered:
    named = [
        name for name in re.findall(r"\b[kf]\d+(?:\.yaml)?", complaint) if name in stage.origins
    ]
    cause = next((f", as {text}" for words, text in _CAUSES.items() if words in complaint), "")
    return Unrendered(
        stage.origins[named[-1]] if named else where,
        f"Kustomize cannot build this{cause}, so it is not checked: run `kustomize build` on "
        "the overlay to see the error",
    )
