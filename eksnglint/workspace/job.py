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
    variable_files: tuple[str, ...] = ()  # Those that Terraform does not load by itself.
    yaml_files: tuple[str, ...] = ()
    pool_files: tuple[str, ...] = ()  # Those of them that hold nothing but node pools.
    other_yaml: tuple[str, ...] = ()  # Only searched for what may remedy a finding.
    surroundings: Surroundings | None = None
    tree_declares_nodes: bool = False
    # Those of `markers.add_ons_in`, for the whole tree, each with a file that names it.
    tree_add_ons: tuple[tuple[str, str], ...] = ()
    plan: str = ""  # A plan or state, which is all of its job.
    reads_prior_state: bool = False  # Of the plan, in place of what it leads to.
    # If its folder is a chart or an overlay: the files and folders that rendering it may read.
    parts: frozenset[str] = frozenset()
    is_released: bool = False  # Its chart is installed by another job's Terraform code.
    rendered_files: frozenset[str] = frozenset()  # Those whose node objects a rendering reads.
    holds: frozenset[str] = (
        frozenset()
    )  # What its words say it may declare: cluster, class or pool.
    ignored: frozenset[str] = frozenset()  # The files and folders that git does not hold.

    @property
    def files(self) -> tuple[str, ...]:
        """Those that were assigned to it, as against those that its code leads to."""
        return (*self.variable_files, *self.yaml_files)

    @property
    def lends_pools(self) -> bool:
        return "pool" in self.holds and "class" not in self.holds

    def may_join(self, other: "Job") -> bool:
        """Whether its classes may take their cluster or their pools from the other."""
        needs_cluster = "cluster" in other.holds and "cluster" not in self.holds
        return "class" in self.holds and (needs_cluster or other.lends_pools)

    def without(self, used: Container[str]) -> "Job | None":
        """What is left of it once other jobs have read these module folders and files."""
        is_root = self.is_root and self.folder not in used
        yaml_files = tuple(path for path in self.yaml_files if path not in used)
        # A pool that is rendered elsewhere still chooses the instances of a class that is not.
        yaml_files += tuple(path for path in self.pool_files if yaml_files and path in used)
        rest = self._replace(
            is_root=is_root, yaml_files=yaml_files, is_released=self.folder in used
        )
        return rest if is_root or yaml_files or self.parts else None
