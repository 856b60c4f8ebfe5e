"""Reads one job into the model, once for each of its environments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from eksnglint.config.settings import Config, Options, Variables
from eksnglint.engine.environments import (
    DEFAULT,
    in_workspaces,
    name_of_given_files,
    names_in_workspace,
    setups_of,
)
from eksnglint.engine.guard import guarded
from eksnglint.engine.installed import Installed, is_called, layout_of
from eksnglint.engine.joining import Joining
from eksnglint.engine.neighbours import Alone
from eksnglint.groups import readers
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.finding import SeenIn
from eksnglint.model.mask import Mask
from eksnglint.model.outcome import Reach, Setup
from eksnglint.model.span import Notice, Span, display_path
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.shared.unresolved import unresolved_notices
from eksnglint.sources.terraform.root import RootReader
from eksnglint.sources.terraform.switched_off import left_to_examples, switched_off
from eksnglint.terraform import tfvars
from eksnglint.terraform.choices import Choices
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.graph import Graph
from eksnglint.terraform.module import Module
from eksnglint.terraform.open_variables import OpenVariables
from eksnglint.terraform.scope import Evaluation
from eksnglint.terraform.tfvars import RootValues, auto_loaded
from eksnglint.values.sensitivity import Sensitivity
from eksnglint.values.usage import Usage
from eksnglint.values.value import Value
from eksnglint.workspace import markers
from eksnglint.workspace.files import Files
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.reads import Recording
from eksnglint.workspace.surroundings import Surroundings
from eksnglint.workspace.unread_text import UnreadFiles

if TYPE_CHECKING:
    from eksnglint.render.installation import Installation
    from eksnglint.render.layout import Layout
    from eksnglint.sources.terraform.upstream import Upstream

_POLICY_KINDS = ("PodDisruptionBudget", "HorizontalPodAutoscaler")


class JobReader:
    def __init__(self, job: Job, config: Config, options: Options, is_alone: bool = False) -> None:
        """A job that `is_alone` is read only for what it can tell its neighbours."""
        self._job, self._config, self._options = job, config, options
        self.reach = Reach.empty()
        self.joining = Joining(job, config, options, self.reach, None if is_alone else _read_alone)
        self._recording = Recording(options.store, self.reach.reads)
        store = options.store if job.plan else self._recording
        self.files = Files(job.boundary, store, options.memo, job.ignored)
        self.usage = Usage(Sensitivity(self.files.sources, Mask(self.reach.sensitive_words)))
        self.files.may_render = options.render and config.render
        self._trees = self.files.memo.once(
            ("trees", options.cache), lambda: TreeCache(options.cache)
        )
        self._index = Index(self.files, options.modules(config), job.folder)
        self._objects_in = cache(self._read_objects_in)  # Cached across environments.
        self._load = cache(lambda folder: Configuration(folder, self.files, self._trees))
        self.graph = Graph(self.files.sources, self._trees)
        self.modules: list[Module] = []  # The modules that lead to nodes, in any environment.

    def inventories(self, tries_other_files: bool) -> Iterator[tuple[str, Inventory]]:
        """Yields each environment's name and inventory. The name is empty if there is only one.

        Without `tries_other_files`, discovered variable files are used only if the root needs one.
        """
        if self._job.plan:
            from eksnglint.engine.plans import inventory_of

            inventory = inventory_of(self._job, self.files, self._config.ebs_encryption_by_default)
            inventory.root = display_path(self._job.folder)
            yield "", inventory
            return
        named = [installation for installation in self._installed or () if installation.name]
        job = self._job
        for name, inventory in self._as_written(tries_other_files):
            with guarded(job.folder, inventory.errors):
                self.joining.note_clusters(inventory)
            is_empty = inventory.resources.is_empty and not (
                inventory.unchecked or inventory.errors
            )
            if job.is_root or job.is_terragrunt or not (named and is_empty):
                yield name, inventory
        wanted = self._options.environment
        for installation in named:
            name = installation.name
            self.reach.environments[name] = not wanted or is_called(name, wanted)
            if self.reach.environments[name]:
                yield name, self._rendered(installation)

    @cached_property
    def _layout(self) -> Layout | None:
        return layout_of(self._job.surroundings, self._options.store)

    @cached_property
    def _installed(self) -> Installed | None:
        layout = self._layout if self._job.parts else None
        return Installed(self._job, self._config, layout, self.files) if layout else None

    def _rendered(self, installation: Installation) -> Inventory:
        from eksnglint.sources.kubernetes import rendered

        assert self._installed
        inventory, manifests = self._blank_inventory()
        with guarded(self._job.folder, inventory.errors):
            manifests += rendered.manifests(self._installed.render(installation), inventory)
            self._read_joined(manifests, inventory, installation.name, installation.cluster)
        self._mark_sensitive(inventory, manifests)
        inventory.unchecked += unresolved_notices(inventory.groups, [])
        return inventory

    def _rendered_as_it_stands(self, inventory: Inventory) -> Iterator[Manifest]:
        """Renders the unnamed installations, which share a cluster with the files beside them."""
        from eksnglint.sources.kubernetes import rendered

        assert self._installed
        yield from rendered.manifests(self._installed.search, inventory)
        for installation in self._installed:
            if not installation.name:
                yield from rendered.manifests(self._installed.render(installation), inventory)

    def _as_written(self, tries_other_files: bool) -> Iterator[tuple[str, Inventory]]:
        search = self._evaluation(None)
        setups = setups_of(self._job, self._config, self._options, search, self._load)
        wanted = self._options.environment
        skips_files = not (tries_other_files or wanted) and not setups[0].is_from_a_file
        for setup in setups:
            if setup.is_from_a_file and skips_files:
                self.reach.environments[setup.name] = False
                continue
            inventory, names = self._inventory(setup, search.unchecked)
            if not setup.workspace and not names.is_closed:
                names.found |= dict.fromkeys(self._options.workspaces)
            variants = (
                in_workspaces(setup, names, [] if skips_files else setups)
                if names.found
                else [setup]
            )
            if self._leaves_switches_open(setup):
                self.reach.open_setups.extend(
                    variant for variant in variants if not wanted or variant.is_called(wanted)
                )
            for variant in variants:
                if len(setups) == len(variants) == 1 and variant.name == DEFAULT:
                    yield (
                        "",
                        inventory
                        if variant is setup
                        else self._inventory(variant, search.unchecked)[0],
                    )
                    continue
                self.reach.environments[variant.name] = not wanted or variant.is_called(wanted)
                if self.reach.environments[variant.name]:
                    is_alone = skips_files and len(variants) == 1 and variant.name == DEFAULT
                    read = (
                        inventory
                        if variant is setup
                        else self._inventory(variant, search.unchecked)[0]
                    )
                    yield "" if is_alone else variant.name, read
        self._trees.save()

    def seen_in(self, environment: str) -> SeenIn:
        """Returns the root and full names of an environment that `inventories` yielded.

        The names include any variable file or workspace that the options chose.
        """
        job, workspace = self._job, self._options.workspace
        if not (job.is_root or job.is_terragrunt):
            return SeenIn("", (environment,) if environment else ())
        name = environment or self._name_of_given_files
        has_its_own = any(
            (listed.root, listed.name) == (job.folder, name) and listed.workspace
            for listed in self._config.environments
        )
        if not workspace or has_its_own:
            return SeenIn(job.folder, (name,))
        return SeenIn(job.folder, names_in_workspace(name, workspace, self._workspace_names))

    @cached_property
    def _name_of_given_files(self) -> str:
        loaded = auto_loaded(self._evaluation(None), self._job.folder)
        return name_of_given_files(self._job, self._config, self._options, loaded)

    @cached_property
    def _workspace_names(self) -> Choices:
        return self._inventory(Setup(DEFAULT, self._options.variables, None), [])[1]

    def _evaluation(self, workspace: str | None) -> Evaluation:
        evaluation = self._evaluation_in(self._job.folder)
        evaluation.workspace = workspace
        return evaluation

    def _evaluation_in(self, folder: str) -> Evaluation:
        return Evaluation(folder, self.files, self._trees, self.usage, self._index.resolver)

    def declared_variables(self) -> set[str]:
        return set(self._load(self._job.folder).names("variable"))

    def variables_in(self, variable_file: str) -> set[str]:
        return self.declared_variables() & set(
            tfvars.read_file(variable_file, self._evaluation(None))
        )

    def assuming(self, setup: Setup, variables: OpenVariables) -> Inventory:
        """Evaluates the root's Terraform code with some variables not at their defaults."""
        from eksnglint.sources.kubernetes import objects

        evaluation = self._evaluation(setup.workspace)
        evaluation.open_variables = variables
        inventory, manifests, _ = self._of_terraform(setup, evaluation)
        with guarded(self._job.folder, inventory.errors):
            objects.read(manifests, inventory)
        self._mark_sensitive(inventory, manifests)
        return inventory

    def upstream_outputs(self, source: str | Resource, name: str) -> list[Value]:
        return self._upstream.outputs(source, name)

    @cached_property
    def _upstream(self) -> Upstream:
        from eksnglint.sources.terraform.upstream import Upstream

        roots = self._job.surroundings.roots if self._job.surroundings else None
        return Upstream(self._index, roots, self._evaluation_in, self._load, self.graph)

    def _blank_inventory(self) -> tuple[Inventory, list[Manifest]]:
        inventory = Inventory(
            root=display_path(self._job.folder),
            encrypts_by_default=self._config.ebs_encryption_by_default,
            tree_declares_nodes=self._job.tree_declares_nodes,
        )
        manifests: list[Manifest] = []
        inventory.resources.search_unread_files = self._search_unread_files
        return inventory, manifests

    def _of_terraform(
        self, setup: Setup, evaluation: Evaluation
    ) -> tuple[Inventory, list[Manifest], RootReader]:
        inventory, manifests = self._blank_inventory()
        inventory.workspace, evaluation.environment = setup.workspace, setup.environment
        evaluation.report_to(inventory.unchecked, inventory.errors)
        reader = evaluation.models = RootReader(inventory, self._index, self.graph, manifests)
        with guarded(self._job.folder, inventory.errors):
            self._read_terraform(evaluation, setup.variables, reader)
        with guarded(self._job.folder, inventory.errors):
            readers.read(inventory.resources.node_makers, inventory)
            reader.describe_clusters()
        return inventory, manifests, reader

    def _inventory(self, setup: Setup, notices: list[Notice]) -> tuple[Inventory, Choices]:
        evaluation = self._evaluation(setup.workspace)
        inventory, manifests, reader = self._of_terraform(setup, evaluation)
        inventory.unchecked += notices
        self.modules += reader.modules
        self.reach.used.update(
            evaluation.modules_read - {self._job.folder},
            (manifest.file for manifest in manifests),
            self.files.charts,
        )
        with guarded(self._job.folder, inventory.errors):
            self._read_objects(manifests, inventory, setup.name)
            if self._leaves_switches_open(setup) and not evaluation.workspace_names.found:
                files = self._job.variable_files
                inventory.unchecked += switched_off(reader, self._index, inventory, files)
            self.reach.examples.update(left_to_examples(reader, self._index))
        if inventory.groups and not inventory.encrypts_by_default:
            inventory.encrypts_by_default = self._sibling_encrypts(evaluation)
        self._mark_sensitive(inventory, manifests)
        inventory.unchecked += unresolved_notices(inventory.groups, _to_supply(evaluation))
        return inventory, evaluation.workspace_names

    def _mark_sensitive(self, inventory: Inventory, manifests: list[Manifest]) -> None:
        sensitivity = self.usage.sensitivity
        for group in () if self._options.shows_user_data else inventory.groups:
            sensitivity.mark_user_data(group.user_data_spans())
        # A template may make anything of a value that git does not hold.
        is_derived = self.files.has_private_text and bool(self._job.parts or self.files.charts)
        for manifest in manifests:
            if manifest.node.value and is_derived:
                sensitivity.admit(manifest.node.value)
            elif manifest.node.value and manifest.node.place.span.source.is_private:
                sensitivity.admit(manifest.spec.value or manifest.node.value)

    def _leaves_switches_open(self, setup: Setup) -> bool:
        """Whether variables that are off by default may be turned on elsewhere.

        In an environment that the user lists or names, they are taken to be off on purpose.
        """
        is_found = setup.name == DEFAULT or setup.is_from_a_file
        names_a_file = any(isinstance(entry, str) for entry in self._options.variables)
        return self._job.is_root and is_found and not (names_a_file or setup.workspace)

    def _read_terraform(
        self, evaluation: Evaluation, variables: Variables, reader: RootReader
    ) -> None:
        if self._job.is_terragrunt:
            from eksnglint.sources.terraform.terragrunt_unit import read_unit

            # A unit's module may be unavailable, so every `--var` counts as declared.
            self.reach.variables.update(
                entry[0] for entry in variables if not isinstance(entry, str)
            )
            read_unit(evaluation, reader, self._load, self._index, self._options.tf_vars, variables)
        elif self._job.is_root:
            configuration = self._load(self._job.folder)
            self.reach.variables.update(configuration.names("variable") if variables else ())
            values = RootValues(evaluation, configuration)
            values.add_environment(self._options.tf_vars)
            for entry in [*auto_loaded(evaluation, configuration.folder), *variables]:
                values.add(entry)
            reader.read_module(Module(configuration, evaluation, values.inputs(), self._load))

    def _read_objects(
        self, manifests: list[Manifest], inventory: Inventory, environment: str
    ) -> None:
        # A file that Terraform renders has been read already, with its variables filled in.
        rendered = {manifest.file for manifest in manifests}
        paths = [
            path
            for path in self._job.yaml_files
            if self.files.store.real_path(path) not in rendered
        ]
        roles = {path: self._roles(path) for path in paths}
        judges_workloads = bool(manifests or inventory.autoscalers) or any(
            found & {"autoscaler", "policy"} for found in roles.values()
        )
        needed = [path for path in paths if judges_workloads or roles[path] != {"workload"}]
        if needed:
            from eksnglint.sources.kubernetes.yaml_files import read_file

            for path in needed:
                is_rendered = path in self._job.rendered_files
                manifests += read_file(path, self.files, inventory, self._layout, is_rendered)
        inventory.resources.loose_objects = partial(self._loose_objects, paths)
        if self._installed:
            manifests += self._rendered_as_it_stands(inventory)
        self._read_joined(manifests, inventory, environment)
        if judges_workloads and self._job.yaml_files and (around := self._job.surroundings):
            loose = around.memo.once(
                ("policies", self._options.store), lambda: self._loose_policies(around)
            )
            inventory.nearby_budgets = loose.budgets
            inventory.nearby_pod_autoscalers = loose.pod_autoscalers

    def _read_joined(
        self,
        manifests: list[Manifest],
        inventory: Inventory,
        environment: str,
        destination: str = "",
    ) -> None:
        pools = self.joining.join(manifests, inventory, environment, destination)
        for path in {pool.file for pool in pools}:
            self.files.read(path)  # For its suppression comments, and for fixes.
        if manifests:
            from eksnglint.sources.kubernetes import objects

            objects.read(manifests, inventory, pools)

    def _loose_objects(self, paths: list[str], kinds: tuple[str, ...], word: str) -> list[Resource]:
        paths = [*paths, *self._job.other_yaml]
        return [found for path in paths for found in self._objects_in(path, kinds, word)]

    def _read_objects_in(self, path: str, kinds: tuple[str, ...], word: str) -> list[Resource]:
        if word not in self.files.peek(path):
            return []
        from eksnglint.sources.kubernetes.loose_objects import objects_in

        return list(objects_in(path, kinds, word, self.files, self._layout))

    def _loose_policies(self, around: Surroundings) -> Inventory:
        from eksnglint.sources.kubernetes import objects, yaml_files

        files, found = Files(self._job.boundary, self._options.store), Inventory()
        read = (
            manifest
            for path in around.loose_policies
            for manifest in yaml_files.read_file(path, files, found, self._layout)
        )
        objects.read([manifest for manifest in read if manifest.kind in _POLICY_KINDS], found)
        return found

    def _sibling_encrypts(self, evaluation: Evaluation) -> bool:
        """Whether a sibling of the root, or of a unit's module, enables default EBS encryption."""
        around, own = self._job.surroundings, [self._job.folder, evaluation.root_module]
        with self._recording.paused():
            return around is not None and any(
                around.sibling_encrypts(folder, self._index) for folder in own if folder
            )

    def _roles(self, path: str) -> frozenset[str]:
        return markers.yaml_roles(self.files.store.peek(path) or "")

    def _search_unread_files(self, words: tuple[str, ...]) -> Span | None:
        with self._recording.paused():
            return UnreadFiles(self._job, self._index).search(words)


def _read_alone(job: Job, config: Config, options: Options) -> Alone:
    reader = JobReader(job, config, options, is_alone=True)
    for _ in reader.inventories(tries_other_files=True):
        pass
    return Alone(reader.reach, reader.joining.pools)


def _to_supply(evaluation: Evaluation) -> list[str]:
    """Returns the options that would set the variables and workspace that are used but unset."""
    options = [f"--var {name}=VALUE" for name in evaluation.unset_variables]
    return [*options, "--workspace NAME"] if evaluation.workspace_names.is_asked_for else options
