"""A Terragrunt configuration: its `inputs` and module source. Nothing in it is run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.document import read_body
from eksnglint.model import limits
from eksnglint.model.setting import Presence
from eksnglint.model.span import InputError, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform import tfvars
from eksnglint.terraform.blocks import body_value
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.functions import FUNCTIONS
from eksnglint.terraform.functions.files import files_matching, with_path
from eksnglint.terraform.preview import preview_scope
from eksnglint.terraform.scope import Evaluation, Function, Invocation, Scope
from eksnglint.values.convert import to_str, to_text
from eksnglint.values.cursor import Cursor
from eksnglint.values.usage import Definition
from eksnglint.values.value import (
    InvalidValue,
    LazyItems,
    Map,
    Seq,
    Value,
    derived_unknown,
    is_unknown,
    mapping,
    sequence,
    string,
    unknown,
)
from eksnglint.workspace.names import TERRAGRUNT

# In Terragrunt these start from the file that calls them, not from the unit.
_FILE_FUNCTIONS = ("file", "fileexists", "filebase64", "templatefile")


class Config:
    def __init__(
        self, path: str, evaluation: Evaluation, unit: str | None = None, depth: int = 0
    ) -> None:
        """`unit` is the folder of the configuration that includes this one."""
        if depth > limits.MODULE_DEPTH:
            raise InputError(
                path, f"include depth is over the limit of {limits.MODULE_DEPTH}: is there a cycle?"
            )
        self._path, self._depth = path, depth
        self._folder = os.path.dirname(path)
        self._unit = unit or self._folder
        self._body = read_body(evaluation.files.read(path), evaluation.trees)
        self._locals = {
            name: attribute
            for b in self._blocks("locals")
            for name, attribute in b.body.attributes.items()
        }
        self._local_values = Value(Map(LazyItems(self._locals.keys, self._local)))
        preview = cache(partial(preview_scope, evaluation, self._locals.get))
        self.scope = Scope(evaluation, self._resolve, functions=self._functions(), preview=preview)

    def _blocks(self, type: str) -> list[ast.Block]:
        return [block for block in self._body.blocks if block.type == type]

    def _argument(self, block: ast.Block, name: str) -> Cursor:
        attribute = block.body.attributes.get(name)
        return Cursor(attribute and evaluate_attribute(attribute, self.scope), name, None)

    @cached_property
    def _includes(self) -> list[tuple[str, str | None, Config | None]]:
        """Returns each `include` block's label, merge strategy and configuration, if readable."""
        found = []
        for block in self._blocks("include"):
            written = self._argument(block, "path").string().value
            path = os.path.normpath(os.path.join(self._folder, written or ""))
            is_readable = self.scope.evaluation.files.store.is_file(
                path
            ) and self.scope.evaluation.files.contains(path)
            config = (
                Config(path, self.scope.evaluation, self._unit, self._depth + 1)
                if is_readable
                else None
            )
            strategy = self._argument(block, "merge_strategy").string().value
            found.append((block.labels[0] if block.labels else "", strategy, config))
        return found

    def source(self) -> Cursor:
        for block in self._blocks("terraform"):
            if not (own := self._argument(block, "source")).absent:
                return own
        inherited = [config.source() for config in self._inherited()]
        return next(
            (node for node in reversed(inherited) if not node.absent), Cursor(None, "source", None)
        )

    def _inherited(self) -> list[Config]:
        return [config for _, how, config in self._includes if config and how != "no_merge"]

    def generated(self) -> dict[str, Cursor]:
        """The arguments of each `generate` block that is in force, by its name."""
        found = {
            name: node for config in self._inherited() for name, node in config.generated().items()
        }
        # `generate` may also be an attribute, which lets a file reuse another file's blocks.
        attribute = self._body.attributes.get("generate")
        given = Cursor(attribute and evaluate_attribute(attribute, self.scope), "generate", None)
        found |= {child.name: child for child in given.children()}
        return found | self._labelled(self._blocks("generate"))

    def extra_arguments(self) -> dict[str, Cursor]:
        """Returns each `extra_arguments` block by name, in the order Terragrunt applies them."""
        found = {
            name: node
            for config in self._inherited()
            for name, node in config.extra_arguments().items()
        }
        nested = [block for outer in self._blocks("terraform") for block in outer.body.blocks]
        return found | self._labelled(
            [block for block in nested if block.type == "extra_arguments"]
        )

    def _labelled(self, blocks: list[ast.Block]) -> dict[str, Cursor]:
        return {
            block.labels[0]: Cursor(
                body_value(block, self.scope, f"{self._path}:{block.labels[0]}"), block.type, None
            )
            for block in blocks
            if block.labels
        }

    def inputs(self) -> Value:
        attribute = self._body.attributes.get("inputs")
        merged = evaluate_attribute(attribute, self.scope) if attribute else mapping({})
        span = Span(self.scope.evaluation.files.read(self._path), 0, 0)
        for _, strategy, config in reversed(self._includes):
            if strategy != "no_merge":
                base = config.inputs() if config else unknown("an included file cannot be read")
                merged = self._merge(base, merged, strategy == "deep", span)
        return merged

    def _merge(self, base: Value, own: Value, is_deep: bool, span: Span) -> Value:
        if is_deep and isinstance(base.data, Seq) and isinstance(own.data, Seq):
            joined = sequence(
                base.data.items + own.data.items, maybe=base.data.maybe + own.data.maybe
            )
            return own._replace(data=joined.data)
        if not all(isinstance(side.data, Map) or is_unknown(side) for side in (base, own)):
            return own
        merged = FUNCTIONS["merge"](Invocation([base, own], span, self.scope))
        if (
            is_deep
            and isinstance(base.data, Map)
            and isinstance(own.data, Map)
            and isinstance(merged.data, Map)
        ):
            shared = base.data.items.keys() & own.data.items.keys()
            deeper = {
                key: self._merge(base.data.items[key], own.data.items[key], True, span)
                for key in shared
            }
            merged = mapping({**merged.data.items, **deeper}, merged.data.maybe, merged.data.body)
        return merged._replace(sites=own.sites or base.sites)

    def exposed(self) -> Value:
        parts: dict[str, Callable[[], Value]] = {
            "locals": lambda: self._local_values,
            "inputs": self.inputs,
            "generate": lambda: mapping(
                {name: node.value for name, node in self.generated().items() if node.value}
            ),
        }
        items = LazyItems(parts.keys, lambda name: parts[name]() if name in parts else None)
        return Value(Map(items, ((None, unknown("only locals, inputs and generate are read")),)))

    def _local(self, name: str) -> Value | None:
        if (attribute := self._locals.get(name)) is None:
            return None
        compute = partial(evaluate_attribute, attribute, self.scope)
        where = attribute.site.entry
        self.scope.evaluation.usage.define(where, Definition(f"local.{name}", where))
        return self.scope.evaluation.without_cycles(f"local.{name} of {where.path}", where, compute)

    def _resolve(self, name: str) -> Value:
        if name == "local":
            return self._local_values
        if name == "values" and (values := self._stack_values()):
            return values
        if name == "feature":
            return mapping(
                {flag: mapping({"value": default}) for flag, default in self._features()}
            )
        if name != "include":
            later = unknown(f"{name} values are known only when Terragrunt runs", Presence.LIKELY)
            return (
                later.made_by("dependencies", self._dependency) if name == "dependency" else later
            )
        unread = unknown("an included file cannot be read")
        exposed = {
            label: config.exposed() if config else unread for label, _, config in self._includes
        }
        return exposed.get("") or mapping(exposed)

    def _features(self) -> Iterator[tuple[str, Value]]:
        """Yields each feature flag with its default. A later flag overrides one of its name."""
        for config in (*self._inherited(), self):
            for name, block in config._labelled(config._blocks("feature")).items():
                yield name, block.get("default").value or unknown(f"{name} has no default")

    def _dependency(self, label: str) -> Value | str:
        """Identifies a dependency by its unit's folder if known, rather than by its label."""
        for config in (self, *self._inherited()):
            if block := config._labelled(config._blocks("dependency")).get(label):
                path = block.get("config_path")
                if written := path.string().value:
                    return os.path.normpath(os.path.join(self._unit, written))
                return path.value or label
        return label

    def remote_state(self) -> Cursor | None:
        for config in (self, *reversed(self._inherited())):
            for block in config._blocks("remote_state"):
                return Cursor(body_value(block, config.scope, block.type), block.type, None)
        return None

    def _stack_values(self) -> Value | None:
        """Reads the values that `terragrunt stack generate` writes into each unit's folder."""
        evaluation, path = self.scope.evaluation, os.path.join(self._unit, "terragrunt.values.hcl")
        if not evaluation.files.store.is_file(path):
            return None
        attributes = read_body(evaluation.files.read(path), evaluation.trees).attributes
        return mapping(
            {
                name: evaluate_attribute(attribute, Scope(evaluation))
                for name, attribute in attributes.items()
            }
        )

    def _find_in_parents(self, call: Invocation) -> Value:
        name = to_str(call.arguments[0]) if call.arguments else TERRAGRUNT
        folder = self._unit
        while (folder := os.path.dirname(folder)) != os.path.dirname(folder):
            if not self.scope.evaluation.files.contains(folder):
                break
            if self.scope.evaluation.files.store.exists(path := os.path.join(folder, name)):
                return string(path)
        if len(call.arguments) > 1:
            return call.arguments[1]
        # Outside a repository, the file may well be above the folder that we were given.
        if not self.scope.evaluation.files.is_repository:
            return unknown(f"{name} is not inside the working directory")
        raise InvalidValue(f"no parent folder has {name}")

    def _read_config(self, path: str, call: Invocation) -> Value:
        if self.scope.evaluation.files.store.is_folder(path):
            path = os.path.join(path, TERRAGRUNT)
        if self.scope.evaluation.files.store.is_file(path):
            if path.endswith(".json"):
                return unknown(f"{os.path.basename(path)} is in JSON syntax, which is not read")
            return Config(path, self.scope.evaluation, None, self._depth + 1).exposed()
        if len(call.arguments) < 2:
            raise InvalidValue(f"there is no file {to_str(call.arguments[0])}")
        return call.arguments[1]

    def _functions(self) -> dict[str, Function]:
        def parent(label: str = "") -> str:
            if self._folder != self._unit:
                return self._folder
            named = (config for name, _, config in self._includes if config and label in ("", name))
            return next((config._folder for config in named), self._folder)

        def root() -> str:
            return self.scope.evaluation.files.boundary

        paths: dict[str, Callable[..., str]] = {
            "get_terragrunt_dir": lambda: self._unit,
            "get_original_terragrunt_dir": lambda: self.scope.evaluation.folder,
            "get_parent_terragrunt_dir": parent,
            "get_repo_root": root,
            "get_path_to_repo_root": lambda: os.path.relpath(root(), self._unit),
            "get_path_from_repo_root": lambda: os.path.relpath(self._unit, root()),
            "path_relative_to_include": lambda *label: os.path.relpath(self._unit, parent(*label)),
            "path_relative_from_include": lambda *label: os.path.relpath(
                parent(*label), self._unit
            ),
        }
        return {
            **{name: partial(_path_value, find) for name, find in paths.items()},
            "get_env": _get_env,
            "mark_as_read": lambda call: call.arguments[0],
            "find_in_parent_folders": self._find_in_parents,
            "read_tfvars_file": partial(_from, self._unit, _read_any_tfvars),
            "read_terragrunt_config": partial(_from, self._unit, with_path(self._read_config)),
            **{name: partial(_from, self._folder, FUNCTIONS[name]) for name in _FILE_FUNCTIONS},
        }


