"""The unit of work: the files that describe one cluster."""

from collections.abc import Container
from typing import NamedTuple

from eksnglint.workspace.surroundings import Surroundings


class Job(NamedTuple):
    """The files that describe one cluster."""

    folder: str
    boundary: str  # Nothing outside it is followed or changed.
    is_root: bool = False
    is_terragrunt: bool = False
    # Another job may turn out to use it as a module, or to render its YAML.
    may_be_used: bool = False
    variable_files: tuple[str, ...] = ()  # Only the files that are not auto-loaded.
    yaml_files: tuple[str, ...] = ()
    pool_files: tuple[str, ...] = ()  # The YAML files that hold only NodePools.
    other_yaml: tuple[str, ...] = ()  # Only searched for what may remedy a finding.
    surroundings: Surroundings | None = None
    tree_declares_nodes: bool = False
    # The tree's add-ons, from `markers.add_ons_in`, each with a file that names it.
    tree_add_ons: tuple[tuple[str, str], ...] = ()
    plan: str = ""  # A plan or state file. If set, the job reads nothing else.
    reads_prior_state: bool = False  # Read the plan's prior state, not its result.
    # If its folder is a chart or an overlay: the files and folders that rendering it may read.
    parts: frozenset[str] = frozenset()
    is_released: bool = False  # Its chart is installed by another job's Terraform code.
    # YAML files that are read through Helm or Kustomize.
    rendered_files: frozenset[str] = frozenset()
    # Which of "cluster", "class" and "pool" its text suggests that it declares.
    holds: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()  # The files and folders that git does not hold.

    @property
    def files(self) -> tuple[str, ...]:
        """The files assigned to the job, as opposed to those that its code refers to."""
        return (*self.variable_files, *self.yaml_files)

    @property
    def lends_pools(self) -> bool:
        return "pool" in self.holds and "class" not in self.holds

    def may_join(self, other: "Job") -> bool:
        """Whether its classes may take their cluster or their pools from the other."""
        needs_cluster = "cluster" in other.holds and "cluster" not in self.holds
        return "class" in self.holds and (needs_cluster or other.lends_pools)

    def without(self, used: Container[str]) -> "Job | None":
        """Returns the job without the modules and files that other jobs have read, or None."""
        is_root = self.is_root and self.folder not in used
        yaml_files = tuple(path for path in self.yaml_files if path not in used)
        # A pool that is rendered elsewhere still chooses the instances of a class that is not.
        yaml_files += tuple(path for path in self.pool_files if yaml_files and path in used)
        rest = self._replace(
            is_root=is_root, yaml_files=yaml_files, is_released=self.folder in used
        )
        return rest if is_root or yaml_files or self.parts else None
