"""Converts values to `Content`. An unknown value is described by what it is computed from."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
from zlib import crc32

from eksnglint.changes import references
from eksnglint.data import changes
from eksnglint.hcl import syntax as ast
from eksnglint.model.content import (
    OTHER_KEYS,
    Content,
    Form,
    Origin,
    build,
    computed,
    digest_of,
    listing,
    record,
    scalar,
)
from eksnglint.model.mask import SENSITIVE
from eksnglint.model.secrets import redact
from eksnglint.model.setting import Place, Presence
from eksnglint.model.span import InputError, Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.resources.makers import module_output
from eksnglint.resources.resource import Resource
from eksnglint.terraform import operators
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.evaluator import evaluate
from eksnglint.terraform.scope import Scope
from eksnglint.values.convert import to_str
from eksnglint.values.cursor import Cursor
from eksnglint.values.usage import Usage
from eksnglint.values.value import (
    Basis,
    Input,
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    is_unknown,
    unknown,
    values_behind,
)
from eksnglint.workspace.names import HCL_SUFFIXES, YAML_SUFFIXES

_NULL = build(Form.SCALAR, "null")
_MOST_ORIGINS = 400


@lru_cache(maxsize=1024)
def _as_secret(key: str) -> str:
    """Returns the name under which to mask a map's values, or "" if `key` suggests no secret."""
    line = f'{key.removesuffix("s")} = "sample-value"'
    return key.removesuffix("s") if redact(line) != line else ""