def _from(folder: str, function: Function, call: Invocation) -> Value:
    """Call a function whose first argument is a path, relative to `folder`."""
    written, *rest = call.arguments
    is_relative = isinstance(written.data, Text) and not written.data.chars.startswith(("/", HOLE))
    if folder == call.scope.evaluation.folder or not is_relative:
        return function(call)
    path = string(Text.join([folder + os.sep, to_text(written)]))
    return function(call._replace(arguments=[path, *rest]))


def _read_any_tfvars(call: Invocation) -> Value:
    """Implements `read_tfvars_file`, also for a path that is partly unknown.

    Each variable then depends only on its own value in each file that the path may match.
    """
    written, evaluation = call.arguments[0], call.scope.evaluation
    is_pattern = is_unknown(written) and isinstance(written.data, Text)
    pattern = to_text(written).chars.replace(HOLE, "*") if is_pattern else ""
    with suppress(InputError):
        if pattern.strip("*/."):
            possible = [
                (name, evaluate_attribute(attribute, Scope(evaluation)))
                for path in sorted(files_matching(pattern, evaluation))
                for name, attribute in tfvars.read_file(path, evaluation).items()
            ]
            other = derived_unknown(written).made_by("file", written)
            values = mapping({}, [(None, other), *possible])
            return FUNCTIONS["jsonencode"](call._replace(arguments=[values]))
    return with_path(_read_tfvars)(call)


def _read_tfvars(path: str, call: Invocation) -> Value:
    """Returns a variable file's values as JSON."""
    evaluation = call.scope.evaluation
    if not evaluation.files.store.is_file(path):
        raise InvalidValue(f"there is no file {to_str(call.arguments[0])}")
    attributes = tfvars.read_file(path, evaluation)
    values = {
        name: evaluate_attribute(attribute, Scope(evaluation))
        for name, attribute in attributes.items()
    }
    return FUNCTIONS["jsonencode"](call._replace(arguments=[mapping(values)]))


def _path_value(find: Callable[..., str], call: Invocation) -> Value:
    return string(find(*map(to_str, call.arguments)), call.span)


def _get_env(call: Invocation) -> Value:
    """Implements `get_env` from the configured values only.

    The real environment is never read: it holds secrets, and differs between machines.
    """
    name, *default = call.arguments
    if (given := call.scope.evaluation.environment.get(to_text(name).chars)) is not None:
        return string(given, call.span)
    return (
        default[0]
        if default
        else unknown(f"get_env({to_text(name).shown()}) has no default", Presence.LIKELY)
    )
