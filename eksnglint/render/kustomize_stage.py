"""Copies a kustomization for Kustomize to build, keeping only what is known to be safe.

Each kustomization is written anew from the fields listed here, and each file gets a name of our
own. So no URL, plugin or path that the repository wrote ever reaches the program.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from eksnglint.model import limits
from eksnglint.model.span import Notice, Span
from eksnglint.model.text import Text
from eksnglint.render import inputs, kustomization
from eksnglint.render.installation import Rendering
from eksnglint.render.kustomization import PATCH_KEYS, Patch, get
from eksnglint.render.programs import Unrendered
from eksnglint.render.stand_ins import StandIns, as_json
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq, Value
from eksnglint.workspace import lookalikes, markers
from eksnglint.workspace.files import Files

# A key that each object and patch gains, so that the output tells which of them made it.
TAG = "eksnglint-"

# These name no file.
_COPIED = ("apiVersion", "kind", "namePrefix", "nameSuffix", "namespace", "commonLabels", "labels",
    "commonAnnotations", "images", "imageTags", "replicas", "vars", "generatorOptions")  # fmt: skip
# These are written anew below, or change no object.
_OTHER_KEYS = (*PATCH_KEYS, "resources", "bases", "components", "configurations", "crds", "openapi",
    "configMapGenerator", "secretGenerator", "generators", "transformers", "replacements",
    "helmCharts", "helmGlobals", "metadata", "buildMetadata", "sortOptions",
    "validators")  # fmt: skip
# Built-in transformers whose settings name no file.
_PLAIN_TRANSFORMERS = ("Annotations", "ImageTag", "Label", "Namespace", "Prefix", "Suffix",
    "PrefixSuffix", "ReplicaCount")  # fmt: skip
_PIPE_IT = "pipe the output of `kustomize build` to `eksnglint check -`"

# Renders an entry of `helmCharts` in a kustomization's folder. None if its chart is remote.
Inflate = Callable[[Cursor, Cursor, str], list[Value] | None]


class Stage:
    def __init__(self, files: Files, rendering: Rendering, inflate: Inflate) -> None:
        self._files, self._rendering, self._inflate = files, rendering, inflate
        self.stand_ins = StandIns()
        self.staged: dict[str, bytes] = {}
        self.origins: dict[str, Span] = {}  # Where each staged file or folder is named.
        self.tagged: list[Value | Patch] = []  # By the number in their tag.
        self.settings: list[Value] = []  # What generators put in ConfigMaps.
        self.replacements: list[Cursor] = []
        self.left_out: list[tuple[Cursor, str]] = []  # Entries, each with the reason.
        self._folders: dict[str, str | None] = {}
        self._size = 0

    def add_folder(self, folder: str, where: Span) -> str:
        """Stages a folder's kustomization, or Flux's listing of it, and gives its name there."""
        if folder in self._folders:
            if name := self._folders[folder]:
                return name
            raise Unrendered(where, "is not checked, as it includes itself: remove this entry")
        if sum(name is None for name in self._folders.values()) > limits.MODULE_DEPTH:
            raise Unrendered(where, f"overlay depth is over the limit of {limits.MODULE_DEPTH}")
        self._folders[folder] = None
        if path := kustomization.file_in(folder, self._files):
            self._rendering.files.add(path)
            listing = kustomization.read(path, self._files)
            name = self.add_listing(listing, folder, inputs.start_of(self._files.read(path)))
        else:
            paths = kustomization.manifests_under(folder, self._files)
            name = self.add_listing(Cursor(None, "", None), folder, where, list(paths))
        self._folders[folder] = name
        return name

    def add_listing(
        self, listing: Cursor, folder: str, where: Span, beneath: Sequence[str | Value] = ()
    ) -> str:
        """`beneath` are further resources: paths, or objects that are already read."""
        known = {key.casefold() for key in (*_COPIED, *_OTHER_KEYS)}
        for key in (key for key in listing.names() if key.casefold() not in known):
            cause = "this field is not known, so the overlay is not checked"
            remedy = f"correct it, or {_PIPE_IT}"
            raise Unrendered(listing.get(key).place.at_key().span, f"{cause}: {remedy}")
        name = f"k{len(self.origins)}"
        self.origins[name] = where
        fields: dict[str, Any] = {
            key: self.stand_ins.plain(value)
            for key in _COPIED
            if (value := get(listing, key).value)
        }
        resources = [self._beneath(part, name, where) for part in beneath]
        resources += self._resources(listing, folder, name)
        fields |= {
            "resources": list(filter(None, resources)),
            "configMapGenerator": [
                self._generator(entry, folder, name)
                for entry in get(listing, "configMapGenerator").children()
            ],
            "components": [
                "../" + self.add_folder(self._path(entry, folder), entry.place.span)
                for entry in get(listing, "components").children()
            ],
            "replacements": list(self._replacements(listing, folder)),
        }
        for key in ("configurations", "crds"):
            fields[key] = [
                self._copy(entry, folder, name) for entry in get(listing, key).children()
            ]
        # A schema decides which lists a patch merges, and which it replaces.
        if kustomization.written_path(schema := get(listing, "openapi")):
            fields["openapi"] = {"path": self._copy(schema, folder, name)}
        for key in PATCH_KEYS:
            written = fields.setdefault(key.removesuffix("StrategicMerge"), [])
            for entry in get(listing, key).children():
                written += self._patches(entry, folder)
        fields["transformers"] = [
            self._write(name, as_json(self._transformer(settings, folder)), settings.place.span)
            for entry in get(listing, "transformers").children()
            for document in self._body(entry, folder)
            for settings in [Cursor(document, "", None)]
        ]
        fields = {key: value for key, value in fields.items() if value or key == "resources"}
        self.staged[f"{name}/kustomization.yaml"] = as_json(fields)
        return name

    def _write(self, name: str, content: bytes, where: Span) -> str:
        self._size += len(content)
        if self._size > limits.RENDER_BYTES:
            raise Unrendered(where, f"what it includes is over {limits.RENDER_BYTES} bytes")
        file = f"f{len(self.origins)}.yaml"
        self.origins[file] = where
        self.staged[f"{name}/{file}"] = content
        return file

    def _path(self, entry: Cursor, folder: str, written: str = "") -> str:
        """Of something that the build cannot do without."""
        written = written or kustomization.written_path(entry)
        if path := inputs.local_path(written, folder, self._files):
            self._rendering.files.add(path)
            return path
        cause = f"{_why_absent(written)}, so the overlay is not checked"
        raise Unrendered(entry.place.span, f"{cause}: {_remedy(written)}")

    def _copy(self, entry: Cursor, folder: str, name: str, written: str = "") -> str:
        content = inputs.read_bytes(self._path(entry, folder, written), self._files)
        return self._write(name, content, entry.place.span)

    def _body(self, entry: Cursor, folder: str) -> list[Value]:
        path = self._path(entry, folder) if kustomization.written_path(entry) else None
        if path and self._files.store.is_folder(path):
            raise Unrendered(entry.place.span, f"a folder of transformers is not read: {_PIPE_IT}")
        return kustomization.body_of(entry, path, self._files)

    def _tag(self, part: Value | Patch) -> str:
        self.tagged.append(part)
        return f"{TAG}{len(self.tagged) - 1}"

    def _resources(self, listing: Cursor, folder: str, name: str) -> Iterator[str]:
        for entry in (*get(listing, "resources").children(), *get(listing, "bases").children()):
            written = entry.text().chars
            if not (path := inputs.local_path(written, folder, self._files)):
                self.left_out.append((entry, f"{_why_absent(written)}: {_remedy(written)}"))
            elif self._files.store.is_folder(path):
                yield "../" + self.add_folder(path, entry.place.span)
            else:
                yield self._file(path, name, entry.place.span)
        for entry in get(listing, "helmCharts").children():
            if (objects := self._inflate(entry, listing, folder)) is None:
                self.left_out.append((entry, f"this chart is remote: {_PIPE_IT}"))
            yield from (self._beneath(part, name, entry.place.span) for part in objects or ())
        for entry in get(listing, "generators").children():
            self.left_out.append((entry, f"generator plugins are never run: {_PIPE_IT}"))
        # Secrets declare no nodes, so they are neither read nor copied.
        self.left_out += [(entry, "") for entry in get(listing, "secretGenerator").children()]

    def _beneath(self, part: str | Value, name: str, where: Span) -> str:
        if not isinstance(part, str):
            return self._write(name, self._object(part), where)
        if self._files.store.is_folder(part):
            return "../" + self.add_folder(part, where)
        # Flux refuses a folder with YAML that is no object, but the rest is still worth checking.
        return self._file(part, name, where) if "apiVersion" in self._files.peek(part) else ""

    def _file(self, path: str, name: str, where: Span) -> str:
        self._rendering.files.add(path)
        content = inputs.read_bytes(path, self._files)
        text = content.decode(errors="replace")
        if inputs.may_matter(text) or "ConfigMap" in text:
            source = inputs.read(path, self._files)
            parts = (self._document(part, where) for part in inputs.split(Text.of_file(source)))
            content = b"\n---\n".join(staged for part in parts for staged in part)
        return self._write(name, content, where)

    def _document(self, text: Text, where: Span) -> list[bytes]:
        matters = inputs.names_a_kind(text.chars, ["ConfigMap"]) or inputs.may_matter(text.chars)
        if not matters or inputs.is_definition(text.chars):
            return [text.chars.encode()]
        return list(map(self._object, inputs.objects_of_part(text, where, self._files)))

    def _object(self, document: Value) -> bytes:
        return b"---\n" + as_json(self.stand_ins.plain(document) | {self._tag(document): 1})

    def _generator(self, entry: Cursor, folder: str, name: str) -> dict[str, Any]:
        kept = ("name", "namespace", "behavior", "literals", "options")
        fields = {
            key: self.stand_ins.plain(value) for key in kept if (value := get(entry, key).value)
        }
        for literal in get(entry, "literals").children():
            self.settings += _assigned(literal.text(), literal.place.span)
        single = get(entry, "env")
        for item in (*get(entry, "envs").children(), *([] if single.unset else [single])):
            fields.setdefault("envs", []).append(self._copy(item, folder, name))
            source = inputs.read(self._path(item, folder), self._files)
            self.settings += _assigned(Text.of_file(source), item.place.span)
        for item in get(entry, "files").children():
            key, _, written = item.text().chars.rpartition("=")
            key = re.sub(r"[^\w.-]", "_", key or os.path.basename(written))
            fields.setdefault("files", []).append(
                f"{key}={self._copy(item, folder, name, written)}"
            )
            if written.endswith((".yaml", ".yml", ".toml", ".sh")):
                source = inputs.read(self._path(item, folder, written), self._files)
                self.settings.append(inputs.located(Text.of_file(source), item.place.span))
        return fields

    def _replacements(self, listing: Cursor, folder: str) -> Iterator[dict[str, Any]]:
        for entry in get(listing, "replacements").children():
            is_inline = get(entry, "path").unset
            nodes = [Cursor(body, "", None) for body in self._body(entry, folder)]
            listed = [item for node in nodes for item in node.children()]
            is_list = all(isinstance(node.data, Seq) for node in nodes)
            for replacement in [entry] if is_inline else listed if is_list else nodes:
                self.replacements.append(replacement)
                parts = {key: get(replacement, key) for key in ("source", "sourceValue", "targets")}
                yield {
                    k: self.stand_ins.plain(part.value) for k, part in parts.items() if part.value
                }

    def _patches(self, entry: Cursor, folder: str) -> Iterator[dict[str, Any]]:
        given = {key: get(entry, key).value for key in ("target", "options")}
        fields = {key: self.stand_ins.plain(value) for key, value in given.items() if value}
        for body in self._body(entry, folder):
            plain, tag = self.stand_ins.plain(body), self._tag(Patch(body, entry))
            if isinstance(body.data, Seq):
                plain.append({"op": "add", "path": f"/{tag}", "value": 1})
            elif not isinstance(body.data, Map):
                raise Unrendered(
                    entry.place.span, "this is not a patch, so the overlay is not checked"
                )
            elif self.left_out and "target" not in fields and not _patch_matters(plain):
                continue  # Kustomize refuses a patch for an object that is not there.
            else:
                plain[tag] = 1
            yield fields | {"patch": as_json(plain).decode()}

    def _transformer(self, settings: Cursor, folder: str) -> dict[str, Any]:
        kind = inputs.word(settings.get("kind")).removesuffix("Transformer")
        if settings.value and inputs.word(settings.get("apiVersion")) == "builtin":
            head: dict[str, Any] = {"apiVersion": "builtin", "kind": f"{kind}Transformer"}
            head["metadata"] = {"name": f"t{len(self.origins)}"}
            if kind in _PLAIN_TRANSFORMERS:
                given = self.stand_ins.plain(settings.value).items()
                return {k: v for k, v in given if k.casefold() not in ("kind", "apiversion")} | head
            if kind == "Replacement":
                return head | {"replacements": list(self._replacements(settings, folder))}
            if kind == "Patch" and len(patches := list(self._patches(settings, folder))) == 1:
                return head | patches[0]
        cause = "this transformer is never run, so the overlay is not checked"
        raise Unrendered(settings.place.span, f"{cause}: {_PIPE_IT}")

    def notices(self) -> Iterator[Notice]:
        """For what was left out and may declare nodes, going by its name or its patches."""
        patches = (part for part in self.tagged if isinstance(part, Patch))
        kinds = {inputs.identity(part)[0] for part in self.tagged if not isinstance(part, Patch)}
        lacks_target = any(patch.kind in markers.NODE_KINDS.keys() - kinds for patch in patches)
        for entry, reason in self.left_out:
            if reason and (lacks_target or _may_declare_nodes(entry)):
                yield Notice.at(entry.place.span, f"may declare nodes, but {reason}")


def _may_declare_nodes(entry: Cursor) -> bool:
    """Of an entry that is left out: a path, or a chart with its values."""
    name = inputs.word(get(entry, "name")) or inputs.word(entry).partition("?")[0]
    is_named = lookalikes.is_a_name_for_nodes(re.sub(r"\.(?:git|ya?ml)$", "", name))
    return is_named or markers.has_signs_of_nodes(entry.place.span.text)


def _patch_matters(patch: dict[str, Any]) -> bool:
    return patch.get("kind") == "ConfigMap" or inputs.may_matter(as_json(patch).decode())


def _assigned(text: Text, where: Span) -> Iterator[Value]:
    """The value of each `KEY=value`."""
    for line in re.finditer(r"(?m)^[^#=\n]+=(.+)", text.chars):
        yield inputs.located(text.slice(*line.span(1)), where)


def _is_remote(written: str) -> bool:
    return bool(re.match(r"\w[\w+]*::?/|git@|[\w-]+(?:\.[\w-]+)+/", written))


def _why_absent(written: str) -> str:
    if _is_remote(written):
        return "this is remote, and nothing is fetched"
    return "this is not in the repository"


def _remedy(written: str) -> str:
    return (
        f"copy it into the repository, or {_PIPE_IT}" if _is_remote(written) else "correct its path"
    )