class Contents:
    """Converts the values of one evaluation, and converts shared values only once."""

    def __init__(self, usage: Usage, own_call: str = "") -> None:
        self._usage, self._own_call = usage, own_call
        self._done: dict[object, Content] = {}
        # These caches are keyed by id(), and keep the object alive so that its id is not reused.
        self._maps: dict[tuple[int, bool], tuple[Map, Content]] = {}
        self._shared: dict[tuple[int, str], tuple[object, Content | None]] = {}
        self._paths: dict[Source, str] = {}
        self._lines: dict[Span, list[Origin]] = {}
        # The addresses of the resources that any value came from.
        self.resources: set[str] = set()
        self.lookups: dict[str, Resource] = {}  # The data sources among them, by displayed name.
        self.saved: Mapping[str, bytes] = {}  # The files that were read, by real path.
        # Looks up an output of a Terragrunt unit, or of the roots that a remote state may belong
        # to.
        self.upstream: Callable[[str | Resource, str], list[Value]] = lambda source, name: []
        # Looks up the default tags of a resource's provider.
        self.default_tags: Callable[[Resource], Content | None] = lambda resource: None

    def apart_from(self, call: str) -> Contents:
        """Returns a converter for a call's own arguments, which does not expand the call's outputs.

        The outputs would otherwise repeat those arguments in full.
        """
        return Contents(self._usage, call)

    def of(self, value: Value | None, key: str = "") -> Content | None:
        """Converts a value, or returns None for null. `key` is its name, which may mark a
        secret.
        """
        if value is None or value.data is None:
            return None
        return self._convert(value, key)

    def shared(self, owner: object, key: str, make: Callable[[], Content | None]) -> Content | None:
        """Caches the result of `make` by owner and key, as many groups ask for the same one."""
        if (identity := (id(owner), key)) not in self._shared:
            self._shared[identity] = owner, make()
        return self._shared[identity][1]

    def of_inputs(self, inputs: Iterable[Any]) -> Content:
        return computed("inputs", map(self._input, inputs))

    def of_resource(self, declared: Resource, attribute: str) -> Content:
        return self._resource(declared, attribute)

    def of_template(self, template: Resource | None, named: Cursor) -> Content | None:
        """Returns a launch template's identity, with the lines through which a group refers
        to it.
        """
        if template is None:
            return self.of(named.value)
        spans = [site.entry.first_line() for site in named.value.sites] if named.value else []
        origins = tuple(origin for span in spans for origin in self._origins(span))
        return self._resource(template, "id")._replace(origins=origins)

    def of_triggers(self, declared: Resource) -> Content:
        """Returns the targets of `replace_triggered_by`, keyed by address.

        Adding or removing a trigger replaces nothing. An edit to its resource, or to the attribute
        that it names, does. No text is kept, as it may be secret.
        """
        found = {}
        for owner, attribute, value in declared.triggers():
            parts = (
                {attribute: self._convert(value, None)}
                if attribute
                else self._arguments(owner, None, "tags")
            )
            name = ".".join(filter(None, [owner.address, attribute]))
            found[name] = build(Form.OBJECT, owner.address, parts, owner.address)
        return record(found)

    def of_version(self, version: Value | None, template: Resource | None) -> Content | None:
        """Converts the template version that a group uses, without the template's arguments.

        Edits to the template are judged one by one, so the version must not repeat them.
        """
        basis = references.unguarded(version)
        if not template or not basis or basis.operation != "attribute":
            return self.of(version, "version")
        owner, attribute = basis.inputs
        if owner is not template or attribute not in references.TEMPLATE_VERSIONS:
            return self.of(version, "version")
        attribute = str(attribute)
        shown = "the default" if template.title else f"{template.address}.{attribute}"
        own = build(Form.OBJECT, template.address, {".": scalar(attribute)}, shown)
        spans = [site.entry.first_line() for site in version.sites] if version else []
        return own._replace(
            origins=tuple(origin for span in spans for origin in self._origins(span))
        )

    def _guard_of(self, value: Value | None) -> Content | None:
        """Returns the unknown condition, if any, that puts a member in its map or list."""
        is_guarded = value and value.basis and value.basis.operation == "guard"
        return self._input(value.basis) if value and is_guarded else None

    def of_file(self, name: str, scope: Scope) -> Content | None:
        files, path = scope.evaluation.files, scope.evaluation.file_at(name)
        with suppress(InputError):
            if files.contains(path):
                return self._input(files.store.read_bytes(path).hex())
        return None

    def of_line_ends(self, span: Span) -> Content:
        saved = self.saved.get(span.source.path, b"")
        # In an HCL file, the byte order mark lies outside any heredoc.
        has_mark = saved.startswith(BOM_UTF8) and not span.source.path.endswith(HCL_SUFFIXES)
        ends = "CRLF" if "\n" in span.text and b"\r\n" in saved else "LF"
        ends += ", with a byte order mark" if has_mark else ""
        return scalar(ends)._replace(origins=(self.origin(span),))

    def origin(self, where: Span | Place) -> Origin:
        span = where.at_key().span if isinstance(where, Place) else where
        return self._origins(span.first_line())[0]

    def _convert(self, value: Value, key: str | None) -> Content:
        """Converts a value. With no key, it is only an input of another, and no text is kept."""
        data, spans = value.data, [site.entry.first_line() for site in value.sites]
        if isinstance(value.owner, Resource) and isinstance(data, Map) and data.maybe:
            content = self._resource(value.owner, None)
        elif isinstance(data, Unknown):
            content = self._unknown(value, data, key)
        elif isinstance(data, Seq):
            content = self._list(value, data, key)
        elif isinstance(data, Map):
            if (identity := (id(data), key is None)) not in self._maps:
                self._maps[identity] = data, self._map(data, key)
            content = self._maps[identity][1]
        elif data is None:
            content = _NULL
        elif isinstance(data, Text) and value.encodes and data.chars == HOLE:
            content = computed("encoded", [self._convert(value.encodes, None)])
        else:
            content = self._text(value, key)
            if isinstance(data, Text):
                spans = [*spans[:1], *(p.span for p in data.pieces if p.span), *spans[1:]]
        own = [origin for span in spans[:_MOST_ORIGINS] for origin in self._origins(span)]
        return content._replace(origins=(*own[:_MOST_ORIGINS], *content.origins[:8]))

    def _origins(self, span: Span) -> list[Origin]:
        if span not in self._lines:
            self._lines[span] = list(self._lines_of(span))
        return self._lines[span]

    def _lines_of(self, span: Span) -> Iterator[Origin]:
        source = span.source
        path = self._paths.get(source) or self._paths.setdefault(source, span.path)
        lines = source.text[source.line_start(span.start) : source.line_end(span.end)]
        # A heredoc ends at the start of the line that closes it.
        for offset, line in enumerate(lines.split("\n")[: span.text.rstrip().count("\n") + 1]):
            words = "".join(line[:1000].split()).encode(errors="replace")
            yield Origin(path, span.line + offset, crc32(words))

    def _list(self, value: Value, data: Seq, key: str | None) -> Content:
        items = [self._convert(item, key) for item in data.items]
        if not data.maybe:
            return listing(items)
        maybe = [self._guarded(value) for value in data.maybe]
        parts = [*items, *maybe, self._input(value.basis)]
        return computed("list", parts, self._code_of(value, key))._replace(may_be_null=not items)

    def _map(self, data: Map, key: str | None) -> Content:
        parts = {
            name: self._convert(member, None if key is None else _as_secret(key) or name)
            for name, member in data.items.items()
            if key is None or member.data is not None
        }
        possible: dict[str, list[Content]] = {}
        for name, member in data.maybe:
            possible.setdefault(name or OTHER_KEYS, []).append(self._guarded(member))
        if [name for name, _ in data.maybe] == [None] and not self._guard_of(data.maybe[0][1]):
            # A single unknown map that is merged in compares the same as that map alone.
            other = self._convert(data.maybe[0][1], None if key is None else "")
            return record({**parts, OTHER_KEYS: other._replace(may_be_null=True)})
        for name, members in possible.items():
            parts[name] = computed("entry", members)._replace(origins=members[0].origins)
        return record(parts)

    def _guarded(self, member: Value) -> Content:
        content = self._convert(member, None)
        guarded = computed("maybe", [content, self._input(member.basis)])
        return guarded._replace(origins=content.origins)

    def _text(self, value: Value, key: str | None) -> Content:
        text, chars = value.data, to_str(value)
        content = scalar(chars)
        if value.basis and value.basis.operation == "rendered" and HOLE not in chars:
            # The modelled user data leaves out some of the module's inputs, so they are compared
            # too.
            content = content.rebuilt(self._basis(value.basis).parts)
        elif isinstance(text, Text) and HOLE in chars:
            behind = values_behind(text.holes)
            holes = [self._input(value) for value in behind]
            if not holes or any(
                not value or (value.basis and value.basis.operation == "yaml") for value in behind
            ):
                holes.append(self._placeholder(value))
            if chars == HOLE and holes and holes[0] and not value.basis:
                return holes[0]
            content = content.rebuilt([*holes, self._input(value.basis)], Form.TEXT)
        if key is None:
            return content._replace(shown="")
        if self._is_hidden(value):
            return content._replace(shown=SENSITIVE, is_sensitive=True)
        if not isinstance(text, Text):
            return content
        lead = "" if "\n" in chars else f'{key} = "'
        return content._replace(shown=redact(f'{lead}{chars}"')[len(lead) : -1])

    def _is_hidden(self, value: Value) -> bool:
        """Whether the value was written where a sensitive variable takes its value from."""
        spans = [site.value for site in value.sites[:1]]
        if isinstance(value.data, Text):
            spans += [piece.span for piece in value.data.pieces if piece.span and piece.verbatim]
        return any(map(self._usage.sensitivity.is_declared, spans))

    def _code_of(self, value: Value, key: str | None) -> str:
        """Returns the expression behind an unknown value, to be shown in its place."""
        if key is None or not value.sites:
            return ""
        span = value.sites[0].value
        start = span.source.line_start(span.start)
        line = self._usage.sensitivity.excerpt(span.source, start, span.end)
        return " ".join(line[span.start - start :].split())

    def _unknown(self, value: Value, data: Unknown, key: str | None) -> Content:
        content = self._input(value.basis)
        if not content or not value.basis or value.basis.operation in ("yaml", "lines"):
            content = computed(digest_of(data.reason), [content, self._placeholder(value)])
        if content.is_sensitive:
            return content
        if content.form is Form.COMPUTED:
            content = content._replace(may_be_null=data.presence is Presence.MAYBE)
        return content._replace(shown=content.shown or self._code_of(value, key))

    def _placeholder(self, value: Value) -> Content | None:
        """Returns the text of a YAML placeholder, which is all that is known of its value."""
        spans = [site.value for site in value.sites[:1]]
        written = [span.text for span in spans if span.source.path.endswith(YAML_SUFFIXES)]
        return computed("placeholder", map(self._input, written)) if written else None

    def _input(self, operand: Any) -> Content | None:
        """Converts one input of a `Basis`: a value, a plain word, a `Basis`, or a callable."""
        if isinstance(operand, Basis):
            return self._once(operand, lambda: self._basis(operand))
        if isinstance(operand, Value):
            return self._convert(operand, None)
        if callable(operand):
            return self._input(operand())
        return None if operand is None else scalar(operand)._replace(shown="")

    def _once(self, identity: object, convert: Callable[[], Content]) -> Content:
        if identity not in self._done:
            self._done[identity] = computed("cycle", ())
            self._done[identity] = convert()
        return self._done[identity]

    def _basis(self, basis: Basis) -> Content:
        inputs = basis.inputs
        if output := module_output(basis):
            return self._output(*output)
        if upstream := references.upstream_output(basis):
            is_found = isinstance(upstream[0], str | Resource)
            identity = ("upstream", *upstream) if is_found else object()
            return self._once(identity, partial(self._upstream, *upstream))
        match basis.operation:
            case "attribute" if isinstance(owner := inputs[0], Resource):
                name = references.name_as_id(owner) if inputs[1] == "id" else None
                return self._convert(name, "") if name else self._resource(owner, str(inputs[1]))
            case "code" if isinstance(scope := inputs[1], Scope):
                return self._code(inputs[0], scope)
            case "rendered":
                return record({str(i): self._input(operand) for i, operand in enumerate(inputs)})
            case "dependencies":
                return computed("dependencies", ())
            case "same" | "tolist" | "tomap" | "tostring" if isinstance(inputs[0], Value):
                return self._convert(inputs[0], None)
            case "sensitive":
                # The parts are dropped, as even a map's keys may be secret.
                hidden = (self._input(inputs[0]) or _NULL)._replace(parts={})
                form = Form.SCALAR if hidden.form in (Form.LIST, Form.MAP) else hidden.form
                label = hidden.label if hidden.form is Form.SCALAR else hidden.digest
                return hidden._replace(form=form, label=label, shown=SENSITIVE, is_sensitive=True)
        return computed(
            basis.operation, {str(i): self._input(operand) for i, operand in enumerate(inputs)}
        )

    def _upstream(self, source: Input, name: str) -> Content:
        """Describes another root's output by that root, and by what it computes the output from."""
        known_by = (
            self._resource(source, "outputs")
            if isinstance(source, Resource)
            else self._input(source)
        )
        parts = {"root": known_by, "name": self._input(name)}
        if isinstance(source, str | Resource):
            outputs = [self._convert(value, None) for value in self.upstream(source, name)]
            parts["value"] = listing(outputs)
        return computed("upstream", parts)

    def _arguments(
        self, declared: Resource, names: Iterable[str] | None, attribute: str | None
    ) -> dict[str, Content]:
        """Converts the arguments of a resource that a group refers to.

        No rule reads them, so an invalid one is compared as text and is not reported.
        """
        try:
            found = references.arguments(declared, names, attribute)
            parts = {name: self._convert(value, None) for name, value in found.items()}
        except InputError:
            return {"code": scalar(digest_of(declared.node.place.span.text))}
        unset = changes.unset_arguments() if names else {}
        return {
            name: part
            for name, part in parts.items()
            if name not in unset or part.digest != scalar(unset[name]).digest
        }

    def _resource(self, declared: Resource, attribute: str | None) -> Content:
        def convert() -> Content:
            names = references.deciding_arguments(declared, attribute)
            parts = self._arguments(declared, names, attribute)
            self.resources.add(declared.address)
            if not declared.sure and (doubts := declared.doubts()):
                parts["count"] = computed("count", map(self._input, doubts))
            shown = f"{declared.address}.{attribute}" if attribute else declared.address
            if declared.title and attribute in ("id", "arn", ""):
                shown = declared.title
            elif declared.title and attribute:
                shown = f"{attribute.rpartition('.')[2]} of {declared.title}"
            parts["."] = scalar(attribute or "")
            if declared.mode == "data":  # A data source's name does not affect its value.
                self.lookups[shown] = declared
                return computed(
                    declared.type, {**parts, **self._looked_up_in(declared, attribute)}, shown
                )
            if triggers := self.of_triggers(declared).parts:
                parts["replace_triggered_by"] = computed("triggers", list(triggers.values()))
            if attribute == "tags_all" and (defaults := self.default_tags(declared)):
                parts["default_tags"] = defaults
            if names is None:
                parts = {"arguments": computed("arguments", parts)}
            return build(
                Form.MADE if declared.title else Form.OBJECT, declared.address, parts, shown
            )

        return self._once((declared, attribute), convert)

    def _looked_up_in(self, data: Resource, attribute: str | None) -> dict[str, Content | None]:
        """Returns what a data source's result depends on, apart from its arguments."""
        if not isinstance(data, Declared):
            return {}
        attributes, found = data.block.body.attributes, dict[str, Content | None]()
        if provider := attributes.get("provider"):
            found["provider"] = scalar(provider.value.span.text)
        if data.type == "aws_default_tags":
            found["default_tags"] = self.default_tags(data)
        for value in references.values_within(data.arguments):
            if isinstance(made := value.owner, Resource) and made.type == data.type:
                given = made.argument(attribute or "")
                found[made.type] = self._input(given) or self._resource(made, attribute)
            elif outputs := self._beside(value, references.outputs_found_by(data)):
                found["what it finds"] = outputs
        held = [self.of_file(path, data.scope) for path in references.files_read_by(data)]
        return found | {"its files": listing(held) if any(held) else None}

    def _beside(self, output: Value | None, others: list[str]) -> Content | None:
        """Converts the outputs named in `others`, of the well-known module that gives `output`."""
        if not (output and output.basis and (named := module_output(output.basis))):
            return None
        with suppress(InputError):
            calls, _ = references.instances_meant(named[0](), named[1])
            known = [
                (call, other)
                for call in calls
                for other in others
                if references.deciding_inputs(call, other)
            ]
            parts = [
                self._once(call_output, partial(self._of_call, *call_output))
                for call_output in known
            ]
            return computed("outputs", parts) if parts else None
        return None

    def _output(self, find_calls: Callable[[], list[Resource]], path: list[str]) -> Content:
        try:
            calls, output = references.instances_meant(find_calls(), path)
        except InputError as error:
            return computed("unreadable", [scalar(digest_of(str(error)))])
        found = [self._once((call, output), partial(self._of_call, call, output)) for call in calls]
        return found[0] if len(found) == 1 else computed("instances", found)

    def _of_call(self, call: Resource, output: str) -> Content:
        names = [] if call.address == self._own_call else references.deciding_inputs(call, output)
        if isinstance(names, str):
            if repeated := references.arguments(call, [names]):
                return self._convert(repeated[names], "")
            names = [names]
        parts = self._arguments(call, names, output) | {".": scalar(output)}
        shown = ".".join(filter(None, [call.address, output]))
        return computed("output", [build(Form.OBJECT, call.address, parts, shown)], shown)

    def _code(self, node: Any, scope: Scope) -> Content:
        """Converts an expression that cannot be evaluated to syntax, with values where known."""
        if isinstance(node, ast.Access) and (found := references.nested_attribute(node, scope)):
            return self._resource(*found)
        if isinstance(node, ast.Splat) and all(isinstance(key, str) for key in node.keys):
            with suppress(InvalidValue, InputError):
                value = evaluate(node.target, scope)
                for key in node.keys:
                    value = operators.index(value, Value(Text(str(key))))
                return computed("splat", [self._convert(value, None)])
        fields = node._asdict()
        inner = scope
        for position, name in enumerate(fields.pop("names", ())):
            inner = inner.bind({name: unknown("").made_by("name", position)})
        parts = {
            name: self._syntax(field, scope if name == "collection" else inner)
            for name, field in fields.items()
            if name not in ("span", "site", "syntax")
        }
        if isinstance(node, ast.Call) and "file" in node.name and node.arguments:
            parts["file"] = self._file(node.arguments[0], scope)
        return computed(type(node).__name__, parts)

    def _syntax(self, field: Any, scope: Scope) -> Content | None:
        if isinstance(field, Text):
            return self._input(Value(field))
        if isinstance(field, ast.Expr):
            with suppress(InvalidValue, InputError):
                return self._convert(evaluate(field, scope), None)
        if hasattr(field, "_asdict"):
            return self._code(field, scope)
        if isinstance(field, tuple):
            return listing(self._syntax(member, scope) for member in field)
        return self._input(field)

    def _file(self, name: ast.Expr, scope: Scope) -> Content | None:
        """Converts the file that an unevaluated function, such as `filesha256`, depends on."""
        with suppress(InvalidValue, InputError):
            if not is_unknown(value := evaluate(name, scope)):
                return self.of_file(to_str(value), scope)
        return None
